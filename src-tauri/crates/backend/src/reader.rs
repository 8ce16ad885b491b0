//! Reads one remote again and again, fetching only what changed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fitout_platform::files;
use fitout_terraform::{LIMIT_MB, Run, State, StateFile, Text};
use futures::{StreamExt, stream};
use jiff::Timestamp;
use object_store::{ObjectStore, ObjectStoreExt};

use crate::buckets::{Cloud, Connection, Workspace};
use crate::memory::Memory;
use crate::pull::Puller;
use crate::remote::Remote;
use crate::{Cause, Error};

const CONCURRENT_READS: usize = 4;

type Parsed = Result<State, fitout_terraform::Cause>;

/// A remote as last read.
#[derive(Clone, Default, PartialEq)]
pub struct Report {
    pub files: BTreeMap<PathBuf, StateFile>,
    pub error: Option<Error>,
    /// When its backend last answered. Known only while that is not now.
    pub last_read: Option<Timestamp>,
}

/// One workspace in one poll.
struct Seen {
    name: String,
    /// Its ETag or generation.
    version: Option<String>,
    /// Absent where the version is the one already read.
    state: Option<Parsed>,
    run: Option<Run>,
}

pub struct Reader {
    remote: Remote,
    connection: Option<Connection>,
    versions: HashMap<String, String>,
    report: Report,
    last_read: Option<Timestamp>,
    memory: Memory,
}

impl Reader {
    /// Starts from what was remembered in `memory_folder`.
    pub fn new(remote: Remote, memory_folder: &Path) -> Self {
        let memory = Memory::new(memory_folder, &remote);
        let (files, last_read) = memory.recall();
        Self {
            report: Report { files, ..Report::default() },
            remote,
            connection: None,
            versions: HashMap::new(),
            last_read,
            memory,
        }
    }

    pub async fn poll(&mut self) -> &Report {
        match self.look().await {
            Ok(seen) => self.take_in(seen),
            Err(cause) => {
                self.connection = None;
                self.report.files.values_mut().for_each(|file| file.is_stale = true);
                self.report.error = Some(Error { location: self.remote.location(), cause });
                self.report.last_read = self.last_read;
            }
        }
        &self.report
    }

    fn take_in(&mut self, seen: Vec<Seen>) {
        let mut before = std::mem::take(&mut self.report).files;
        self.versions.clear();
        for Seen { name, mut version, state, run } in seen {
            let path = self.remote.state_name(&name);
            let mut file = before.remove(&path).unwrap_or_default();
            match state.transpose() {
                Ok(state) => file.update(state, run),
                Err(fitout_terraform::Cause::Empty) if run.is_some() || !file.has_clusters() => file.update(None, run),
                Err(cause) => {
                    // A refused download is tried again, though the object has not changed.
                    version.take_if(|_| matches!(cause, fitout_terraform::Cause::Io(_)));
                    file.error = Some(fitout_terraform::Error { path: path.clone(), cause });
                }
            }
            file.is_stale = false;
            file.workspace = Some(name.clone()).filter(|name| name != "default");
            self.versions.extend(version.map(|version| (name, version)));
            self.report.files.insert(path, file);
        }
        self.last_read = Some(Timestamp::now());
        self.memory.keep(&self.report.files);
    }

    async fn look(&mut self) -> Result<Vec<Seen>, Cause> {
        self.remote.settings().check_hosts()?;
        let Some(cloud) = self.remote.native_cloud() else { return self.pull_all().await };
        let connection = match self.connection.take().filter(|connection| SystemTime::now() < connection.valid_until) {
            Some(connection) => connection,
            None => (cloud.connect)(self.remote.settings(), self.remote.module().unwrap_or(Path::new(""))).await?,
        };
        let store = connection.store.as_ref();
        let workspaces = (cloud.list)(self.remote.settings(), store).await?;
        if workspaces.is_empty() && self.remote.module().is_none() {
            return Err(Cause::Missing);
        }
        let seen: Vec<_> = stream::iter(workspaces)
            .map(|workspace| self.fetch(cloud, store, workspace))
            .buffered(CONCURRENT_READS)
            .collect()
            .await;
        self.connection = Some(connection);
        seen.into_iter().collect()
    }

    async fn fetch(
        &self,
        cloud: &Cloud,
        store: &dyn ObjectStore,
        Workspace { name, state: object, lock }: Workspace,
    ) -> Result<Seen, Cause> {
        let version = object.e_tag.map(|tag| format!("{} {}", tag.trim_matches('"'), object.last_modified.timestamp()));
        let note =
            async { serde_json::from_slice(&store.get(lock.as_ref()?).await.ok()?.bytes().await.ok()?).ok() }.await;
        let mut seen = Seen { version, state: None, run: note.as_ref().and_then(Run::from_note), name };
        let known = self.report.files.get(&self.remote.state_name(&seen.name));
        if seen.version.is_some()
            && self.versions.get(&seen.name) == seen.version.as_ref()
            && known.is_some_and(|file| file.run().is_none())
        {
            return Ok(seen);
        }

        let text = match object.size > LIMIT_MB << 20 {
            true => files::read_text_from(std::io::empty(), object.size, LIMIT_MB),
            false => match store.get(&object.location).await.map_err(Cause::from) {
                Ok(answer) => {
                    seen.run =
                        seen.run.or((cloud.lock_in_attributes)(&answer.attributes).as_ref().and_then(Run::from_note));
                    files::read_text_from(answer.bytes().await?.as_ref(), object.size, LIMIT_MB)
                }
                // One workspace that is off limits, or was just deleted, hides no other.
                Err(cause @ (Cause::Denied | Cause::Missing)) => Err(std::io::Error::other(cause)),
                Err(cause) => return Err(cause),
            },
        };
        seen.state = Some(match text.map_err(|error| (&error).into()).and_then(|text| self.parse(&text)) {
            Err(fitout_terraform::Cause::Encrypted { .. }) => {
                self.parse(&Puller::new(&self.remote, true)?.state(Some(&seen.name)).await?)
            }
            parsed => parsed,
        });
        Ok(seen)
    }

    async fn pull_all(&self) -> Result<Vec<Seen>, Cause> {
        let is_encrypted = self.remote.backend.kind == Remote::ENCRYPTED;
        match self.pull_with(&Puller::new(&self.remote, is_encrypted)?).await {
            // Nothing told that the module is OpenTofu's, until Terraform met its encryption.
            Err(Cause::Program { words, .. })
                if !is_encrypted && (words.contains("\"encryption\"") || words.contains("\"version\" attribute")) =>
            {
                self.pull_with(&Puller::new(&self.remote, true)?).await
            }
            seen => seen,
        }
    }

    async fn pull_with(&self, puller: &Puller<'_>) -> Result<Vec<Seen>, Cause> {
        let names = puller.workspaces().await?;
        let names: Vec<_> = if names.is_empty() { vec![None] } else { names.into_iter().map(Some).collect() };
        let pull = |name: Option<String>| async move {
            let state = Some(self.parse(&puller.state(name.as_deref()).await?));
            Ok(Seen { name: name.unwrap_or_else(|| "default".into()), version: None, state, run: None })
        };
        stream::iter(names).map(pull).buffered(CONCURRENT_READS).collect::<Vec<_>>().await.into_iter().collect()
    }

    fn parse(&self, text: &str) -> Parsed {
        let state =
            fitout_terraform::parse(text, &self.remote.module().unwrap_or(Path::new("")).join("terraform.tfstate"))?;
        Ok(State { text: Some(Text(text.into())), ..state })
    }
}
