//! Google GKE: which Google identity to sign in with.

mod advice;
mod api;

use std::path::{Path, is_separator};

pub use advice::{exposure, grant, opening};
pub use api::ask;
use fitout_identity::google::{self, Ambient, Identity, gcloud};
use fitout_identity::{TokenRequest, variable};
use fitout_platform::folders;
use serde_json::Value;

use crate::{Candidate, Error, Plugin, Setup, text};

const ENVIRONMENT: &str = "environment";
const APPLICATION_DEFAULT: &str = "application-default";
/// Whatever there is at the time.
const ACTIVE: &str = "active";

pub fn name_of(identity: &Identity) -> String {
    let ambient = match identity.credentials {
        Some(Ambient::Environment) => ENVIRONMENT,
        Some(Ambient::ApplicationDefault) => APPLICATION_DEFAULT,
        None => ACTIVE,
    };
    let file = identity.key_file.as_ref().map(|file| file.to_string_lossy().into());
    identity.account.clone().or(file).unwrap_or_else(|| ambient.into())
}

pub fn named(name: &str) -> Identity {
    let none = Identity::default();
    match name {
        ACTIVE => none,
        ENVIRONMENT => Identity { credentials: Some(Ambient::Environment), ..none },
        APPLICATION_DEFAULT => Identity { credentials: Some(Ambient::ApplicationDefault), ..none },
        _ if name.contains("://") || name.contains('@') && !name.contains(is_separator) && !name.ends_with(".json") => {
            Identity { account: Some(name.into()), ..none }
        }
        _ => in_file(Path::new(name)),
    }
}

fn in_file(file: &Path) -> Identity {
    Identity { key_file: Some(folders::absolute(&folders::expand_home(file))), ..Identity::default() }
}

/// Terraform's order, and then gcloud's accounts, which Terraform does not use.
pub fn candidates(setup: &Setup) -> Vec<Candidate> {
    let provider = setup.providers().first().copied().unwrap_or(&Value::Null);
    let role = text(provider, &["/impersonate_service_account"]).map(String::from);
    let role = role.or_else(|| variable(&["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"]));
    let candidate = |identity, impersonate, reason: Option<&str>| {
        Candidate::new(TokenRequest::Gke(Identity { impersonate, ..identity }), reason)
    };
    let from_module = |block: &Value, reason| {
        // A key that the module holds itself has no name that a context could pin.
        let file = text(block, &["/credentials", "/credentials/file"])
            .map(|file| setup.folder.join(folders::expand_home(file.as_ref())));
        let identity = in_file(&file.filter(|file| file.is_file())?);
        Some(Candidate { unvouched_file: identity.key_file.clone(), ..candidate(identity, role.clone(), Some(reason)) })
    };

    let is_left_open = ["credentials", "access_token"].iter().all(|name| provider.get(name).is_none());
    let mut found = Vec::from_iter(from_module(provider, "The module's google provider uses it."));
    if let Some((name, _)) = google::in_environment() {
        let identity = google::key_file_in_environment().map_or_else(|| named(ENVIRONMENT), |file| in_file(&file));
        let reason = format!("{name} is set, so Terraform uses it.");
        found.push(candidate(identity, role.clone(), is_left_open.then_some(&reason)));
    }
    if google::application_default_file().is_file() {
        found.push(candidate(
            named(APPLICATION_DEFAULT),
            role.clone(),
            is_left_open.then_some("Terraform uses them by default."),
        ));
    }
    found.extend(from_module(setup.backend("gcs"), "The module's backend uses it."));
    let active = gcloud::active_account();
    for account in gcloud::accounts() {
        let is_active = Some(&account) == active.as_ref();
        let role = role.clone().or_else(|| gcloud::impersonated().filter(|_| is_active));
        let identity = Identity { account: Some(account), ..Identity::default() };
        found.push(candidate(identity, role, is_active.then_some("It is gcloud's active account.")));
    }
    found.push(candidate(named(ACTIVE), role.clone(), None));
    let (unusable, usable): (Vec<_>, Vec<_>) = found.into_iter().partition(is_unusable);
    let reason = Some("Fitout cannot use credentials of this type.".to_owned());
    usable.into_iter().chain(unusable.into_iter().map(|it| Candidate { reason: reason.clone(), ..it })).collect()
}

/// A file that awaits approval is not read.
fn is_unusable(candidate: &Candidate) -> bool {
    let (TokenRequest::Gke(identity), None) = (&candidate.request, &candidate.unvouched_file) else { return false };
    identity.caller().is_ok_and(|caller| !caller.credentials.is_supported())
}

pub fn plugin(google: &Identity) -> Result<Plugin, Error> {
    if google.key_file.is_some() || google.credentials == Some(Ambient::Environment) {
        return Err(Error::Choice("gke-gcloud-auth-plugin takes only an account, or application-default"));
    }
    let args = Vec::from_iter(google.credentials.map(|_| "--use_application_default_credentials"));
    let install = "Install it: gcloud components install gke-gcloud-auth-plugin";
    Plugin::new("gke-gcloud-auth-plugin", &args, google.to_string(), install)
        .flag("--account", "account", google.account.as_deref())?
        .flag("--impersonate_service_account", "service account", google.impersonate.as_deref())
}
