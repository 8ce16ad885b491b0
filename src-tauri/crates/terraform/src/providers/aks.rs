//! Azure AKS, through the azurerm and azapi providers.

use std::path::Path;

use fitout_kubeconfig::Block;
use serde_json::Value;

use super::plugin::Plugin;
use super::{Cloud, dynamic, environment, owned, text};
use crate::cluster::{Rank, host_of};
use crate::{Cluster, EntraSignIn, Provider, SignIn, embedded};

pub const CLOUD: Cloud = Cloud {
    provider: Provider::Aks,
    resources: &[
        ("azurerm_kubernetes_cluster", azurerm),
        ("azurerm_kubernetes_automatic_cluster", azurerm),
        ("azapi_resource", azapi),
        ("azapi_resource_action", azapi_credentials),
    ],
    telltale: "node_resource_group",
    location_in_host,
    read_id,
    sign_in,
};

const DOMAINS: [&str; 3] = [".azmk8s.io", ".cx.prod.service.azk8s.cn", ".cx.aks.containerservice.azure.us"];

/// What azurerm and azapi both say in the same way.
fn described(attributes: &Value, hosts: &[Option<&str>]) -> Option<Cluster> {
    Some(Cluster {
        name: owned(attributes, &["/name"])?,
        provider: Provider::Aks,
        location: text(attributes, &["/location"]).map(|location| location.replace(' ', "").to_lowercase()),
        environment: environment(&attributes["tags"]),
        cloud_id: text(attributes, &["/id"]).map(str::to_lowercase),
        other_hosts: hosts.iter().filter_map(|host| host_of((*host)?)).collect(),
        rank: Rank::Resource,
        ..Cluster::default()
    })
}

fn azurerm(attributes: &Value, state: &Path) -> Option<Cluster> {
    let hosts = ["/private_fqdn", "/fqdn", "/fully_qualified_domain_name"].map(|pointer| text(attributes, &[pointer]));
    let mut cluster = described(attributes, &hosts)?;
    cluster.version = owned(attributes, &["/current_kubernetes_version", "/kubernetes_version"]);
    let (user, admin) =
        (credentials(attributes, "kube_config", state), credentials(attributes, "kube_admin_config", state));
    let entra = [
        "/azure_active_directory_role_based_access_control/0",
        "/role_based_access_control/0/azure_active_directory/0",
    ]
    .iter()
    .find_map(|pointer| attributes.pointer(pointer))
    .map(|entra| EntraSignIn {
        server_id: owned(entra, &["/server_app_id"]),
        client_id: owned(entra, &["/client_app_id"]),
        tenant_id: owned(entra, &["/tenant_id"]),
        environment: None,
    });
    cluster.sign_in = match user.sign_in {
        from_kubeconfig @ Some(SignIn::Entra(_)) => from_kubeconfig,
        stored => entra.map(SignIn::Entra).or(stored),
    };
    cluster.admin = admin.sign_in.or(admin.admin);
    cluster.endpoint = if user.endpoint.0.is_empty() { admin.endpoint } else { user.endpoint };
    let fallback = hosts.into_iter().flatten().next().filter(|_| cluster.server().is_none());
    Some(cluster.reached_at(fallback, None))
}

/// The YAML comes first: the provider blanks the separate parts whenever the text `exec` occurs in it.
fn credentials(attributes: &Value, block: &str, state: &Path) -> Cluster {
    let raw = text(attributes, &[&format!("/{block}_raw")]).unwrap_or_default();
    embedded::clusters(raw, state).into_iter().next().unwrap_or_else(|| {
        let part = |name: &str| text(attributes, &[&format!("/{block}/0/{name}")]);
        let user = embedded::user_from_parts(part("client_certificate"), part("client_key"), part("password"));
        super::with_user(Cluster::default().reached_at(part("host"), part("cluster_ca_certificate")), user)
    })
}

fn is_managed_cluster(attributes: &Value) -> bool {
    text(attributes, &["/type"])
        .is_some_and(|kind| kind.to_lowercase().starts_with("microsoft.containerservice/managedclusters@"))
}

/// It holds no CA or credentials: those come from an action on the same id.
fn azapi(attributes: &Value, _: &Path) -> Option<Cluster> {
    if !is_managed_cluster(attributes) {
        return None;
    }
    let (body, output) = (dynamic(&attributes["body"]), dynamic(&attributes["output"]));
    let hosts = ["/properties/privateFQDN", "/properties/fqdn"].map(|pointer| text(&output, &[pointer]));
    let mut cluster = described(attributes, &hosts)?;
    cluster.version = owned(&output, &["/properties/currentKubernetesVersion"])
        .or_else(|| owned(&body, &["/properties/kubernetesVersion"]));
    let entra = body.pointer("/properties/aadProfile").filter(|profile| profile.is_object());
    cluster.sign_in = entra.map(|profile| {
        SignIn::Entra(EntraSignIn { tenant_id: owned(profile, &["/tenantID"]), ..EntraSignIn::default() })
    });
    Some(cluster.reached_at(hosts.into_iter().flatten().next(), None))
}

fn azapi_credentials(attributes: &Value, state: &Path) -> Option<Cluster> {
    let action = text(attributes, &["/action"])?.to_lowercase();
    let is_admin = action == "listclusteradmincredential";
    if !is_admin && action != "listclusterusercredential" {
        return None;
    }
    let kubeconfig = ["sensitive_output", "output"]
        .iter()
        .find_map(|key| owned(&dynamic(&attributes[key]), &["/kubeconfigs/0/value"]))?;
    let mut cluster = embedded::clusters(&kubeconfig, state).into_iter().next()?;
    cluster.provider = Provider::Aks;
    cluster.cloud_id = text(attributes, &["/resource_id"]).map(str::to_lowercase);
    if is_admin {
        cluster.admin = cluster.admin.or(cluster.sign_in.take());
    }
    Some(cluster)
}

fn location_in_host(host: &str) -> Option<&str> {
    let labels =
        DOMAINS.iter().find_map(|domain| host.strip_suffix(domain)).filter(|labels| !labels.contains(".portal."))?;
    Some(labels.rsplit_once('.')?.1)
}

fn read_id(id: &str) -> Option<(&str, String)> {
    let (parent, name) = id.rsplit_once('/')?;
    parent.to_lowercase().ends_with("/microsoft.containerservice/managedclusters").then(|| (name, id.to_lowercase()))
}

fn sign_in(user: &Block, _: &Cluster) -> Option<SignIn> {
    if let Some(provider) = user.get("auth-provider").filter(|provider| provider["name"] == "azure") {
        let setting = |name: &str| owned(&provider["config"], &[name]);
        let [server_id, client_id, tenant_id, environment] =
            ["/apiserver-id", "/client-id", "/tenant-id", "/environment"].map(setting);
        return Some(SignIn::Entra(EntraSignIn { server_id, client_id, tenant_id, environment }));
    }
    // An unrelated OIDC plugin is also called kubelogin, and takes no server id.
    let plugin = Plugin::of(user).filter(|plugin| plugin.program == "kubelogin")?;
    Some(SignIn::Entra(EntraSignIn {
        server_id: Some(plugin.flag(&["--server-id"])?),
        client_id: plugin.flag(&["--client-id"]),
        tenant_id: plugin.flag(&["--tenant-id", "-t"]),
        environment: plugin.flag(&["--environment", "-e"]),
    }))
}
