//! The runs of a pod's containers whose logs can still be read.

use serde_json::Value;

use super::sortable;
use crate::health::containers;
use crate::inspector::{items, text};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub pod: String,
    pub container: String,
}

pub struct Container {
    pub source: Source,
    /// It has exited, and will be started again.
    pub is_between_runs: bool,
    /// No line of its present run is older. A status has whole seconds, so a line of the run before may be newer.
    pub not_before: Option<String>,
    pub runs: Vec<Run>,
}

/// A run is read again at each stage that it is seen in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Running,
    Exited,
    Previous,
}

pub struct Run {
    /// The runtime's id of the container, which is new for each run.
    pub id: String,
    pub stage: Stage,
    pub namespace: String,
    pub source: Source,
}

pub fn containers_of(pod: &Value) -> impl Iterator<Item = Container> {
    containers(pod).filter_map(move |status| {
        let (state, last) = (&status["state"], &status["lastState"]["terminated"]);
        let source = Source { pod: text(&pod["metadata"]["name"]).into(), container: text(&status["name"]).into() };
        let stages = [
            (&state["running"], status, Stage::Running),
            (&state["terminated"], status, Stage::Exited),
            (last, last, Stage::Previous),
        ];
        let run = |(seen, holder, stage): (&Value, &Value, Stage)| {
            let id = holder["containerID"].as_str().filter(|_| seen.is_object())?.into();
            Some(Run { id, stage, namespace: text(&pod["metadata"]["namespace"]).into(), source: source.clone() })
        };
        let runs: Vec<_> = stages.into_iter().filter_map(run).collect();
        // A StatefulSet gives a new pod the name of the old.
        let not_before = last["finishedAt"].as_str().or(pod["status"]["startTime"].as_str()).and_then(sortable);
        let is_between_runs = state["waiting"].is_object() || will_restart(pod, status);
        (!runs.is_empty()).then_some(Container { source, is_between_runs, not_before, runs })
    })
}

fn will_restart(pod: &Value, status: &Value) -> bool {
    let Some(code) = status["state"]["terminated"]["exitCode"].as_i64() else { return false };
    let is_init = items(&pod["status"]["initContainerStatuses"]).contains(status);
    match text(&pod["spec"]["restartPolicy"]) {
        "Always" => code != 0 || !is_init,
        "OnFailure" => code != 0,
        _ => false,
    }
}
