//! Stacks: plan, apply, teardown, export, and the offer when a cluster appears.
//!
//! A run is planned first, and only a plan can be started. Both belong to the app, so they outlive the window.

mod apply;
mod capture;
mod dropped;
mod helm_folder;
mod job;
mod leftovers;
mod manifest;
mod offer;
mod overview;
mod plan;
mod ready;
mod release;
mod run;
mod secrets;
mod site;
mod teardown;
mod turn;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub use capture::{Candidate, Captured, Pick};
pub use dropped::Dropped;
pub use fitout_stack::{Format, SCHEMA};
pub use job::Intent;
pub use leftovers::{Leftover, LeftoverKind};
pub use overview::StackOverview;
pub use run::{Action, Phase, StackRun, StepRun, StepState};
pub use site::StackTarget;

use crate::{App, Problem, ProblemCode, Result, lock};

#[derive(Default)]
pub(crate) struct Stacks {
    last_id: u32,
    jobs: BTreeMap<u32, job::Job>,
    /// The ids of new clusters whose state Terraform still holds.
    appearing: BTreeSet<String>,
    /// The names of new clusters that have a stack and have not been given it, by their id.
    offers: BTreeMap<String, String>,
    /// The stack files whose changes are reported.
    followed: BTreeSet<PathBuf>,
}

/// Reading state may wait for a backend, which has a runtime of its own.
async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|cause| Problem::new(ProblemCode::Internal, cause))?
}

impl App {
    /// Whether there is no run and no offer that a restart would lose.
    pub(crate) fn stacks_are_at_rest(&self) -> bool {
        let is_quiet = self.stack_runs().iter().all(|run| run.phase == Phase::Succeeded);
        let stacks = lock(&self.stacks);
        is_quiet && stacks.offers.is_empty() && stacks.appearing.is_empty()
    }
}

fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}
