//! What the cluster has said about objects.

use std::collections::BTreeSet;

use kube::api::ListParams;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::inspector::text;
use crate::{Error, Inspector, ObjectRef};

/// Warnings about a node, which every pod on it gets, and one that the API server gives a new Service by mistake.
const NOISE: [&str; 3] = ["MissingClusterDNS", "DNSConfigForming", "ClusterIPNotAllocated"];
const EVENTS_SHOWN: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ClusterEvent {
    pub id: String,
    /// When it last happened, in RFC 3339.
    pub time: String,
    pub warning: bool,
    /// Of the object that it is about.
    pub kind: String,
    pub name: String,
    pub reason: String,
    pub message: String,
    pub count: u32,
}

impl ClusterEvent {
    fn of(event: &Value) -> Self {
        let times = ["/series/lastObservedTime", "/lastTimestamp", "/eventTime", "/metadata/creationTimestamp"];
        let count = event["series"]["count"].as_u64().or(event["count"].as_u64());
        Self {
            id: text(&event["metadata"]["uid"]).into(),
            time: times.iter().find_map(|time| event.pointer(time)?.as_str()).unwrap_or_default().into(),
            warning: event["type"] == "Warning",
            kind: text(&event["involvedObject"]["kind"]).into(),
            name: text(&event["involvedObject"]["name"]).into(),
            reason: text(&event["reason"]).into(),
            message: text(&event["message"]).trim().into(),
            count: count.and_then(|count| count.try_into().ok()).unwrap_or(1),
        }
    }

    /// Whether it is about the object, or something that the object made. That may be gone, so its name has to tell.
    fn concerns(&self, object: &ObjectRef) -> bool {
        let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        // Kubernetes generates names without vowels, so that they spell no words.
        let is_generated = |part: &str| part.len() >= 5 && !part.contains(['a', 'e', 'i', 'o', 'u', '.']);
        let Some(suffix) = self.name.strip_prefix(&object.name).and_then(|rest| rest.strip_prefix('-')) else {
            return self.kind == object.kind && self.name == object.name;
        };
        match (object.kind.as_str(), self.kind.as_str(), &suffix.split('-').collect::<Vec<_>>()[..]) {
            ("Deployment", "ReplicaSet", [id]) | ("DaemonSet" | "Job", "Pod", [id]) => is_generated(id),
            ("Deployment" | "CronJob", "Pod", [owner, id]) => is_generated(owner) && is_generated(id),
            ("StatefulSet", "Pod", [number]) | ("CronJob", "Job", [number]) => is_number(number),
            _ => false,
        }
    }
}

impl Inspector {
    /// The event that best explains an object: its latest warning, or else the latest.
    pub(crate) async fn telling_event(&self, object: &Value) -> Option<ClusterEvent> {
        let metadata = &object["metadata"];
        let query = format!("involvedObject.uid={}", text(&metadata["uid"]));
        let events = self
            .events(metadata["namespace"].as_str()?, &query, |event| !NOISE.contains(&event.reason.as_str()))
            .await
            .ok()?;
        // These only repeat the state of a container, while an earlier event has the cause.
        let is_echo = |event: &ClusterEvent| event.reason == "BackOff" || event.message.starts_with("Error: ");
        events.into_iter().rev().max_by_key(|event| (event.warning, !is_echo(event)))
    }

    /// Of these objects and their pods, newest first.
    pub async fn events_of(&self, objects: &[ObjectRef]) -> Result<Vec<ClusterEvent>, Error> {
        let namespaces: BTreeSet<_> = objects.iter().map(|object| &object.namespace).collect();
        let (mut events, mut refusal) = (Vec::new(), None);
        for namespace in namespaces {
            let wanted =
                |event: &ClusterEvent| objects.iter().any(|it| it.namespace == *namespace && event.concerns(it));
            match self.events(namespace, "", wanted).await {
                Ok(found) => events.extend(found),
                Err(error) => refusal = Some(error),
            }
        }
        events.sort_by(|a, b| b.time.cmp(&a.time));
        events.truncate(EVENTS_SHOWN);
        refusal.filter(|_| events.is_empty()).map_or(Ok(events), Err)
    }

    /// Newest first. `fields` is a field selector.
    async fn events(
        &self,
        namespace: &str,
        fields: &str,
        wanted: impl Fn(&ClusterEvent) -> bool,
    ) -> Result<Vec<ClusterEvent>, Error> {
        let keep = |event: Value| Some(ClusterEvent::of(&event)).filter(&wanted);
        let mut events =
            self.list(("v1", "Event"), Some(namespace), ListParams::default().fields(fields), keep).await?;
        // Times are whole seconds, and within one the server lists the oldest first.
        events.sort_by(|a, b| a.time.cmp(&b.time));
        events.reverse();
        Ok(events)
    }
}

#[test]
fn the_events_of_a_pod_belong_to_its_own_workload() {
    let concerns = |pod: &str| {
        let event = ClusterEvent::of(&serde_json::json!({"involvedObject": {"kind": "Pod", "name": pod}}));
        event.concerns(&ObjectRef::core("Deployment", "shop", "web"))
    };
    assert!(concerns("web-7c9d8b6f5-x2k4q"));
    assert!(!concerns("web-cache-7c9d8b6f5-x2k4q") && !concerns("web-cache-x2k4q") && !concerns("web"));
}
