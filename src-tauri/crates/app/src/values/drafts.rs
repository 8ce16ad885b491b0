//! `drafts.json`: the wizard's unfinished installs, without their secrets, for after a restart.

use fitout_helm::ChartRef;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::stored::Versioned;
use crate::{App, Result};

const MOST_KEPT: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SavedDraft {
    pub id: String,
    pub context: String,
    pub namespace: String,
    pub name: String,
    pub source: ChartRef,
    pub values: String,
    /// The revision that it was written against, or 0 for none; null if that was not yet known.
    pub base: Option<u32>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Drafts {
    /// The latest last.
    drafts: Vec<SavedDraft>,
}

impl Versioned for Drafts {
    const FILE: &str = "drafts.json";
    const VERSION: u64 = 1;
}

impl App {
    pub fn saved_drafts(&self) -> Result<Vec<SavedDraft>> {
        Ok(self.settings.beside::<Drafts>().read()?.drafts)
    }

    /// Values that are not valid YAML leave the draft as it was last saved.
    pub fn save_draft(&self, draft: SavedDraft) -> Result<()> {
        let Some(values) = fitout_values::without_secrets(&draft.values) else { return Ok(()) };
        self.settings.beside().update(|Drafts { drafts }| {
            drafts.retain(|saved| saved.id != draft.id);
            drafts.push(SavedDraft { values, ..draft });
            drafts.drain(..drafts.len().saturating_sub(MOST_KEPT));
        })
    }

    pub fn discard_draft(&self, id: &str) -> Result<()> {
        self.settings.beside().update(|Drafts { drafts }| drafts.retain(|saved| saved.id != id))
    }
}
