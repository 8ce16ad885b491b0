//! How two snapshots differ.

use std::collections::HashMap;

use serde::Serialize;

use super::{Found, Snapshot};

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
        match remaining.get_mut(&key(&found)).and_then(Vec::pop).map(|index| earlier[index]) {
            None => changes.push(Change { kind: ChangeKind::Added, is_recreated: false, found }),
            Some(old) if old.cluster == found.cluster && old.is_stale == found.is_stale => {}
            Some(old) => {
                let is_recreated = old.cluster.is_replaced_by(found.cluster);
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
