//! The identity with which Fitout's plugin can take over a context that signs in some other way.

use fitout_identity::TokenRequest;
use fitout_identity::azure::{self, Method};
use fitout_identity::google::{self, Ambient, gcloud};
use fitout_kubeconfig::Block;
use fitout_terraform::{Cluster, Plugin, SignIn};

use crate::{Choice, Setup, aks, items, propose, text, without_guessing};

/// Any other variable of a plugin's may choose its credentials.
const UNDERSTOOD: [&str; 3] = ["AWS_PROFILE", "AWS_REGION", "AWS_STS_REGIONAL_ENDPOINTS"];

/// `cluster` is the context read as if state held it. A vendor's plugin is replaced by the same identity, or not at all.
pub fn replacement(cluster: &Cluster, user: &Block) -> Option<TokenRequest> {
    if aks::is_legacy(cluster.sign_in.as_ref()?) {
        return None;
    }
    let Some(plugin) = Plugin::of(user) else {
        let line = user.get("auth-provider").and_then(|provider| text(provider, &["/config/cmd-args"]));
        let is_pinned = line.is_some_and(|line| line.contains("account") || line.contains("--configuration"));
        let proposal = propose(cluster, &Setup::default(), &Choice::default()).ok().filter(|_| !is_pinned)?;
        return Some(proposal.chosen.request);
    };
    let mut names = items(user.get("exec")?, "/env").filter_map(|variable| variable["name"].as_str());
    if matches!(cluster.sign_in, Some(SignIn::Stored(_))) || !names.all(|name| UNDERSTOOD.contains(&name)) {
        return None;
    }
    match without_guessing(cluster, &Choice::default()).ok()? {
        TokenRequest::Aks(identity) => of_kubelogin(&plugin, identity).map(TokenRequest::Aks),
        TokenRequest::Gke(_) => of_google(&plugin).map(TokenRequest::Gke),
        eks @ TokenRequest::Eks { .. } => Some(eks),
    }
}

fn of_kubelogin(plugin: &Plugin, identity: azure::Identity) -> Option<azure::Identity> {
    let method = match plugin.flag(&["--login", "-l"]).as_deref() {
        Some("azurecli") => Method::Az,
        Some("spn") => Method::ServicePrincipal,
        Some("interactive") => Method::Browser,
        Some("devicecode") | None => Method::DeviceCode,
        Some(_) => return None,
    };
    let client_id = identity.client_id.clone().filter(|_| method != Method::Az);
    Some(azure::Identity { login: Some(method), client_id, ..identity })
}

fn of_google(plugin: &Plugin) -> Option<google::Identity> {
    if plugin.flag(&["--configuration"]).is_some() {
        return None;
    }
    let uses_gcloud = !plugin.has("--use_application_default_credentials");
    let account = plugin.flag(&["--account"]).or_else(gcloud::active_account).filter(|_| uses_gcloud);
    let role = plugin.flag(&["--impersonate_service_account", "--impersonate-service-account"]);
    Some(google::Identity {
        impersonate: role.or_else(|| gcloud::impersonated().filter(|_| uses_gcloud)),
        credentials: account.is_none().then_some(Ambient::ApplicationDefault),
        account,
        key_file: None,
    })
}
