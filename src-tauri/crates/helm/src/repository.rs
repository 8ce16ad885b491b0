//! The user's Helm repositories. Helm downloads an index, with its own logins and proxies, and Fitout reads it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fitout_platform::{files, folders};
use semver::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_saphyr::{DuplicateKeyPolicy, budget, options};
use ts_rs::TS;
use url::Url;

use crate::{Error, Helm};

const LIMIT_MB: u64 = 256;
const FRESH_FOR: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Repository {
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ListedChart {
    pub name: String,
    pub description: String,
    pub deprecated: bool,
    /// Newest first.
    pub versions: Vec<String>,
    /// The newest that is no prerelease.
    pub latest: String,
}

pub fn repositories() -> Result<Vec<Repository>, Error> {
    #[derive(Deserialize)]
    struct Config {
        repositories: Option<Vec<Repository>>,
    }
    let path = folders::helm_repository_config();
    let config: Option<Config> = if path.exists() { read(&path)? } else { None };
    let listed = config.and_then(|config| config.repositories).unwrap_or_default();
    Ok(listed.into_iter().map(|Repository { name, url }| Repository { name, url: without_password(url) }).collect())
}

pub(crate) fn find(name_or_url: &str) -> Result<Option<Repository>, Error> {
    let is_it = |known: &Repository| {
        known.name == name_or_url || known.url.trim_end_matches('/') == name_or_url.trim_end_matches('/')
    };
    Ok(repositories()?.into_iter().find(is_it))
}

fn without_password(address: String) -> String {
    let url = Url::parse(&address).ok().filter(|url| url.password().is_some());
    url.and_then(|mut url| url.set_password(None).ok().map(|()| url.into())).unwrap_or(address)
}

pub(crate) fn refuse_password(address: &str) -> Result<(), Error> {
    if without_password(address.into()) == address { Ok(()) } else { Err(Error::PasswordInUrl) }
}

impl Helm {
    pub async fn charts_in(&self, name_or_url: &str) -> Result<Vec<ListedChart>, Error> {
        refuse_password(name_or_url)?;
        let scratch = files::scratch_folder()
            .map_err(|cause| Error::Read { path: std::env::temp_dir(), cause: cause.to_string() })?;
        let index = match find(name_or_url)? {
            Some(known) => self.ensure_index(&known).await?,
            None => {
                // A repository that is only being looked at stays out of the user's list.
                let config = format!("--repository-config={}", scratch.path().join("repositories.yaml").display());
                let cache = format!("--repository-cache={}", scratch.path().display());
                self.run(&["repo", "add", &config, &cache, "--", "typed", name_or_url]).await?;
                scratch.path().join("typed-index.yaml")
            }
        };
        tokio::task::spawn_blocking(move || read_index(&index))
            .await
            .unwrap_or_else(|failed| std::panic::resume_unwind(failed.into_panic()))
    }

    /// Offline, the index that Helm last cached serves.
    pub(crate) async fn ensure_index(&self, repository: &Repository) -> Result<PathBuf, Error> {
        let index = folders::helm_repository_cache().join(format!("{}-index.yaml", repository.name));
        let age = index.metadata().and_then(|index| index.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age > FRESH_FOR) {
            let updated = self.run(&["repo", "update", "--", &repository.name]).await;
            if age.is_none() {
                updated?;
            }
        }
        Ok(index)
    }
}

pub(crate) fn read_index(path: &Path) -> Result<Vec<ListedChart>, Error> {
    #[derive(Deserialize)]
    struct Index {
        entries: Option<BTreeMap<String, Option<Vec<Option<Entry>>>>>,
    }
    #[derive(Deserialize)]
    struct Entry {
        version: Option<String>,
        description: Option<String>,
        deprecated: Option<bool>,
    }
    let chart = |(name, entries): (String, Option<Vec<Option<Entry>>>)| {
        let versioned = |entry: Entry| Some((version(entry.version.as_ref()?)?, entry));
        let mut entries: Vec<_> = entries?.into_iter().flatten().filter_map(versioned).collect();
        entries.sort_by_cached_key(|(version, _)| Reverse(version.clone()));
        let (_, latest) = entries.iter().find(|(version, _)| version.pre.is_empty()).or(entries.first())?;
        Some(ListedChart {
            name,
            description: latest.description.clone().unwrap_or_default(),
            deprecated: latest.deprecated == Some(true),
            latest: latest.version.clone()?,
            versions: entries.iter().filter_map(|(_, entry)| entry.version.clone()).collect(),
        })
    };
    Ok(read::<Index>(path)?.entries.into_iter().flatten().filter_map(chart).collect())
}

/// Helm also takes `v1.2.3` and `1.2`.
fn version(text: &str) -> Option<Version> {
    let text = text.trim_start_matches('v');
    ["", ".0", ".0.0"].iter().find_map(|padding| Version::parse(&format!("{text}{padding}")).ok())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let fail = |cause: String| Error::Read { path: path.into(), cause };
    let text = files::read_text(path, LIMIT_MB).map_err(|cause| fail(cause.to_string()))?;
    let options = options! {
        budget: budget! { max_events: text.len() + 16, max_nodes: text.len() + 16, max_total_scalar_bytes: 2 * text.len() },
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        emit_comments: false,
        // The list of repositories holds passwords.
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(&text, options).map_err(|error| fail(error.to_string()))
}
