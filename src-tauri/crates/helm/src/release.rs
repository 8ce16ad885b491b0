//! A release in brief, as a list or a history shows it.

use std::fmt;

use fitout_cluster::Vitals;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::record::Summary;

/// In order of urgency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ReleaseStatus {
    PendingInstall,
    PendingUpgrade,
    PendingRollback,
    Uninstalling,
    Failed,
    #[default]
    Unknown,
    Deployed,
    Superseded,
    Uninstalled,
}

impl ReleaseStatus {
    pub(crate) fn parse(text: &str) -> Self {
        serde_json::from_value(text.into()).unwrap_or_default()
    }

    pub fn is_pending(self) -> bool {
        self < Self::Failed
    }
}

impl fmt::Display for ReleaseStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The kind of object that holds a release's records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub enum Driver {
    #[default]
    Secret,
    ConfigMap,
}

impl Driver {
    /// The value of `HELM_DRIVER`.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Secret => "secret",
            Self::ConfigMap => "configmap",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub enum Tool {
    Flux,
    Terraform,
    /// Helm 2, of whose records only the labels are read.
    Tiller,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Manager {
    pub tool: Tool,
    /// Of the HelmRelease or the `helm_release` resource, where it is known.
    pub name: Option<String>,
}

/// One revision of a release, in brief.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub name: String,
    pub namespace: String,
    pub revision: u32,
    pub status: ReleaseStatus,
    pub chart: String,
    pub version: String,
    pub app_version: Option<String>,
    /// RFC 3339.
    pub updated: Option<String>,
    /// Helm's word on this revision, such as "Install complete" or why it failed.
    pub description: String,
    /// Why its record could not be decoded; `chart` and `version` are then empty.
    pub unreadable: Option<String>,
    /// RFC 3339.
    pub first_deployed: Option<String>,
    pub driver: Driver,
    /// The tool that will undo, or be confused by, a change made any other way.
    pub manager: Option<Manager>,
    /// In a list: its Deployments, StatefulSets and DaemonSets together.
    pub workloads: Option<Vitals>,
}

impl Release {
    pub fn is_of(&self, tool: Tool) -> bool {
        self.manager.as_ref().is_some_and(|manager| manager.tool == tool)
    }

    /// Only its labels are known so far.
    pub(crate) fn is_unread(&self) -> bool {
        self.chart.is_empty() && self.unreadable.is_none() && !self.is_of(Tool::Tiller)
    }

    pub(crate) fn described(self, summary: Summary) -> Self {
        let Summary { chart, version, app_version, updated, first_deployed, description, .. } = summary;
        Self { chart, version, app_version, updated, first_deployed, description, ..self }
    }
}
