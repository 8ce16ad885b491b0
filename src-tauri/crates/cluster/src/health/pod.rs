//! Why a pod is not ready.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::LogParams;
use serde_json::Value;

use super::status::{condition, terminating};
use super::{Health, ObjectHealth, Trouble};
use crate::inspector::{items, text};
use crate::{Depth, Inspector, Live, ObjectRef};

/// Probes fail while a program starts, so they count only after this long.
const STARTING: SignedDuration = SignedDuration::from_secs(60);
/// With no probe, a container that keeps crashing is ready for a moment each time.
const STEADY: SignedDuration = SignedDuration::from_secs(10);
const LOG_LINES: i64 = 8;
const LOG_BYTES: i64 = 16 << 10;
const CRASHED: [&str; 3] = ["CrashLoopBackOff", "OOMKilled", "Error"];

pub fn judge(pod: &Value, now: Timestamp) -> ObjectHealth {
    let status = &pod["status"];
    let failing = |trouble: Trouble| {
        let pod = Some(text(&pod["metadata"]["name"]).into());
        ObjectHealth::troubled(Health::Failing, Trouble { pod, ..trouble })
    };
    let health = if let Some(terminating) = terminating(pod) {
        terminating
    } else if status["phase"] == "Succeeded" {
        ObjectHealth::new(Health::Ready, "Completed")
    } else if let Some(reason) = status["reason"].as_str().filter(|_| status["phase"] == "Failed") {
        failing(Trouble::new(reason, text(&status["message"])))
    } else if let Some(trouble) = containers(pod).find_map(|container| container_trouble(container, now)) {
        failing(trouble)
    } else if let Some(trouble) = condition(pod, "PodScheduled", "False") {
        failing(trouble)
    } else if condition(pod, "Ready", "True").is_none() {
        ObjectHealth::new(Health::Progressing, if status["phase"] == "Running" { "Not ready" } else { "Starting" })
    } else if pod["spec"]["restartPolicy"] == "Always" {
        ObjectHealth::new(Health::Ready, "Running")
    } else {
        // It is meant to end.
        ObjectHealth::new(Health::Progressing, "Running")
    };
    health.named("Pod", pod)
}

pub(crate) fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    ["initContainerStatuses", "containerStatuses"].into_iter().flat_map(|list| items(&pod["status"][list]))
}

fn container_trouble(container: &Value, now: Timestamp) -> Option<Trouble> {
    let (name, state) = (text(&container["name"]), &container["state"]);
    let (waiting, restarts) = (text(&state["waiting"]["reason"]), container["restartCount"].as_u64().unwrap_or(0));
    let failed = |exit: &Value| exit["exitCode"].as_i64().is_some_and(|code| code != 0);
    let last = &container["lastState"]["terminated"];
    let is_unsteady = restarts > 1 && age(&state["running"]["startedAt"], now).is_some_and(|age| age < STEADY);
    let exit = match waiting {
        "CrashLoopBackOff" => last,
        "" if failed(&state["terminated"]) => &state["terminated"],
        "" if is_unsteady && failed(last) => last,
        "" | "ContainerCreating" | "PodInitializing" => return None,
        _ => {
            let message = match waiting {
                "ErrImagePull" | "ImagePullBackOff" => format!("Cannot pull the image {}", text(&container["image"])),
                _ => text(&state["waiting"]["message"]).into(),
            };
            return Some(Trouble { container: Some(name.into()), ..Trouble::new(waiting, message) });
        }
    };
    let (reason, what) = match text(&exit["reason"]) {
        "OOMKilled" => ("OOMKilled", "ran out of memory".into()),
        "StartError" => ("StartError", format!("cannot start: {}", text(&exit["message"]))),
        _ => (if restarts > 0 { CRASHED[0] } else { "Error" }, format!("exited with code {}", exit["exitCode"])),
    };
    let again = match restarts {
        0 => String::new(),
        1 => ", and has restarted once".into(),
        times => format!(", and has restarted {times} times"),
    };
    Some(Trouble { container: Some(name.into()), ..Trouble::new(reason, format!("Container {name} {what}{again}")) })
}

fn age(time: &Value, now: Timestamp) -> Option<SignedDuration> {
    Some(now.duration_since(text(time).parse().ok()?))
}

impl Inspector {
    /// Adds what only the pod's events, log and claims can tell.
    pub(super) async fn explain_pod(&self, mut health: ObjectHealth, pod: &Value) -> ObjectHealth {
        if health.health == Health::Ready || health.summary == "Terminating" {
            return health;
        }
        let warning = self.telling_event(pod).await.filter(|event| event.warning);
        match &mut health.trouble {
            Some(trouble) => {
                let is_news = |event: &String| !trouble.message.contains(event.trim_end_matches('.'));
                let warning = warning.filter(|event| event.reason != "BackOff" && event.reason != "FailedScheduling");
                trouble.event = warning.map(|event| event.message).filter(is_news);
                if CRASHED.contains(&trouble.reason.as_str()) {
                    trouble.log = self.last_words(pod, trouble.container.as_deref().unwrap_or_default()).await;
                } else if trouble.reason == "Unschedulable" {
                    trouble.event = self.unbound_claim(pod).await;
                }
            }
            None => {
                // That it has a node by now makes the scheduler's complaints old news.
                let Some(event) = warning.filter(|event| event.reason != "FailedScheduling") else { return health };
                let age = age(&pod["metadata"]["creationTimestamp"], Timestamp::now());
                if age.is_some_and(|age| age > STARTING) || event.reason != "Unhealthy" && event.count > 2 {
                    (health.health, health.summary) = (Health::Failing, event.reason.clone());
                }
                let trouble = Trouble::new(&event.reason, event.message);
                health.trouble = Some(Trouble { pod: Some(health.name.clone()), ..trouble });
            }
        }
        health
    }

    /// The end of the log of the run that crashed.
    async fn last_words(&self, pod: &Value, container: &str) -> Vec<String> {
        let metadata = &pod["metadata"];
        let api = Api::<Pod>::namespaced(self.session.client(), text(&metadata["namespace"]));
        let has_restarted = containers(pod).any(|it| it["name"] == container && it["state"]["running"].is_object());
        let query = LogParams {
            container: Some(container.into()),
            previous: has_restarted,
            tail_lines: Some(LOG_LINES),
            limit_bytes: Some(LOG_BYTES),
            ..LogParams::default()
        };
        let log = self.read_log(&api, text(&metadata["name"]), &query).await.unwrap_or_default();
        log.lines().filter(|line| !line.trim().is_empty()).map(Into::into).collect()
    }

    async fn unbound_claim(&self, pod: &Value) -> Option<String> {
        for volume in items(&pod["spec"]["volumes"]) {
            let Some(name) = volume["persistentVolumeClaim"]["claimName"].as_str() else { continue };
            let claim = ObjectRef::core("PersistentVolumeClaim", text(&pod["metadata"]["namespace"]), name);
            if let Ok(Live::Found(claim)) = self.read(&claim, Depth::Whole).await
                && claim["status"]["phase"] == "Pending"
                && let Some(event) = self.telling_event(&claim).await.filter(|it| it.reason != "WaitForFirstConsumer")
            {
                return Some(format!("The claim {name} is pending: {}", event.message));
            }
        }
        None
    }
}
