//! Where records are, and what their labels say.

use fitout_cluster::{Depth, Feed};
use kube::api::ListParams;
use serde_json::Value;

use crate::{Driver, Manager, Release, ReleaseStatus, Tool};

const HELMS_LABELS: [&str; 6] = ["owner", "name", "status", "version", "createdAt", "modifiedAt"];

/// A collection that the list is made from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Records(Driver),
    Tiller,
    /// Of this kind.
    Workloads(&'static str),
}

impl Source {
    pub const RECORDS: [Self; 2] = [Self::Records(Driver::Secret), Self::Records(Driver::ConfigMap)];
    pub const OTHERS: [Self; 4] =
        [Self::Tiller, Self::Workloads("Deployment"), Self::Workloads("StatefulSet"), Self::Workloads("DaemonSet")];

    pub fn feed(self, namespace: Option<&str>) -> Feed {
        let (root, kind, labels, depth) = match self {
            Self::Records(driver) => ("api", driver.variable(), "owner=helm", Depth::Metadata),
            Self::Tiller => ("api", "configmap", "OWNER=TILLER", Depth::Metadata),
            Self::Workloads(kind) => ("apis/apps", kind, "app.kubernetes.io/managed-by=Helm", Depth::Whole),
        };
        let scope = namespace.map(|name| format!("namespaces/{name}/")).unwrap_or_default();
        let path = format!("/{root}/v1/{scope}{}s", kind.to_lowercase());
        Feed { path, query: ListParams::default().labels(labels), depth }
    }
}

#[derive(Clone)]
pub struct Stub {
    /// The name of the Secret or ConfigMap.
    pub object: String,
    pub uid: String,
    pub resource_version: String,
    /// The keys of those that are not Helm's own.
    pub labels: Vec<String>,
    pub release: Release,
}

impl Stub {
    pub fn of(source: Source, object: &Value) -> Option<Self> {
        let metadata = &object["metadata"];
        let field = |name: &str| metadata[name].as_str().map(String::from);
        let label = |name: &str| match source {
            Source::Tiller => metadata["labels"][name.to_uppercase()].as_str(),
            _ => metadata["labels"][name].as_str(),
        };
        let (driver, status, tool) = match source {
            Source::Records(driver) => (driver, ReleaseStatus::parse(label("status")?), writer(metadata)),
            _ => (Driver::ConfigMap, tiller_status(label("status")?), Some(Tool::Tiller)),
        };
        let release = Release {
            name: label("name")?.into(),
            namespace: field("namespace")?,
            revision: label("version")?.parse().ok()?,
            updated: field("creationTimestamp"),
            manager: tool.map(|tool| Manager { tool, name: None }),
            status,
            driver,
            ..Release::default()
        };
        let keys = metadata["labels"].as_object()?.keys();
        let labels = keys.filter(|key| !HELMS_LABELS.contains(&key.as_str())).cloned().collect();
        Some(Self {
            labels,
            object: field("name")?,
            uid: field("uid")?,
            resource_version: field("resourceVersion")?,
            release,
        })
    }

    /// Changes whenever the record does.
    pub fn identity(&self) -> String {
        format!("{}/{}", self.uid, self.resource_version)
    }
}

/// The API server notes which program wrote a record.
fn writer(metadata: &Value) -> Option<Tool> {
    let tool = |entry: &Value| match entry["manager"].as_str()? {
        "helm-controller" => Some(Tool::Flux),
        program => program.starts_with("terraform-provider-helm").then_some(Tool::Terraform),
    };
    metadata["managedFields"].as_array()?.iter().find_map(tool)
}

fn tiller_status(label: &str) -> ReleaseStatus {
    match label {
        "DELETED" => ReleaseStatus::Uninstalled,
        "DELETING" => ReleaseStatus::Uninstalling,
        _ => ReleaseStatus::parse(&label.to_lowercase().replace('_', "-")),
    }
}
