//! The outputs and attributes of a state, and which state a context was made from.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use fitout_terraform::{Cause, Cluster, Facts, Text};
use fitout_values::Scope;

use super::{Links, Scan};
use crate::{App, Problem, ProblemCode, Result, lock};

/// The state that was asked for last, since a picker asks at every keystroke.
pub(super) struct LastRead(Edition, Arc<Facts>);

#[derive(PartialEq)]
enum Edition {
    InMemory(Text),
    File(PathBuf, Option<(SystemTime, u64)>),
}

/// The cluster that a context leads to, with all else that its state holds.
pub struct ContextState {
    pub state: PathBuf,
    pub cluster: Cluster,
    pub facts: Arc<Facts>,
}

impl ContextState {
    pub fn scope(known: Option<&Self>) -> Scope<'_> {
        Scope::for_values(known.map(|known| &*known.facts), known.map(|known| &known.cluster))
    }
}

impl App {
    /// `state` is a file, or the name under which `scan` has a remote state, as in `Found::state`.
    pub fn facts(&self, scan: &Scan, state: &Path) -> Result<Arc<Facts>> {
        let file = scan.snapshots().find_map(|snapshot| snapshot.files.get(state));
        let edition = match file.and_then(|file| file.state()?.text.clone()) {
            Some(text) if file.is_some_and(|file| !file.is_stale && file.error.is_none()) => Edition::InMemory(text),
            None if file.is_none() || state.exists() => {
                let written = fs::metadata(state).and_then(|file| Ok((file.modified()?, file.len())));
                Edition::File(state.into(), written.ok())
            }
            _ => {
                let message = format!("{} cannot be read now, so its values may be out of date.", state.display());
                return Err(Problem::new(ProblemCode::State, message).hint("Its source says why."));
            }
        };
        if let Some(LastRead(_, facts)) = lock(&self.sources).facts.as_ref().filter(|last| last.0 == edition) {
            return Ok(facts.clone());
        }
        let read = match &edition {
            Edition::InMemory(text) => {
                Facts::parse(&text.0).map_err(|cause| fitout_terraform::Error { path: state.into(), cause })
            }
            Edition::File(..) => Facts::read(state),
        };
        let facts = match read {
            // A kubeconfig that Terraform wrote gives a cluster and nothing else.
            Err(error) if matches!(error.cause, Cause::Syntax(_)) && file.is_some_and(|file| file.error.is_none()) => {
                Arc::default()
            }
            read => Arc::new(read.map_err(|error| Problem::from(&error))?),
        };
        lock(&self.sources).facts = Some(LastRead(edition, facts.clone()));
        Ok(facts)
    }

    /// Nothing if Fitout did not make the context, or its state no longer has the cluster. It may block on a backend.
    pub fn state_of_context(&self, context: &str) -> Result<Option<ContextState>> {
        self.find_state(context, true)
    }

    /// As `state_of_context`, if that needs no backend to be asked.
    pub(crate) fn state_at_hand(&self, context: &str) -> Option<ContextState> {
        self.find_state(context, false).ok().flatten()
    }

    fn find_state(&self, context: &str, may_ask: bool) -> Result<Option<ContextState>> {
        let config = self.kubeconfig.read()?;
        let Some(origin) = config.context(context)?.origin() else { return Ok(None) };
        let (state, watched) = (PathBuf::from(origin.state), self.watched());
        let is_watched = watched.snapshots().any(|snapshot| snapshot.files.contains_key(&state));
        let scan = if is_watched { watched } else { self.scan_state(&state, may_ask)? };
        let links = Links::new(&config);
        let mut sightings = scan.snapshots().flat_map(|snapshot| snapshot.sightings_in(&state));
        let Some(found) = sightings.find(|found| links.to(*found).any(|link| link.context == context)) else {
            return Ok(None);
        };
        let cluster = found.cluster.clone();
        drop(sightings);
        Ok(Some(ContextState { facts: self.facts(&scan, &state)?, cluster, state }))
    }

    /// A remote state is reached only through a source that the user added, since a context cannot approve a backend.
    fn scan_state(&self, state: &Path, may_ask: bool) -> Result<Scan> {
        let is_clear = state.is_file()
            && !matches!(fitout_terraform::read(state), Err(error) if matches!(error.cause, Cause::Encrypted { .. }));
        match is_clear {
            true => self.scan(&[state.into()], false),
            false if !may_ask || self.settings.read()?.sources.is_empty() => Ok(Scan::default()),
            // A backend is read on a runtime of its own, which may not start inside another.
            false => std::thread::scope(|threads| threads.spawn(|| self.scan(&[], false)).join())
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        }
    }
}
