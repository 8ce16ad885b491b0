//! Google GKE. Its legacy client certificate has no rights and a stored token soon expires, so neither is used.

use std::path::Path;

use fitout_kubeconfig::Block;
use serde_json::Value;

use super::plugin::Plugin;
use super::{Cloud, environment, flag, identify, owned, text};
use crate::cluster::{Rank, host_of};
use crate::{Cluster, Provider, SignIn};

pub const CLOUD: Cloud = Cloud {
    provider: Provider::Gke,
    resources: &[("google_container_cluster", cluster)],
    telltale: "master_auth",
    location_in_host,
    read_id,
    sign_in,
};

const DNS_ENDPOINT: &str = "/control_plane_endpoints_config/0/dns_endpoint_config/0/endpoint";
const DNS_IS_OPEN: &str = "/control_plane_endpoints_config/0/dns_endpoint_config/0/allow_external_traffic";
const IP_IS_OPEN: &str = "/control_plane_endpoints_config/0/ip_endpoints_config/0/enabled";
const IP_IS_PRIVATE: &str = "/private_cluster_config/0/enable_private_endpoint";
const HOSTS: [&str; 4] = [
    "/endpoint",
    "/private_cluster_config/0/public_endpoint",
    "/private_cluster_config/0/private_endpoint",
    DNS_ENDPOINT,
];

fn cluster(attributes: &Value, _: &Path) -> Option<Cluster> {
    let name = owned(attributes, &["/name"])?;
    let location = owned(attributes, &["/location", "/zone", "/region"]);
    let is_private = flag(attributes, IP_IS_PRIVATE) == Some(true);
    let prefers_dns =
        flag(attributes, IP_IS_OPEN) == Some(false) || is_private && flag(attributes, DNS_IS_OPEN) == Some(true);
    let server = text(attributes, &[DNS_ENDPOINT]).filter(|_| prefers_dns).or_else(|| text(attributes, &HOSTS));
    let project = text(attributes, &["/project"]);
    let cluster = Cluster {
        cloud_id: project.zip(location.as_ref()).map(|(project, location)| format!("{project}/{location}/{name}")),
        name,
        provider: Provider::Gke,
        location,
        version: owned(attributes, &["/master_version"]),
        sign_in: Some(SignIn::Google),
        environment: environment(&attributes["resource_labels"]),
        other_hosts: HOSTS.iter().filter_map(|pointer| host_of(text(attributes, &[pointer])?)).collect(),
        rank: Rank::Resource,
        ..Cluster::default()
    };
    Some(identify(cluster.reached_at(server, text(attributes, &["/master_auth/0/cluster_ca_certificate"]))))
}

pub fn has_public_certificate(host: &str) -> bool {
    location_in_host(host).is_some()
}

fn location_in_host(host: &str) -> Option<&str> {
    Some(host.strip_suffix(".gke.goog")?.rsplit_once('.')?.1)
}

fn read_id(id: &str) -> Option<(&str, String)> {
    let ["projects", project, _, location, "clusters", name] = id.split('/').collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((name, format!("{project}/{location}/{name}")))
}

/// The GKE module's examples output it in base64.
pub fn is_google_token(token: &str) -> bool {
    token.starts_with("ya29.") || token.starts_with("eWEyOS")
}

fn sign_in(user: &Block, cluster: &Cluster) -> Option<SignIn> {
    let is_google = Plugin::of(user)
        .is_some_and(|plugin| matches!(plugin.program, "gke-gcloud-auth-plugin" | "gcloud"))
        || user.get("auth-provider").is_some_and(|provider| provider["name"] == "gcp")
        || user.text("token").is_some_and(is_google_token)
        || cluster.provider == Provider::Gke && user.get("exec").is_none() && user.text("token").is_none();
    is_google.then_some(SignIn::Google)
}

/// gcloud calls a context `gke_PROJECT_LOCATION_NAME`.
pub fn named_as_in_gcloud(mut cluster: Cluster) -> Cluster {
    cluster.provider = Provider::Gke;
    if let ["gke", project, location, name] = cluster.name.clone().split('_').collect::<Vec<_>>()[..] {
        cluster.cloud_id = Some(format!("{project}/{location}/{name}"));
        (cluster.name, cluster.location) = (name.into(), Some(location.into()));
    }
    cluster
}
