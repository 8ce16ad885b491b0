//! The health of workloads in a word, cheap enough for a list of thousands.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::workload::{given_up, readiness, suspects};
use super::{Health, pod};
use crate::Inspector;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Vitals {
    pub health: Health,
    /// Pods.
    pub ready: u32,
    pub wanted: u32,
    /// Why it fails, such as `CrashLoopBackOff`.
    pub reason: Option<String>,
}

impl Vitals {
    /// From a workload's own status.
    pub fn of(kind: &str, live: &Value) -> Self {
        let (ready, wanted) = readiness(kind, live);
        let vitals = Self { health: Health::Ready, ready, wanted, reason: None };
        match given_up(live) {
            _ if ready == wanted => vitals,
            Some(trouble) => vitals.failing(trouble.reason),
            None => Self { health: Health::Progressing, ..vitals },
        }
    }

    pub fn failing(self, reason: String) -> Self {
        Self { health: Health::Failing, reason: Some(reason), ..self }
    }

    /// Of both together.
    pub fn and(self, other: Self) -> Self {
        let (ready, wanted) = (self.ready + other.ready, self.wanted + other.wanted);
        Self { ready, wanted, ..std::cmp::min_by_key(self, other, |it| (it.health, it.reason.clone())) }
    }
}

impl std::fmt::Display for Vitals {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.reason {
            Some(reason) => formatter.write_str(reason),
            None => write!(formatter, "{}/{} ready", self.ready, self.wanted),
        }
    }
}

impl Inspector {
    /// Why a pod of this workload fails, if one does. It takes one request.
    pub async fn failure_reason(&self, kind: &str, live: &Value) -> Option<String> {
        let pods = self.pods_of(kind, live).await;
        let mut healths = suspects(&pods, false).map(|at| pod::judge(&pods[at], Timestamp::now()));
        Some(healths.find(|pod| pod.health == Health::Failing)?.trouble?.reason)
    }
}
