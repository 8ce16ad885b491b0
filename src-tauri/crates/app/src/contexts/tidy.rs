//! Finds and removes the entries that cannot work or add nothing.

use std::collections::HashSet;

use fitout_kubeconfig::Section;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{App, Result, Scan};

/// An entry that cannot work or adds nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Clutter {
    pub kind: EntryKind,
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Context,
    Cluster,
    User,
}

impl From<Section> for EntryKind {
    fn from(section: Section) -> Self {
        match section {
            Section::Context => Self::Context,
            Section::Cluster => Self::Cluster,
            Section::User => Self::User,
        }
    }
}

impl From<EntryKind> for Section {
    fn from(kind: EntryKind) -> Self {
        match kind {
            EntryKind::Context => Self::Context,
            EntryKind::Cluster => Self::Cluster,
            EntryKind::User => Self::User,
        }
    }
}

impl App {
    pub fn clutter(&self, scan: &Scan) -> Result<Vec<Clutter>> {
        let mut found = Vec::new();
        for context in self.contexts(scan).contexts.into_iter().filter(|context| context.gone) {
            let reason = "Terraform destroyed its cluster".into();
            found.push(Clutter { kind: EntryKind::Context, name: context.name, reason });
        }
        let gone: HashSet<_> = found.iter().map(|context| context.name.clone()).collect();
        for entry in self.kubeconfig.read()?.clutter() {
            if entry.section != Section::Context || !gone.contains(&entry.name) {
                found.push(Clutter { kind: entry.section.into(), name: entry.name, reason: entry.reason });
            }
        }
        Ok(found)
    }

    pub fn tidy(&self, entries: &[Clutter]) -> Result<()> {
        let entries: Vec<_> = entries.iter().map(|entry| (entry.kind.into(), entry.name.clone())).collect();
        self.edit(|config| Ok((config.tidy(&entries)?, "Tidy up".into())))
    }
}
