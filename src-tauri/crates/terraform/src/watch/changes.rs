//! How two snapshots differ.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Found, Snapshot};
use crate::merge;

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
    let key = |found: &Found<'a>| (found.state, found.cluster.likeness());
    let mut earlier: Vec<_> = before.clusters().into_iter().map(Some).collect();
    let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, found) in earlier.iter().flatten().enumerate() {
        by_key.entry(key(found)).or_default().insert(0, index);
    }
    let paired = after
        .clusters()
        .into_iter()
        .map(|found| (by_key.get_mut(&key(&found)).and_then(Vec::pop).and_then(|index| earlier[index].take()), found));
    let paired: Vec<_> = paired.collect();

    let mut gone: Vec<_> = earlier.into_iter().flatten().collect();
    let known: HashSet<_> = before.sightings().map(|found| key(&found)).collect();
    let mut changes = Vec::new();
    for (old, found) in paired {
        // A cluster first seen in a copy is the same one when its resource appears.
        let is_copy_of_it = |old: &Found| {
            old.cluster.rank > found.cluster.rank
                && merge::first_sightings(&[found.cluster, old.cluster], false) == [0, 0]
        };
        match old.or_else(|| gone.iter().position(is_copy_of_it).map(|index| gone.remove(index))) {
            // A copy that a destroyed cluster leaves behind is no news.
            None if known.contains(&key(&found)) => {}
            None => changes.push(Change { kind: ChangeKind::Added, is_recreated: false, found }),
            Some(old) if old.cluster == found.cluster && old.is_stale == found.is_stale => {}
            Some(old) => changes.push(Change {
                kind: ChangeKind::Changed,
                is_recreated: old.cluster.is_replaced_by(found.cluster),
                found,
            }),
        }
    }
    changes.extend(gone.into_iter().map(|found| Change { kind: ChangeKind::Removed, is_recreated: false, found }));
    changes
}
