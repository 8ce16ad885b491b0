//! Who a GKE cluster admits, and from where.

use fitout_terraform::Cluster;
use serde_json::Value;

use crate::advice::{limits, quoted};
use crate::live::endpoint;
use crate::{Endpoint, Exposure, is_on, items, text};

/// Where state and the API each say the same things.
pub struct Layout {
    pub ca: &'static str,
    is_private: &'static str,
    public: &'static str,
    private: &'static str,
    dns: &'static str,
    dns_is_open: &'static str,
    /// Present, and not false, if only some networks are admitted.
    is_limited: &'static str,
    networks: &'static str,
    range: &'static str,
}

const STATE: Layout = Layout {
    ca: "/master_auth/0/cluster_ca_certificate",
    is_private: "/private_cluster_config/0/enable_private_endpoint",
    public: "/private_cluster_config/0/public_endpoint",
    private: "/private_cluster_config/0/private_endpoint",
    dns: "/control_plane_endpoints_config/0/dns_endpoint_config/0/endpoint",
    dns_is_open: "/control_plane_endpoints_config/0/dns_endpoint_config/0/allow_external_traffic",
    is_limited: "/master_authorized_networks_config/0",
    networks: "/master_authorized_networks_config/0/cidr_blocks",
    range: "/cidr_block",
};

pub const API: Layout = Layout {
    ca: "/masterAuth/clusterCaCertificate",
    is_private: "/privateClusterConfig/enablePrivateEndpoint",
    public: "/privateClusterConfig/publicEndpoint",
    private: "/privateClusterConfig/privateEndpoint",
    dns: "/controlPlaneEndpointsConfig/dnsEndpointConfig/endpoint",
    dns_is_open: "/controlPlaneEndpointsConfig/dnsEndpointConfig/allowExternalTraffic",
    is_limited: "/masterAuthorizedNetworksConfig/enabled",
    networks: "/masterAuthorizedNetworksConfig/cidrBlocks",
    range: "/cidrBlock",
};

pub fn exposure(attributes: &Value) -> Exposure {
    exposed(attributes, &STATE)
}

pub fn exposed(cluster: &Value, at: &Layout) -> Exposure {
    let (is_private, ca) = (is_on(cluster, at.is_private), text(cluster, &[at.ca]));
    let ways = [
        ("DNS", text(cluster, &[at.dns]).filter(|_| is_on(cluster, at.dns_is_open)), None),
        ("public", text(cluster, &[at.public]).filter(|_| !is_private), ca),
        ("private", text(cluster, &[at.private]), ca),
    ];
    let ways = ways.into_iter().filter(|(_, host, _)| host.is_some());
    let is_limited = cluster.pointer(at.is_limited).is_some_and(|limit| *limit != false);
    Exposure {
        is_private,
        ranges: limits(items(cluster, at.networks).filter_map(|network| text(network, &[at.range])))
            .filter(|_| is_limited),
        endpoints: ways.map(|(kind, host, ca)| Endpoint { kind, cluster: endpoint(host, ca) }).collect(),
    }
}

pub fn opening(is_private: bool, ranges: &[String]) -> String {
    if is_private {
        return "# The DNS endpoint is reached from anywhere, and admits only those whom IAM allows.\n\
                control_plane_endpoints_config {\n  dns_endpoint_config {\n    allow_external_traffic = true\n  }\n}"
            .into();
    }
    let blocks: String =
        ranges.iter().map(|range| format!("  cidr_blocks {{\n    cidr_block = {range}\n  }}\n")).collect();
    format!("master_authorized_networks_config {{\n{blocks}}}")
}

pub fn grant(cluster: &Cluster, user: &str) -> Option<String> {
    let project = quoted(cluster.cloud_id.as_deref()?.split('/').next()?);
    let kind = if user.ends_with(".gserviceaccount.com") { "serviceAccount" } else { "user" };
    let member = quoted(&format!("{kind}:{user}"));
    user.contains('@').then(|| {
        format!(
            r#"# For every cluster in the project. Charts that make roles need roles/container.admin.
resource "google_project_iam_member" "operator" {{
  project = {project}
  role    = "roles/container.developer"
  member  = {member}
}}"#
        )
    })
}
