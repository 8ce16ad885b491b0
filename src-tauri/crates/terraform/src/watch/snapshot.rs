//! What a root holds at one moment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fitout_platform::terraform::module_data_folder;

use super::tracked::is_state_name;
use super::{Run, StateFile};
use crate::{Backend, Cause, Cluster, Error, merge};

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub root: PathBuf,
    /// By path, or by address where a backend holds it.
    pub files: BTreeMap<PathBuf, StateFile>,
    pub error: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found<'a> {
    pub state: &'a Path,
    pub workspace: Option<&'a str>,
    pub cluster: &'a Cluster,
    /// Its state cannot be read now, so this is how it was last seen.
    pub is_stale: bool,
    /// Its state is whole and no run holds it.
    pub is_settled: bool,
}

impl Found<'_> {
    /// The same for a cluster that is re-created, and different for another one that takes its address.
    pub fn id(&self) -> String {
        format!("{}#{}#{}", self.state.display(), self.cluster.address, self.cluster.name)
    }
}

/// A root module whose state cannot simply be read from its folder.
pub enum RemoteModule<'a> {
    Backend(&'a Backend),
    /// The serial numbers of the local files that OpenTofu has encrypted.
    Encrypted(Vec<Option<u64>>),
}

impl Snapshot {
    /// Each cluster once, though several states may refer to it.
    pub fn clusters(&self) -> Vec<Found<'_>> {
        let mut seen: Vec<_> = self.sightings().collect();
        seen.sort_by_key(|found| found.cluster.rank);
        let firsts = merge::first_sightings(&seen.iter().map(|found| found.cluster).collect::<Vec<_>>(), false);
        let mut clusters: Vec<_> =
            (0..seen.len()).filter(|&index| firsts[index] == index).map(|index| seen[index]).collect();
        clusters.sort_by_key(|found| (&found.cluster.name, found.state));
        clusters
    }

    pub fn sightings(&self) -> impl Iterator<Item = Found<'_>> {
        self.files.keys().flat_map(|state| self.sightings_in(state))
    }

    pub fn sightings_in(&self, state: &Path) -> impl Iterator<Item = Found<'_>> + use<'_> {
        self.files.get_key_value(state).into_iter().flat_map(|(state, file)| {
            let (is_stale, is_settled) = (self.is_stale(file), self.is_settled(state));
            let clusters = file.state().into_iter().flat_map(|state| &state.clusters);
            clusters.map(move |cluster| Found {
                state,
                workspace: file.workspace.as_deref(),
                cluster,
                is_stale,
                is_settled,
            })
        })
    }

    /// Whether a state is whole and at rest, so that a cluster which it lacks has been destroyed.
    pub fn is_settled(&self, state: &Path) -> bool {
        self.files.get(state).is_some_and(|file| file.state().is_some() && file.run().is_none() && !self.is_stale(file))
    }

    fn is_stale(&self, file: &StateFile) -> bool {
        file.is_stale || file.error.is_some() || self.error.as_ref().is_some_and(|error| error.cause == Cause::Missing)
    }

    pub fn state_count(&self) -> usize {
        self.files.keys().filter(|path| module_of_pointer(path).is_none()).count()
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.files.values().filter_map(StateFile::run)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.error.iter().chain(self.files.values().filter_map(|file| file.error.as_ref()))
    }

    /// By the module's folder.
    pub fn remote_modules(&self) -> BTreeMap<&Path, RemoteModule<'_>> {
        let mut modules = BTreeMap::new();
        for (path, file) in &self.files {
            let backend =
                file.state().and_then(|state| state.backend.as_ref()).filter(|backend| backend.kind != "local");
            if let Some((module, backend)) = module_of_pointer(path).zip(backend) {
                modules.insert(module, RemoteModule::Backend(backend));
            } else if let Some(Error { cause: Cause::Encrypted { serial }, .. }) = file.error
                && is_state_name(path)
                && let Some(module) = path.ancestors().nth(if file.workspace.is_some() { 3 } else { 1 })
                && let RemoteModule::Encrypted(serials) =
                    modules.entry(module).or_insert(RemoteModule::Encrypted(Vec::new()))
            {
                serials.push(serial);
            }
        }
        modules
    }
}

pub(super) fn module_of_pointer(path: &Path) -> Option<&Path> {
    let data = module_data_folder();
    path.parent().filter(|folder| folder.ends_with(data))?.ancestors().nth(data.iter().count())
}
