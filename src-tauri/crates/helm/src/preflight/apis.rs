//! Why a cluster does not know a kind: Kubernetes has removed its API, or its CRD is not installed.

use super::{Check, Finding};

/// An API version, the kind if it went before the others, the release that removed it, and what replaces it.
const REMOVED: [[&str; 4]; 24] = [
    ["extensions/v1beta1", "Ingress", "1.22", "networking.k8s.io/v1"],
    ["extensions/v1beta1", "NetworkPolicy", "1.16", "networking.k8s.io/v1"],
    ["extensions/v1beta1", "PodSecurityPolicy", "1.16", "Pod Security admission"],
    ["extensions/v1beta1", "", "1.16", "apps/v1"],
    ["apps/v1beta1", "", "1.16", "apps/v1"],
    ["apps/v1beta2", "", "1.16", "apps/v1"],
    ["admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration", "1.22", "admissionregistration.k8s.io/v1"],
    [
        "admissionregistration.k8s.io/v1beta1",
        "ValidatingWebhookConfiguration",
        "1.22",
        "admissionregistration.k8s.io/v1",
    ],
    ["apiextensions.k8s.io/v1beta1", "", "1.22", "apiextensions.k8s.io/v1"],
    ["apiregistration.k8s.io/v1beta1", "", "1.22", "apiregistration.k8s.io/v1"],
    ["networking.k8s.io/v1beta1", "Ingress", "1.22", "networking.k8s.io/v1"],
    ["networking.k8s.io/v1beta1", "IngressClass", "1.22", "networking.k8s.io/v1"],
    ["rbac.authorization.k8s.io/v1beta1", "", "1.22", "rbac.authorization.k8s.io/v1"],
    ["scheduling.k8s.io/v1beta1", "PriorityClass", "1.22", "scheduling.k8s.io/v1"],
    ["storage.k8s.io/v1beta1", "CSIDriver", "1.22", "storage.k8s.io/v1"],
    ["storage.k8s.io/v1beta1", "StorageClass", "1.22", "storage.k8s.io/v1"],
    ["autoscaling/v2beta1", "", "1.25", "autoscaling/v2"],
    ["batch/v1beta1", "", "1.25", "batch/v1"],
    ["policy/v1beta1", "PodSecurityPolicy", "1.25", "Pod Security admission"],
    ["policy/v1beta1", "", "1.25", "policy/v1"],
    ["autoscaling/v2beta2", "", "1.26", "autoscaling/v2"],
    ["flowcontrol.apiserver.k8s.io/v1beta1", "", "1.26", "flowcontrol.apiserver.k8s.io/v1"],
    ["flowcontrol.apiserver.k8s.io/v1beta2", "", "1.29", "flowcontrol.apiserver.k8s.io/v1"],
    ["flowcontrol.apiserver.k8s.io/v1beta3", "", "1.32", "flowcontrol.apiserver.k8s.io/v1"],
];

pub(crate) fn unknown_kind(api_version: &str, kind: &str) -> Finding {
    match REMOVED.iter().find(|[version, only, ..]| *version == api_version && (only.is_empty() || *only == kind)) {
        Some([_, _, release, successor]) => Finding::blocker(
            Check::Apis,
            format!("Kubernetes {release} removed {kind} from {api_version}, in favour of {successor}."),
            "Choose a newer version of the chart, or switch that object off in the values.",
        ),
        None => Finding::blocker(
            Check::Crds,
            format!("The cluster has no CRD for {kind} in {api_version}."),
            "Install the chart that brings the CRD first, or switch that object off in the values.",
        ),
    }
}

/// The API versions and kinds that an error of Helm's says the cluster lacks.
pub(crate) fn missing_in(error: &str) -> Vec<(&str, &str)> {
    let named = error.split("no matches for kind \"").skip(1).filter_map(|rest| {
        let (kind, rest) = rest.split_once("\" in version \"")?;
        Some((rest.split('"').next()?, kind))
    });
    let mut missing: Vec<_> = named.collect();
    missing.sort_unstable();
    missing.dedup();
    missing
}
