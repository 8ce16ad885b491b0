//! A Terraform run that holds the lock on a state.

use std::path::{Path, PathBuf};

use fitout_platform::files;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Run {
    /// Such as `apply` or `plan`.
    pub operation: String,
    pub who: String,
    /// RFC 3339.
    pub since: String,
}

impl Run {
    /// Terraform's note outlives a killed run, so the lock itself is checked too.
    pub(super) fn on(state: &Path) -> Option<Self> {
        let note = state.with_file_name(format!(".{}.lock.info", state.file_name()?.display()));
        let note = files::read_text(&note, 1).ok().filter(|_| files::is_locked(state))?;
        Self::from_note(&serde_json::from_str(&note).ok()?)
    }

    /// From the JSON that Terraform leaves with a lock.
    pub fn from_note(note: &Value) -> Option<Self> {
        let field = |name: &str| note[name].as_str().unwrap_or_default();
        let operation = note["Operation"].as_str()?.trim_start_matches("OperationType").to_lowercase();
        Some(Self { operation, who: field("Who").into(), since: field("Created").into() })
    }
}

/// The state that a lock note is about.
pub(super) fn state_of_note(note: &Path) -> Option<PathBuf> {
    Some(note.with_file_name(note.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(".lock.info")?))
}
