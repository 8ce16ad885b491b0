//! Sources and their clusters as callers see them: no credentials.

use std::collections::HashSet;
use std::path::Path;

use fitout_terraform::{AuthKind, Found, Provider, Run, Snapshot};
use serde::Serialize;
use ts_rs::TS;

use super::Links;
use crate::{Problem, ProblemCode};

/// A folder or state file that the user added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Source {
    pub path: String,
    /// Its last one or two path components, such as `infra/prod`.
    pub label: String,
    /// False until it has been read once.
    pub scanned: bool,
    /// How many state files it holds. Zero: Terraform has not applied anything here yet.
    pub states: usize,
    pub clusters: Vec<FoundCluster>,
    /// Terraform runs that hold a lock here now.
    pub runs: Vec<Run>,
    /// Unreadable states, or the folder being gone. Clusters from the last good read stay listed.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FoundCluster {
    pub id: String,
    pub name: String,
    pub provider: Provider,
    pub location: Option<String>,
    /// Kubernetes version, as state has it.
    pub version: Option<String>,
    pub server: Option<String>,
    pub auth: AuthKind,
    /// Terraform address, such as `module.eks.aws_eks_cluster.this[0]`.
    pub address: String,
    /// The state file.
    pub source: String,
    pub workspace: Option<String>,
    pub tainted: bool,
    /// What state lacks before it can be connected, such as "CA certificate".
    pub missing: Vec<&'static str>,
    /// Whether state also holds admin credentials, which Connect uses only on request.
    pub has_admin: bool,
    /// Appeared while Fitout was running, and not connected yet.
    pub is_new: bool,
    /// The kubeconfig context that Fitout made for it.
    pub context: Option<String>,
}

impl Source {
    pub(super) fn new(root: &Path, snapshot: Option<&Snapshot>, links: &Links, appeared: &HashSet<String>) -> Self {
        let unread = Self { path: root.to_string_lossy().into(), label: label(root), ..Self::default() };
        let Some(snapshot) = snapshot else { return unread };
        let cluster = |found| {
            let cluster = FoundCluster::new(found, links);
            FoundCluster { is_new: cluster.context.is_none() && appeared.contains(&cluster.id), ..cluster }
        };
        Self {
            scanned: true,
            states: snapshot.state_count(),
            clusters: snapshot.clusters().into_iter().map(cluster).collect(),
            runs: snapshot.runs().cloned().collect(),
            problems: problems(snapshot),
            ..unread
        }
    }
}

impl FoundCluster {
    pub(super) fn new(found: Found, links: &Links) -> Self {
        let cluster = found.cluster;
        Self {
            id: found.id(),
            name: cluster.name.clone(),
            provider: cluster.provider,
            location: cluster.location.clone(),
            version: cluster.version.clone(),
            server: cluster.server().map(Into::into),
            auth: cluster.auth(),
            address: cluster.address.clone(),
            source: found.state.to_string_lossy().into(),
            workspace: found.workspace().map(Into::into),
            tainted: cluster.tainted,
            missing: cluster.missing(),
            has_admin: cluster.admin.is_some(),
            is_new: false,
            context: links.to(found).min_by_key(|link| link.origin.admin).map(|link| link.context.into()),
        }
    }
}

pub(super) fn problems(snapshot: &Snapshot) -> Vec<Problem> {
    let remote = snapshot.remote_modules().map(|(module, backend)| {
        let message = format!(
            "{} keeps its state in the {} backend, and Fitout reads only local state.",
            module.display(),
            backend.kind
        );
        Problem::new(ProblemCode::State, message)
            .hint("Save its outputs with `terraform output -json`, and add that file.")
    });
    snapshot.errors().map(Problem::from).chain(remote).collect()
}

pub(super) fn label(root: &Path) -> String {
    let names = [root.parent().and_then(Path::file_name), root.file_name().or(Some(root.as_os_str()))];
    names.into_iter().flatten().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}
