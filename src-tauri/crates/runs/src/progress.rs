//! A run as its callers see it.

use std::path::PathBuf;

use fitout_hcl::Variable;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::Action;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "is", rename_all = "kebab-case")]
#[ts(rename = "TerraformPhase")]
pub enum Phase {
    Initializing,
    Planning,
    NeedsVariables {
        variables: Vec<Variable>,
    },
    /// The plan failed on these expressions, and can go on if the run's targets are applied first.
    NeedsStages {
        places: Vec<String>,
    },
    Review,
    Applying,
    Succeeded {
        changed: bool,
    },
    Failed,
    Cancelled {
        /// Whether anything may have been applied.
        changed: bool,
    },
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TerraformProgress")]
pub struct Progress {
    pub folder: PathBuf,
    pub program: String,
    pub workspace: String,
    pub variable_files: Vec<PathBuf>,
    pub phase: Phase,
    /// An answer names the turn that it is for, so that it cannot be taken for the answer to a later question.
    pub turn: u32,
    pub cancelling: bool,
    /// What this stage is limited to; empty for the whole configuration.
    pub targets: Vec<String>,
    pub applied_stages: Vec<Vec<String>>,
    pub started: String,
    pub finished: Option<String>,
    /// Of the latest apply.
    pub resources: Vec<ResourceProgress>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ResourceProgress {
    pub address: String,
    pub action: Action,
    pub state: ResourceState,
    pub started: Option<String>,
    pub finished: Option<String>,
    /// A replacement is two operations.
    #[serde(skip)]
    operations_left: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ResourceState {
    Waiting,
    Running,
    Done,
    Failed,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "TerraformLine")]
pub struct Line {
    /// Since the run began.
    pub seconds: f64,
    #[ts(type = r#""info" | "warning" | "error""#)]
    pub level: &'static str,
    pub text: String,
}

impl Progress {
    pub fn is_waiting(&self) -> bool {
        matches!(self.phase, Phase::NeedsVariables { .. } | Phase::NeedsStages { .. } | Phase::Review)
    }

    pub fn is_finished(&self) -> bool {
        self.finished.is_some()
    }

    /// Follows one message of an apply.
    pub(crate) fn hear(&mut self, message: &Value) {
        let about = if message["type"] == "planned_change" { &message["change"] } else { &message["hook"] };
        let (Some(address), Some(action)) = (about["resource"]["addr"].as_str(), about["action"].as_str()) else {
            return;
        };
        let action = match action {
            "create" => Action::Create,
            "update" => Action::Update,
            "replace" => Action::Replace,
            "delete" => Action::Delete,
            "read" => Action::Read,
            _ => return,
        };
        let at = self.resources.iter().rposition(|resource| resource.address == address).unwrap_or_else(|| {
            self.resources.push(ResourceProgress {
                address: address.into(),
                action,
                state: ResourceState::Waiting,
                started: None,
                finished: None,
                operations_left: if action == Action::Replace { 2 } else { 1 },
            });
            self.resources.len() - 1
        });
        let (resource, time) = (&mut self.resources[at], time_of(message).to_string());
        match message["type"].as_str() {
            Some("apply_start") => {
                (resource.state, resource.finished) = (ResourceState::Running, None);
                resource.started.get_or_insert(time);
            }
            Some("apply_complete") if resource.operations_left > 1 => resource.operations_left -= 1,
            Some("apply_complete") => (resource.state, resource.finished) = (ResourceState::Done, Some(time)),
            Some("apply_errored") => (resource.state, resource.finished) = (ResourceState::Failed, Some(time)),
            _ => {}
        }
    }
}

pub fn time_of(message: &Value) -> Timestamp {
    message["@timestamp"].as_str().and_then(|time| time.parse().ok()).unwrap_or_else(Timestamp::now)
}
