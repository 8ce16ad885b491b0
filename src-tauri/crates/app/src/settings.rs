//! `settings.json`: what the user chose.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::stored::{Stored, Versioned};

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

impl Versioned for Settings {
    const FILE: &str = "settings.json";
    const VERSION: u64 = 1;
}

pub type Store = Stored<Settings>;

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
