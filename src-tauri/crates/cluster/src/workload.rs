//! Whether a workload's pods are ready, and if not, why.

use futures::{StreamExt, TryStreamExt, stream};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, Session};

const CONCURRENT_REQUESTS: usize = 6;
const PODS_EXAMINED: u32 = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct WorkloadRef {
    group: &'static str,
    kind: String,
    namespace: String,
    name: String,
}

impl WorkloadRef {
    /// Nothing for a kind that runs no pods of its own.
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Option<Self> {
        let group = match (api_version, kind) {
            ("apps/v1", "Deployment" | "StatefulSet" | "DaemonSet") => "apps",
            ("batch/v1", "Job") => "batch",
            _ => return None,
        };
        Some(Self { group, kind: kind.into(), namespace: namespace.into(), name: name.into() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Workload {
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub ready: u32,
    pub wanted: u32,
    /// Why it is not ready, such as "Pod api-5d9: ImagePullBackOff: …".
    pub trouble: Option<String>,
}

impl Session {
    /// Those that exist, in the order given.
    pub async fn workloads(&self, wanted: Vec<WorkloadRef>) -> Result<Vec<Workload>, Error> {
        let found = stream::iter(wanted).map(|workload| self.workload(workload)).buffered(CONCURRENT_REQUESTS);
        Ok(found.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    async fn workload(
        &self,
        WorkloadRef { group, kind, namespace, name }: WorkloadRef,
    ) -> Result<Option<Workload>, Error> {
        let api = |group, kind| {
            let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
            Api::<DynamicObject>::namespaced_with(self.client(), &namespace, &resource)
        };
        let Some(object) = self.ask(api(group, &kind).get_opt(&name)).await? else { return Ok(None) };
        let is_stale = object.data["status"]["observedGeneration"]
            .as_i64()
            .zip(object.metadata.generation)
            .is_some_and(|(seen, now)| seen < now);
        let (ready, wanted) = readiness(&kind, &object.data);
        let ready = if is_stale { 0 } else { ready.min(wanted) };

        let mut trouble = None;
        if ready < wanted {
            let labels = object.data["spec"]["selector"]["matchLabels"].as_object().into_iter().flatten();
            let selector: Vec<_> = labels.map(|(key, value)| format!("{key}={}", text(value))).collect();
            let query = ListParams::default().labels(&selector.join(",")).limit(PODS_EXAMINED);
            let pods = if selector.is_empty() { None } else { self.ask(api("", "Pod").list(&query)).await.ok() };
            let mut living = pods.iter().flatten().filter(|pod| pod.metadata.deletion_timestamp.is_none());
            trouble = living
                .find_map(|pod| {
                    Some(format!("Pod {}: {}", pod.metadata.name.as_ref()?, pod_trouble(&pod.data["status"])?))
                })
                .or_else(|| condition(&object.data["status"], &[("ReplicaFailure", "True"), ("Failed", "True")]));
        }
        Ok(Some(Workload { kind, name, namespace, ready, wanted, trouble }))
    }
}

/// Pods of an older revision do not count as ready: they would hide a rollout that is stuck.
fn readiness(kind: &str, object: &Value) -> (u32, u32) {
    let number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    let status = |field: &str| number(&object["status"][field]).unwrap_or(0);
    let spec = |field: &str| number(&object["spec"][field]).unwrap_or(1);
    let waits_for_deletion = object["spec"]["updateStrategy"]["type"] == "OnDelete";
    let current = |ready, all, updated| {
        status(ready).saturating_sub(if waits_for_deletion { 0 } else { status(all).saturating_sub(status(updated)) })
    };
    match kind {
        "Job" => (status("succeeded"), spec("completions")),
        "DaemonSet" => (
            current("numberReady", "currentNumberScheduled", "updatedNumberScheduled"),
            status("desiredNumberScheduled"),
        ),
        _ => (current("readyReplicas", "replicas", "updatedReplicas"), spec("replicas")),
    }
}

fn pod_trouble(status: &Value) -> Option<String> {
    let containers =
        ["initContainerStatuses", "containerStatuses"].into_iter().filter_map(|list| status[list].as_array()).flatten();
    let mut troubles = containers.filter(|container| container["ready"] != true).filter_map(|container| {
        let (waiting, state) = (&container["state"]["waiting"], &container["state"]);
        let exit = [&state["terminated"], &container["lastState"]["terminated"]]
            .into_iter()
            .find(|exit| exit["exitCode"].as_i64().is_some_and(|code| code != 0));
        match (text(&waiting["reason"]), exit) {
            (_, Some(exit)) if state["running"].is_null() => Some(format!(
                "container {} exited with code {} ({})",
                text(&container["name"]),
                exit["exitCode"],
                text(&exit["reason"])
            )),
            ("" | "ContainerCreating" | "PodInitializing", _) => None,
            _ => Some(explained(waiting)),
        }
    });
    troubles.next().or_else(|| condition(status, &[("PodScheduled", "False")]))
}

fn condition(status: &Value, bad: &[(&str, &str)]) -> Option<String> {
    status["conditions"]
        .as_array()?
        .iter()
        .find(|condition| bad.contains(&(text(&condition["type"]), text(&condition["status"]))))
        .map(explained)
}

fn explained(state: &Value) -> String {
    format!("{}: {}", text(&state["reason"]), text(&state["message"])).trim_end_matches([':', ' ']).into()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
