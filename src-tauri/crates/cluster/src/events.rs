//! What the cluster has said about objects.

use kube::api::ListParams;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::inspector::text;
use crate::{Error, Inspector};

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
}

impl Inspector {
    /// The event that best explains an object: its latest warning, or else the latest.
    pub(crate) async fn telling_event(&self, object: &Value) -> Option<ClusterEvent> {
        let metadata = &object["metadata"];
        let query = format!("involvedObject.uid={}", text(&metadata["uid"]));
        let events = self.events(metadata["namespace"].as_str()?, &query, |_| true).await.ok()?;
        // These only repeat the state of a container, while an earlier event has the cause.
        let is_echo = |event: &ClusterEvent| event.reason == "BackOff" || event.message.starts_with("Error: ");
        events.into_iter().rev().max_by_key(|event| (event.warning, !is_echo(event)))
    }

    /// Newest first. `fields` is a field selector.
    pub async fn events(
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
