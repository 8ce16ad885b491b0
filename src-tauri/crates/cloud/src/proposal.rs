//! Which identity a context should pin: the one that Terraform used, as far as files and variables tell.

use std::collections::HashSet;
use std::path::PathBuf;

use fitout_identity::TokenRequest;
use fitout_identity::azure::Method;
use fitout_terraform::{Cluster, Provider, SignIn};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, aks, eks, gke};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Auth {
    Fitout,
    Vendor,
}

/// What the user said. The rest is proposed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "IdentityChoice", optional_fields)]
pub struct Choice {
    pub auth: Option<Auth>,
    /// A candidate's name, or any other profile, account or key file.
    pub identity: Option<String>,
    /// An AWS role to assume, or a Google service account to act as. Empty for none.
    pub role: Option<String>,
}

/// How the module that made the cluster signs in.
#[derive(Default)]
pub struct Setup {
    pub folder: PathBuf,
    /// The arguments of its blocks for the cluster's provider.
    pub providers: Vec<Value>,
    /// Its backend's type and settings.
    pub backend: Option<(String, Value)>,
    /// What the cluster's context pins already.
    pub pinned: Option<TokenRequest>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "IdentityCandidate")]
pub struct Candidate {
    pub name: String,
    /// Such as "the AWS profile ops".
    pub label: String,
    pub role: Option<String>,
    /// Why it is likely to be the one, in a sentence.
    pub reason: Option<String>,
    #[serde(skip)]
    #[ts(skip)]
    pub request: TokenRequest,
    /// A file that only the module names.
    #[serde(skip)]
    #[ts(skip)]
    pub unvouched_file: Option<PathBuf>,
}

#[derive(Debug, Serialize, TS)]
#[ts(rename = "IdentityProposal")]
pub struct Proposal {
    pub chosen: Candidate,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
}

impl Setup {
    /// The Terraform provider whose blocks matter.
    pub fn provider_of(cluster: &Cluster) -> Option<&'static str> {
        Some(match from_state(cluster)? {
            TokenRequest::Eks { .. } => "aws",
            TokenRequest::Aks(_) => "azurerm",
            TokenRequest::Gke(_) => "google",
        })
    }

    pub(crate) fn backend(&self, kind: &str) -> &Value {
        self.backend.as_ref().filter(|backend| backend.0 == kind).map_or(&Value::Null, |backend| &backend.1)
    }

    /// The block without an alias comes first.
    pub(crate) fn providers(&self) -> Vec<&Value> {
        let mut blocks: Vec<_> = self.providers.iter().collect();
        blocks.sort_by_key(|block| block.get("alias").is_some());
        blocks
    }
}

impl Candidate {
    pub(crate) fn new(request: TokenRequest, reason: Option<&str>) -> Self {
        let (name, role) = match &request {
            TokenRequest::Eks { identity, .. } => (eks::name_of(identity), identity.role_arn.clone()),
            TokenRequest::Aks(identity) => (aks::name_of(identity), None),
            TokenRequest::Gke(identity) => (gke::name_of(identity), identity.impersonate.clone()),
        };
        let label = with_role(request.clone(), "").unwrap_or_else(|_| request.clone()).identity().to_string();
        let reason = reason.or(is_ambient(&request).then_some("It follows whatever is set or signed in at the time."));
        Self { name, label, role, reason: reason.map(Into::into), request, unvouched_file: None }
    }
}

fn is_ambient(request: &TokenRequest) -> bool {
    match request {
        TokenRequest::Eks { identity, .. } => identity.profile.is_none(),
        TokenRequest::Aks(identity) => match identity.login {
            Some(Method::Az) | None => identity.account.is_none(),
            Some(Method::ServicePrincipal) => identity.client_id.is_none(),
            Some(Method::Browser | Method::DeviceCode) => false,
        },
        TokenRequest::Gke(identity) => identity.account.is_none() && identity.key_file.is_none(),
    }
}

