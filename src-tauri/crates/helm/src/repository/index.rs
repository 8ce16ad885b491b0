//! Reads an `index.yaml`, which lists every version of every chart and can run to 50 MB.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Versions, parse, read};
use crate::Error;

/// The fields that [`Entry`] reads.
const WANTED: [&str; 5] = ["version:", "appVersion:", "description:", "deprecated:", "keywords:"];

/// Described as its latest version describes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListedChart {
    pub name: String,
    pub description: String,
    pub app_version: Option<String>,
    pub keywords: Vec<String>,
    pub deprecated: bool,
    pub versions: Versions,
}

#[derive(Deserialize)]
struct Index {
    entries: Option<BTreeMap<String, Option<Vec<Option<Entry>>>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    version: Option<String>,
    app_version: Option<String>,
    description: Option<String>,
    deprecated: Option<bool>,
    keywords: Option<Vec<Option<String>>>,
}

pub(super) fn read_index(path: &Path) -> Result<Vec<ListedChart>, Error> {
    let text = read(path)?;
    let quickly = match text.starts_with('{') {
        true => serde_json::from_str(&text).ok(),
        false => parse(&skim(&text)).ok(),
    };
    // An alias may lead into what was skimmed off, and an error should give the file's own line.
    let index = quickly.map_or_else(|| parse(&text), Ok).map_err(|cause| Error::Read { path: path.into(), cause })?;
    Ok(charts(index))
}

fn charts(index: Index) -> Vec<ListedChart> {
    let chart = |(name, entries): (String, Option<Vec<Option<Entry>>>)| {
        let entries: Vec<_> = entries?.into_iter().flatten().collect();
        let versions = Versions::among(entries.iter().filter_map(|entry| entry.version.clone()))?;
        let latest = entries.into_iter().find(|entry| entry.version.as_ref() == Some(&versions.latest))?;
        Some(ListedChart {
            name,
            description: latest.description.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "),
            app_version: latest.app_version,
            keywords: latest.keywords.into_iter().flatten().flatten().collect(),
            deprecated: latest.deprecated == Some(true),
            versions,
        })
    };
    index.entries.into_iter().flatten().filter_map(chart).collect()
}

/// Drops the fields that are not wanted, which are most of an index, before the YAML parser spends time on them. It
/// knows the layout that Helm writes, with a version's fields in column 4, and leaves any other as it is.
fn skim(text: &str) -> String {
    let mut kept = String::with_capacity(text.len() / 4);
    let (mut in_version, mut is_dropping) = (false, false);
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches(' ');
        let field = match line.len() - content.len() {
            _ if content.starts_with(['\r', '\n', '#']) => None,
            2 if content.starts_with("- ") => {
                in_version = is_field(&content[2..]);
                is_dropping = false;
                in_version.then(|| &content[2..])
            }
            0..4 => {
                (in_version, is_dropping) = (false, false);
                None
            }
            4 if in_version && !content.starts_with('-') => Some(content),
            _ => None,
        };
        if let Some(field) = field {
            is_dropping = is_field(field) && !WANTED.iter().any(|name| field.starts_with(name));
        }
        if !is_dropping {
            kept += line;
        } else if line.starts_with("  - ") {
            kept += "  -\n";
        }
    }
    kept
}

fn is_field(text: &str) -> bool {
    let after_name = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    after_name.len() < text.len() && after_name.starts_with(':')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const AS_HELM_WRITES: &str = "\
apiVersion: v1
entries:
  empty: null
  web:
  - annotations:
      changes: |
        - version: 7.0.0

        description: Not this
    apiVersion: v2
    dependencies:
    - name: common
      version: 8.0.0
    description: A web server,
      on two lines
    keywords:
    - http
    urls:
    - web-1.10.0.tgz
    version: v1.10.0
  - null
  - version: 2.0.0-rc.1
    created: today
  - {version: 1.9, urls: [a],
    description: Old}
  - digest: abc
    version: nightly
generated: today
";

    fn listed(text: &str) -> Vec<ListedChart> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_index(file.path()).unwrap()
    }

    #[test]
    fn an_index_is_sorted_and_its_invalid_entries_skipped() {
        let [web] = &listed(AS_HELM_WRITES)[..] else { panic!("there is one chart") };
        assert_eq!(json!(web.versions), json!({"all": ["2.0.0-rc.1", "v1.10.0", "1.9"], "latest": "v1.10.0"}));
        assert_eq!((web.description.as_str(), &web.keywords[..]), ("A web server, on two lines", &["http".into()][..]));
    }

    #[test]
    fn skimming_changes_no_answer() {
        assert!(!skim(AS_HELM_WRITES).contains("8.0.0"));
        let whole = charts(parse(AS_HELM_WRITES).unwrap());
        let wider: String = AS_HELM_WRITES.lines().map(|line| line.replacen("  ", "    ", 1) + "\n").collect();
        for text in [AS_HELM_WRITES.into(), AS_HELM_WRITES.replace('\n', "\r\n"), wider] {
            assert_eq!(charts(parse(&skim(&text)).unwrap()), whole);
        }
    }

    #[test]
    fn json_and_aliases_are_read() {
        let aliased = "entries:\n  web:\n  - name: &word web\n    description: *word\n    version: 1.0.0\n";
        assert_eq!(listed(aliased), listed(r#"{"entries": {"web": [{"version": "1.0.0", "description": "web"}]}}"#));
        assert_eq!(listed(aliased)[0].description, "web");
    }
}
