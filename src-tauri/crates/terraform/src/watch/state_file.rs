//! One state over time.

use std::sync::Arc;

use super::Run;
use crate::{Cluster, Error, State, merge};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateFile {
    /// The last whole read, if there has been one.
    latest: Option<Arc<State>>,
    /// `latest`, plus what a run in progress has removed.
    shown: Option<Arc<State>>,
    run: Option<Run>,
    pub error: Option<Error>,
    /// Its backend cannot be asked now.
    pub is_stale: bool,
    pub workspace: Option<String>,
}

impl StateFile {
    pub fn state(&self) -> Option<&State> {
        self.shown.as_deref()
    }

    pub fn run(&self) -> Option<&Run> {
        self.run.as_ref()
    }

    pub fn has_clusters(&self) -> bool {
        self.state().is_some_and(|state| !state.clusters.is_empty())
    }

    /// Terraform replaces a cluster by deleting and then creating it, and saves in between. So a cluster that
    /// disappears under a lock stays until the run ends, while a new one shows at once.
    pub fn update(&mut self, read: Option<State>, run: Option<Run>) {
        if let Some(state) = read {
            (self.latest, self.error, self.is_stale) = (Some(Arc::new(state)), None, false);
        }
        self.run = run;
        self.shown = match (&self.latest, self.shown.take().filter(|_| self.run.is_some())) {
            (Some(latest), Some(before)) => {
                let is_still_there = |old: &Cluster| {
                    latest.clusters.iter().any(|new| new.likeness() == old.likeness() && new.rank <= old.rank)
                };
                let removed = before.clusters.iter().filter(|cluster| !is_still_there(cluster));
                let clusters = merge::distinct(latest.clusters.iter().chain(removed).cloned().collect());
                Some(Arc::new(State { clusters, backend: None, serial: latest.serial, text: latest.text.clone() }))
            }
            (latest, _) => latest.clone(),
        };
    }
}
