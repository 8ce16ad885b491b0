//! Providers whose cluster resource simply holds a kubeconfig.

use std::path::Path;

use serde_json::Value;

use super::{owned, text};
use crate::cluster::Rank;
use crate::{Cluster, embedded};

/// The resource type, and where its kubeconfig is.
const HOLDERS: [(&str, &str); 10] = [
    ("civo_kubernetes_cluster", "/kubeconfig"),
    ("digitalocean_kubernetes_cluster", "/kube_config/0/raw_config"),
    ("kind_cluster", "/kubeconfig"),
    ("linode_lke_cluster", "/kubeconfig"),
    ("ovh_cloud_project_kube", "/kubeconfig"),
    ("rancher2_cluster", "/kube_config"),
    ("rancher2_cluster_sync", "/kube_config"),
    ("rancher2_cluster_v2", "/kube_config"),
    ("scaleway_k8s_cluster", "/kubeconfig/0/config_file"),
    ("talos_cluster_kubeconfig", "/kubeconfig_raw"),
];

pub fn holds_kubeconfig(kind: &str) -> bool {
    HOLDERS.iter().any(|holder| holder.0 == kind)
}

pub fn cluster(kind: &str, attributes: &Value, state: &Path) -> Option<Cluster> {
    let pointer = HOLDERS.iter().find(|holder| holder.0 == kind)?.1;
    let held = embedded::clusters(text(attributes, &[pointer]).unwrap_or_default(), state).into_iter().next();
    let held =
        held.unwrap_or_else(|| Cluster::default().reached_at(text(attributes, &["/api_endpoint", "/endpoint"]), None));
    let cluster = Cluster {
        name: owned(attributes, &["/name", "/label"]).unwrap_or(held.name),
        location: owned(attributes, &["/region"]).or(held.location),
        version: owned(attributes, &["/version", "/k8s_version", "/kubernetes_version"]),
        rank: Rank::Resource,
        ..held
    };
    Some(cluster).filter(|cluster| !cluster.name.is_empty())
}