/// What state alone says. A cluster that signs in with a certificate still has a cloud to ask.
fn from_state(cluster: &Cluster) -> Option<TokenRequest> {
    match (&cluster.sign_in, cluster.provider) {
        (Some(SignIn::Aws(aws)), _) => Some(eks::from_state(aws)),
        (Some(SignIn::Entra(entra)), _) => Some(TokenRequest::Aks(aks::from_state(cluster, entra))),
        (Some(SignIn::Google), _) | (_, Provider::Gke) => Some(TokenRequest::Gke(Default::default())),
        (_, Provider::Aks) => Some(TokenRequest::Aks(aks::from_state(cluster, &Default::default()))),
        _ => None,
    }
}

fn no_identity() -> Error {
    Error::Choice("This cluster does not sign in with a cloud's identity")
}

fn named(base: &TokenRequest, name: &str) -> TokenRequest {
    match base.clone() {
        TokenRequest::Eks { cluster, identity } => TokenRequest::Eks { cluster, identity: eks::named(identity, name) },
        TokenRequest::Aks(identity) => TokenRequest::Aks(aks::named(identity, name)),
        TokenRequest::Gke(_) => TokenRequest::Gke(gke::named(name)),
    }
}

fn with_role(mut request: TokenRequest, role: &str) -> Result<TokenRequest, Error> {
    let role = Some(role.trim().to_owned()).filter(|role| !role.is_empty());
    let is = |fits: fn(&str) -> bool| role.as_deref().is_none_or(fits);
    match &mut request {
        TokenRequest::Eks { .. } if !is(|arn| arn.starts_with("arn:") && arn.contains(":role/")) => {
            return Err(Error::Choice("A role is an ARN, such as arn:aws:iam::111122223333:role/deploy"));
        }
        TokenRequest::Eks { identity, .. } if identity.role_arn != role => {
            (identity.role_arn, identity.external_id) = (role, None);
        }
        TokenRequest::Gke(_) if !is(|account| account.contains('@')) => {
            return Err(Error::Choice("A service account is named by its email address"));
        }
        TokenRequest::Gke(identity) => identity.impersonate = role,
        TokenRequest::Aks(_) if role.is_some() => return Err(Error::Choice("An Entra identity takes no role")),
        _ => {}
    }
    Ok(request)
}

/// Only what state and the user say.
pub fn without_guessing(cluster: &Cluster, choice: &Choice) -> Result<TokenRequest, Error> {
    let base = from_state(cluster).ok_or_else(no_identity)?;
    let request = choice.identity.as_ref().map_or_else(|| base.clone(), |name| named(&base, name));
    choice.role.iter().try_fold(request, |request, role| with_role(request, role))
}

/// It reads the user's own settings, and contacts nothing.
pub fn propose(cluster: &Cluster, setup: &Setup, choice: &Choice) -> Result<Proposal, Error> {
    let base = from_state(cluster).ok_or_else(no_identity)?;
    let found = match &base {
        TokenRequest::Eks { cluster: name, identity } => eks::candidates(cluster, name, identity, setup),
        TokenRequest::Aks(identity) => aks::candidates(cluster, identity, setup),
        TokenRequest::Gke(_) => gke::candidates(setup),
    };
    let pinned = setup.pinned.clone().map(|request| Candidate::new(request, Some("The context uses it now.")));
    let mut names = HashSet::new();
    let mut candidates: Vec<_> = pinned.into_iter().chain(found).filter(|it| names.insert(it.name.clone())).collect();
    if let Some(name) = choice.identity.as_deref().filter(|name| !name.is_empty()) {
        let wanted = Candidate::new(named(&base, name), None);
        candidates.extend(names.insert(wanted.name.clone()).then(|| wanted.clone()));
        let listed = candidates.iter().find(|it| it.name == wanted.name).cloned().unwrap_or(wanted);
        return chosen(Candidate { unvouched_file: None, ..listed }, candidates, choice);
    }
    chosen(candidates.first().cloned().ok_or_else(no_identity)?, candidates, choice)
}

fn chosen(mut chosen: Candidate, candidates: Vec<Candidate>, choice: &Choice) -> Result<Proposal, Error> {
    if let Some(role) = &choice.role {
        let Candidate { request, role, .. } = Candidate::new(with_role(chosen.request, role)?, None);
        chosen = Candidate { request, role, ..chosen };
    }
    Ok(Proposal { chosen, candidates })
}
