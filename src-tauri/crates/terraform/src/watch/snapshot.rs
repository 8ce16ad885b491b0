//! What a root holds at one moment, and how two moments differ.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Run;
use super::state_file::StateFile;
use crate::{Backend, Cluster, Error, merge};

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub root: PathBuf,
    pub(super) files: BTreeMap<PathBuf, StateFile>,
    pub(super) error: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found<'a> {
    pub state: &'a Path,
    pub cluster: &'a Cluster,
}

impl Found<'_> {
    /// The same for a cluster that is re-created, and different for another one that takes its address.
    pub fn id(&self) -> String {
        format!("{}#{}#{}", self.state.display(), self.cluster.address, self.cluster.name)
    }

    pub fn workspace(&self) -> Option<&str> {
        let folder = self.state.parent()?;
        folder.parent()?.ends_with("terraform.tfstate.d").then(|| folder.file_name()?.to_str())?
    }
}

impl Snapshot {
    /// Each cluster once, though several states may refer to it.
    pub fn clusters(&self) -> Vec<Found<'_>> {
        let mut seen: Vec<_> = self.sightings().collect();
        seen.sort_by_key(|found| found.cluster.rank);
        let firsts = merge::first_sightings(&seen.iter().map(|found| found.cluster).collect::<Vec<_>>(), false);
        let mut clusters: Vec<_> = seen
            .iter()
            .zip(firsts)
            .enumerate()
            .filter(|(index, (_, first))| index == first)
            .map(|(_, (found, _))| *found)
            .collect();
        clusters.sort_by_key(|found| (&found.cluster.name, found.state));
        clusters
    }

    pub fn sightings(&self) -> impl Iterator<Item = Found<'_>> {
        self.files.iter().flat_map(|(state, file)| {
            file.good.iter().flat_map(|good| &good.clusters).map(move |cluster| Found { state, cluster })
        })
    }

    /// The clusters in a state that is whole and at rest. One that is not among them has been destroyed.
    pub fn settled_clusters(&self, state: &Path) -> Option<&[Cluster]> {
        let file = self.files.get(state).filter(|file| file.error.is_none() && file.run.is_none())?;
        Some(&file.good.as_ref()?.clusters)
    }

    pub fn has_state(&self, state: &Path) -> bool {
        self.files.contains_key(state)
    }

    pub fn state_count(&self) -> usize {
        self.files.keys().filter(|path| !path.parent().is_some_and(|folder| folder.ends_with(".terraform"))).count()
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.files.values().filter_map(|file| file.run.as_ref())
    }

    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.error.iter().chain(self.files.values().filter_map(|file| file.error.as_ref()))
    }

    /// The root modules whose state is kept elsewhere.
    pub fn remote_modules(&self) -> impl Iterator<Item = (&Path, &Backend)> {
        let backends = self
            .files
            .iter()
            .filter_map(|(pointer, file)| Some((pointer.parent()?.parent()?, file.good.as_ref()?.backend.as_ref()?)));
        backends.filter(|(_, backend)| backend.kind != "local")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, PartialEq)]
pub struct Change<'a> {
    pub kind: ChangeKind,
    /// It changed, and has a new endpoint or CA.
    pub is_recreated: bool,
    pub found: Found<'a>,
}

pub fn changes<'a>(before: &'a Snapshot, after: &'a Snapshot) -> Vec<Change<'a>> {
    // Terraform's `moved` changes an address, so within a state the name and the place tell a cluster.
    let key = |found: &Found<'a>| {
        (found.state, &found.cluster.name, found.cluster.provider, &found.cluster.location, &found.cluster.cloud_id)
    };
    let earlier = before.clusters();
    let mut remaining: HashMap<_, Vec<usize>> = HashMap::new();
    earlier.iter().enumerate().rev().for_each(|(index, found)| remaining.entry(key(found)).or_default().push(index));

    let mut changes = Vec::new();
    for found in after.clusters() {
        match remaining.get_mut(&key(&found)).and_then(Vec::pop).map(|index| earlier[index].cluster) {
            None => changes.push(Change { kind: ChangeKind::Added, is_recreated: false, found }),
            Some(old) if old == found.cluster => {}
            Some(old) => {
                let is_recreated = old.missing().is_empty() && old.endpoint != found.cluster.endpoint;
                changes.push(Change { kind: ChangeKind::Changed, is_recreated, found });
            }
        }
    }
    let mut gone: Vec<_> = remaining.into_values().flatten().collect();
    gone.sort_unstable();
    changes.extend(gone.into_iter().map(|index| Change {
        kind: ChangeKind::Removed,
        is_recreated: false,
        found: earlier[index],
    }));
    changes
}
