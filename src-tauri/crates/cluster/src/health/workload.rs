//! Deployments, StatefulSets, DaemonSets and Jobs: as healthy as their pods.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::api::ListParams;
use kube::core::Selector;
use serde_json::Value;

use super::status::{condition, is_stale};
use super::{Health, ObjectHealth, Trouble, pod};
use crate::Inspector;
use crate::inspector::{items, text};

const PODS_EXAMINED: u32 = 100;

impl Inspector {
    pub(super) async fn workload(&self, kind: &str, live: &Value) -> ObjectHealth {
        let (ready, wanted) = readiness(kind, live);
        let (pods, now) = (self.pods_of(kind, live).await, Timestamp::now());
        let mut healths: Vec<_> = pods.iter().map(|pod| pod::judge(pod, now)).collect();

        // One pod speaks for all: they mostly fail alike, and each explanation costs requests.
        let is_job = kind == "Job";
        let suspects = suspects(&pods, is_job).filter(|&at| healths[at].health != Health::Ready);
        let suspect = suspects.min_by_key(|&at| healths[at].health).filter(|_| !is_job || ready < wanted);
        if let Some(at) = suspect {
            healths[at] = self.explain_pod(healths[at].clone(), &pods[at]).await;
        }
        let suspect = suspect.map(|at| &healths[at]);

        let given_up = given_up(live).filter(|_| ready < wanted);
        let is_failing = given_up.is_some() || suspect.is_some_and(|pod| pod.health == Health::Failing);
        let trouble = suspect.and_then(|pod| pod.trouble.clone()).or(given_up);
        let summary = format!("{ready}/{wanted} {}", if is_job { "done" } else { "ready" });
        let mut health = match (is_failing, ready < wanted && live["spec"]["suspend"] != true) {
            (true, _) => ObjectHealth { trouble, ..ObjectHealth::new(Health::Failing, summary) },
            (false, true) => ObjectHealth { trouble, ..ObjectHealth::new(Health::Progressing, summary) },
            (false, false) => ObjectHealth::new(Health::Ready, summary),
        };
        // Only a Deployment has a condition for pods that cannot be created.
        if health.health == Health::Progressing
            && pods.is_empty()
            && let Some(event) = self.telling_event(live).await.filter(|event| event.warning)
        {
            (health.health, health.trouble) = (Health::Failing, Some(Trouble::new(&event.reason, event.message)));
        }
        healths.sort_by(|a, b| (a.health, &a.name).cmp(&(b.health, &b.name)));
        ObjectHealth { pods: healths, ..health }
    }

    /// Newest first. None if the user may not list them.
    pub(crate) async fn pods_of(&self, kind: &str, live: &Value) -> Vec<Value> {
        let selector = serde_json::from_value::<LabelSelector>(live["spec"]["selector"].clone()).ok();
        let Some(selector) = selector.and_then(|selector| Selector::try_from(selector).ok()) else { return Vec::new() };
        let metadata = &live["metadata"];
        // A chart's hooks and other workloads often carry the same labels.
        let owns = |owner: &Value| match kind {
            "Deployment" => {
                let deployment = text(&owner["name"]).rsplit_once('-').map(|(deployment, _)| deployment);
                owner["kind"] == "ReplicaSet" && deployment == metadata["name"].as_str()
            }
            _ => owner["uid"] == metadata["uid"],
        };
        let keep = |pod: Value| items(&pod["metadata"]["ownerReferences"]).iter().any(owns).then_some(pod);
        let query = ListParams::default().labels_from(&selector).limit(PODS_EXAMINED);
        let mut pods = self.list(("v1", "Pod"), metadata["namespace"].as_str(), query, keep).await.unwrap_or_default();
        pods.sort_by(|a, b| text(&b["metadata"]["creationTimestamp"]).cmp(text(&a["metadata"]["creationTimestamp"])));
        pods
    }
}

/// Why its controller has stopped trying.
pub(super) fn given_up(live: &Value) -> Option<Trouble> {
    let signs = [("Failed", "True"), ("ReplicaFailure", "True"), ("Progressing", "False")];
    signs.iter().find_map(|(name, status)| condition(live, name, status)).filter(|_| !is_stale(live))
}

/// The places of the pods that count: not those that a rollout is replacing, nor those evicted long ago.
pub(super) fn suspects(pods: &[Value], is_job: bool) -> impl Iterator<Item = usize> {
    let counts = move |pod: &Value| {
        pod["metadata"]["deletionTimestamp"].is_null() && (is_job || pod["status"]["phase"] != "Failed")
    };
    let template = |pod: &Value| {
        let labels = &pod["metadata"]["labels"];
        [labels["pod-template-hash"].clone(), labels["controller-revision-hash"].clone()]
    };
    let newest = pods.iter().find(|pod| counts(pod)).map(template);
    (0..pods.len()).filter(move |&at| counts(&pods[at]) && Some(template(&pods[at])) == newest)
}

/// Ready and wanted. Pods of an older revision do not count as ready: they would hide a rollout that is stuck.
pub(super) fn readiness(kind: &str, live: &Value) -> (u32, u32) {
    let number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    let status = |field: &str| number(&live["status"][field]).unwrap_or(0);
    let spec = |field: &str| number(&live["spec"][field]).unwrap_or(1);
    let strategy = &live["spec"]["updateStrategy"];
    let keeps_old_pods = strategy["type"] == "OnDelete" || number(&strategy["rollingUpdate"]["partition"]) > Some(0);
    let current = |ready, all, updated| {
        status(ready).saturating_sub(if keeps_old_pods { 0 } else { status(all).saturating_sub(status(updated)) })
    };
    let (ready, wanted) = match kind {
        "Job" => (status("succeeded"), spec("completions")),
        "DaemonSet" => (
            current("numberReady", "currentNumberScheduled", "updatedNumberScheduled"),
            status("desiredNumberScheduled"),
        ),
        _ => (current("readyReplicas", "replicas", "updatedReplicas"), spec("replicas")),
    };
    (if is_stale(live) { 0 } else { ready.min(wanted) }, wanted)
}
