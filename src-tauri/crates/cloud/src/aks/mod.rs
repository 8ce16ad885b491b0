//! Azure AKS: which Entra identity to sign in with.

mod advice;
mod api;

pub use advice::{exposure, grant, opening};
pub use api::ask;
use fitout_identity::TokenRequest;
use fitout_identity::azure::{self, AKS_CLIENT, AKS_SERVER, ENVIRONMENTS, Environment, Identity, Method, Principal};
use fitout_terraform::{Cluster, EntraSignIn, SignIn};

use crate::{Candidate, Error, Plugin, Setup, text};

const INSTALL: &str = "Install kubelogin: az aks install-cli";
const PRINCIPAL: &str = "service-principal";

/// The older integration, with a server application of its own, takes tokens in a form that only kubelogin asks for.
pub fn is_legacy(sign_in: &SignIn) -> bool {
    matches!(sign_in, SignIn::Entra(entra) if entra.server_id.as_ref().is_some_and(|id| id != AKS_SERVER))
}

pub fn from_state(cluster: &Cluster, entra: &EntraSignIn) -> Identity {
    let EntraSignIn { server_id, client_id, tenant_id, environment } = entra.clone();
    let host = cluster.server().and_then(|server| url::Url::parse(server).ok()?.host_str().map(String::from));
    let by_host = ENVIRONMENTS.iter().find(|cloud| host.as_ref().is_some_and(|host| host.ends_with(cloud.clusters)));
    Identity {
        server_id: server_id.filter(|id| id != AKS_SERVER),
        environment: environment.or(by_host.map(|cloud| cloud.name.into())),
        client_id,
        tenant_id,
        ..Identity::default()
    }
}

pub fn name_of(identity: &Identity) -> String {
    match (identity.login, &identity.account, &identity.client_id) {
        (Some(Method::ServicePrincipal), _, Some(id)) => format!("{PRINCIPAL}:{id}"),
        (Some(Method::ServicePrincipal), ..) => PRINCIPAL.into(),
        (Some(Method::Browser), ..) => "browser".into(),
        (Some(Method::DeviceCode), ..) => "device-code".into(),
        (_, account, _) => account.as_deref().unwrap_or("az").into(),
    }
}

pub fn named(base: Identity, name: &str) -> Identity {
    let by = |method, client_id| Identity { login: Some(method), client_id, ..base.clone() };
    match name.split_once(':').unwrap_or((name, "")) {
        ("browser", "") => by(Method::Browser, base.client_id.clone()),
        ("device-code", "") => by(Method::DeviceCode, base.client_id.clone()),
        (PRINCIPAL, "") => by(Method::ServicePrincipal, Principal::ids_in_environment().into_iter().next()),
        (PRINCIPAL, id) => by(Method::ServicePrincipal, Some(id.into())),
        _ => Identity { account: (name != "az").then(|| name.into()), ..by(Method::Az, None) },
    }
}

pub fn candidates(cluster: &Cluster, in_state: &Identity, setup: &Setup) -> Vec<Candidate> {
    let blocks: Vec<_> = setup.providers().into_iter().chain([setup.backend("azurerm")]).collect();
    let setting = |name: &str| blocks.iter().find_map(|block| text(block, &[name]).map(String::from));
    let base = Identity {
        tenant_id: in_state.tenant_id.clone().or_else(|| setting("/tenant_id")),
        environment: in_state.environment.clone().or_else(|| setting("/environment")),
        ..in_state.clone()
    };

    let (mut principals, wanted) = (Principal::ids_in_environment(), setting("/client_id"));
    principals.sort_by_key(|id| Some(id) != wanted.as_ref());
    let principals =
        principals.iter().map(|id| (format!("{PRINCIPAL}:{id}"), Some("It is set, so Terraform uses it.")));

    let subscription = cluster.cloud_id.as_deref().and_then(|id| id.split('/').nth(2));
    let has_it =
        |account: &azure::Account| subscription.is_some_and(|id| account.subscription.eq_ignore_ascii_case(id));
    let mut accounts = if azure::has_az() { azure::accounts() } else { Vec::new() };
    accounts.sort_by_key(|account| !has_it(account));
    let accounts = accounts.iter().map(|account| {
        let reason = account.is_active.then_some("It is az's active account, which Terraform uses.");
        (account.user.clone(), has_it(account).then_some("az has the cluster's subscription under it.").or(reason))
    });

    let own = Some("It needs no other tool.");
    let rest = azure::has_az().then_some(("az", None)).into_iter().chain([("browser", own), ("device-code", own)]);
    let all = principals.chain(accounts).chain(rest.map(|(name, reason)| (name.into(), reason)));
    all.map(|(name, reason)| Candidate::new(TokenRequest::Aks(named(base.clone(), &name)), reason)).collect()
}

pub fn plugin(entra: &Identity) -> Result<Plugin, Error> {
    if entra.account.is_some() {
        return Err(Error::Choice("kubelogin cannot be pinned to one of az's accounts"));
    }
    // Terraform's user has usually signed in to `az` already, and that mode needs no terminal.
    let method = entra.login.unwrap_or(if entra.server_id.is_some() { Method::DeviceCode } else { Method::Az });
    let mode = match method {
        Method::Az => "azurecli",
        Method::ServicePrincipal => "spn",
        Method::Browser => "interactive",
        Method::DeviceCode => "devicecode",
    };
    let legacy = entra.server_id.as_ref().map(|_| "--legacy");
    let args: Vec<_> = ["get-token", "--login", mode].into_iter().chain(legacy).collect();
    let identity = Identity { login: Some(method), ..entra.clone() }.to_string();
    let plugin = Plugin::new("kubelogin", &args, identity, INSTALL);
    let plugin = plugin.flag("--server-id", "server id", entra.server_id.as_deref().or(Some(AKS_SERVER)))?;
    if method == Method::Az {
        return Ok(plugin);
    }
    let cloud = Environment::named(entra.environment.as_deref()).map_err(|_| Error::Malformed("Azure environment"))?;
    let public_client = (method != Method::ServicePrincipal).then_some(AKS_CLIENT);
    plugin
        .flag("--client-id", "client id", entra.client_id.as_deref().or(public_client))?
        .flag("--tenant-id", "tenant id", entra.tenant_id.as_deref())?
        .flag("--environment", "Azure environment", Some(cloud.aliases[0]))
}
