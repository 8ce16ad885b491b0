//! `settings.json`: what the user chose. A file that cannot be understood is reported and never overwritten.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::PathBuf;

use fitout_platform::files::{self, Replacement};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Problem, ProblemCode, Result};

const VERSION: u64 = 1;
const LIMIT_MB: u64 = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    version: u64,
    /// The watched folders and files.
    pub sources: Vec<PathBuf>,
    /// Whether to read the remote state of each root module, where the user has said.
    pub remotes: BTreeMap<PathBuf, bool>,
    /// The names of the contexts marked production.
    pub production: BTreeSet<String>,
    /// Opens the quick switcher from any application.
    pub shortcut: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join("settings.json")
    }

    pub fn read(&self) -> Result<Settings> {
        let unreadable = |cause: &dyn ToString| {
            self.problem("read", cause).hint("Correct the file, or move it away to start afresh.")
        };
        let json: Value = match files::read_text(&self.file(), LIMIT_MB) {
            Ok(text) => serde_json::from_str(&text).map_err(|cause| unreadable(&cause))?,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Settings::default()),
            Err(cause) => return Err(unreadable(&cause)),
        };
        if json["version"].as_u64() > Some(VERSION) {
            return Err(self.problem("read", &"a newer Fitout wrote it").hint("Upgrade Fitout."));
        }
        serde_json::from_value(json).map_err(|cause| unreadable(&cause))
    }

    pub fn update(&self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let unwritable = |cause: &dyn ToString| {
            self.problem("write", cause).hint("Check its permissions and the free space on its disk.")
        };
        let _turn = files::take_turn(&self.folder).map_err(|cause| unwritable(&cause))?;
        let before = self.read()?;
        let mut settings = before.clone();
        change(&mut settings);
        if settings == before {
            return Ok(());
        }
        let text = serde_json::to_string_pretty(&Settings { version: VERSION, ..settings })
            .map_err(|cause| unwritable(&cause))?;
        Replacement::prepare(&self.file(), &(text + "\n"))
            .and_then(Replacement::commit)
            .map_err(|cause| unwritable(&cause))
    }

    fn problem(&self, verb: &str, cause: &dyn ToString) -> Problem {
        Problem::new(ProblemCode::Settings, format!("Cannot {verb} {}: {}.", self.file().display(), cause.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn store_with(text: &str) -> (Store, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("settings.json"), text).unwrap();
        (Store::new(folder.path().into()), folder)
    }

    #[test]
    fn version_1_opens_whole_and_unknown_fields_survive_a_write() {
        let (store, _folder) =
            store_with(r#"{"version": 1, "sources": ["/infra"], "production": ["prod"], "later": [1]}"#);
        store.update(|settings| settings.sources.push("/more".into())).unwrap();
        let settings = store.read().unwrap();
        assert_eq!(settings.sources, ["/infra", "/more"].map(PathBuf::from));
        assert!(settings.production.contains("prod") && settings.unknown.contains_key("later"));
    }

    #[test]
    fn a_broken_or_newer_file_is_never_overwritten() {
        for (text, cause) in
            [("{\"version\": 1,\n oops", "line 2"), (r#"{"version": 2, "sources": {}}"#, "newer Fitout")]
        {
            let (store, _folder) = store_with(text);
            assert!(
                store.update(|settings| settings.sources.push("/more".into())).unwrap_err().message.contains(cause)
            );
            assert_eq!(fs::read_to_string(store.file()).unwrap(), text);
        }
    }
}
