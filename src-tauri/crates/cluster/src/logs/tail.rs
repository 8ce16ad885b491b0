//! The lines that have been collected, and which of them are of a run that has ended.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use fitout_platform::lock;
use serde::Serialize;
use ts_rs::TS;

use super::runs::{Container, Source, Stage};
use crate::Error;

const LINES_KEPT: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct PodLine {
    /// RFC 3339 with nine decimals, so that it sorts as text.
    pub time: String,
    pub pod: String,
    pub container: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LogSource {
    pub pod: String,
    pub container: String,
    /// Its lines up to and including this time are of previous runs, whichever page they came in.
    pub previous_until: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LogPage {
    /// Those that came since the cursor that was given, oldest first.
    pub lines: Vec<PodLine>,
    pub cursor: u32,
    /// Null until the pods have been looked for.
    pub sources: Option<Vec<LogSource>>,
    /// Containers beyond the number that is followed at once.
    pub left_out: u32,
}

#[derive(Default)]
pub struct Tail(Mutex<Collected>);

#[derive(Default)]
struct Collected {
    /// With the order of their arrival. A line that a resumed stream repeats is thus kept once.
    lines: BTreeMap<PodLine, u32>,
    arrived: u32,
    sources: Option<BTreeMap<Source, Times>>,
    left_out: u32,
    error: Option<Error>,
}

/// All by the node's clock.
#[derive(Default)]
struct Times {
    last_line: Option<String>,
    previous_until: Option<String>,
    /// It is between two runs, or its pod is gone.
    has_no_run: bool,
}

impl Tail {
    /// Fails while there is nothing to show but a reason.
    pub fn since(&self, cursor: u32) -> Result<LogPage, Error> {
        let Collected { lines, arrived, sources, left_out, error } = &*lock(&self.0);
        if let Some(error) = error.as_ref().filter(|_| lines.is_empty()) {
            return Err(error.clone());
        }
        let lines = lines.iter().filter(|(_, arrival)| **arrival > cursor).map(|(line, _)| line.clone()).collect();
        let shown = |(Source { pod, container }, times): (&Source, &Times)| LogSource {
            pod: pod.clone(),
            container: container.clone(),
            previous_until: if times.has_no_run { &times.last_line } else { &times.previous_until }.clone(),
        };
        let sources = sources.as_ref().map(|sources| sources.iter().map(shown).collect());
        Ok(LogPage { lines, cursor: *arrived, sources, left_out: *left_out })
    }

    /// Takes note of the containers that there are now. One that is gone stays for as long as a line of its does.
    pub(super) fn see(&self, containers: &[Container], left_out: u32) {
        let collected = &mut *lock(&self.0);
        let quoted: HashSet<_> = collected.lines.keys().map(|line| (&line.pod, &line.container)).collect();
        let sources = collected.sources.get_or_insert_default();
        sources.retain(|source, _| quoted.contains(&(&source.pod, &source.container)));
        sources.values_mut().for_each(|times| times.has_no_run = true);
        for Container { source, is_between_runs, not_before, .. } in containers {
            let times = sources.entry(source.clone()).or_default();
            times.has_no_run = *is_between_runs;
            times.previous_until = times.previous_until.take().max(not_before.clone());
        }
        collected.left_out = left_out;
        collected.error.take_if(|_| containers.is_empty());
    }

    pub(super) fn set_error(&self, error: Option<Error>) {
        lock(&self.0).error = error;
    }

    pub(super) fn add(&self, source: &Source, stage: Stage, time: String, text: String) {
        let Collected { lines, arrived, sources, .. } = &mut *lock(&self.0);
        let times = sources.get_or_insert_default().entry(source.clone()).or_default();
        times.last_line = times.last_line.take().max(Some(time.clone()));
        // A first restart is immediate, often within the second, so only the previous log tells where it ends.
        if stage == Stage::Previous {
            times.previous_until = times.previous_until.take().max(Some(time.clone()));
        }
        let Source { pod, container } = source.clone();
        *arrived += 1;
        lines.entry(PodLine { time, pod, container, text }).or_insert(*arrived);
        if lines.len() > LINES_KEPT {
            lines.pop_first();
        }
    }
}
