//! A source's local and remote state together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fitout_terraform::Snapshot;
use futures::{StreamExt, stream};
use jiff::Timestamp;

use crate::reader::{Reader, Report};
use crate::remote::{Remote, is_address};
use crate::{Cause, Error, poller, pull};

const CONCURRENT_REMOTES: usize = 8;

/// Which remotes may be read.
#[derive(Clone, Default, PartialEq)]
pub struct Consent {
    /// The user's own switch for each root module.
    pub switches: BTreeMap<PathBuf, bool>,
    /// Every root module, for one command.
    pub is_for_all: bool,
}

impl Consent {
    /// Without a switch, only what the user named: the source itself, or Terragrunt's copy of it.
    fn allows(&self, root: &Path, remote: &Remote) -> bool {
        let is_named = remote.id == root || remote.id.starts_with(root.join(".terragrunt-cache")) || root.is_file();
        self.is_for_all
            || self.switches.get(&remote.id).copied().unwrap_or_else(|| is_named && !remote.may_run_commands())
    }
}

#[derive(Clone, Default)]
pub struct Survey {
    pub snapshot: Snapshot,
    pub remotes: Vec<RemoteStatus>,
}

#[derive(Clone)]
pub struct RemoteStatus {
    /// The module's folder, or the address that the user typed.
    pub id: PathBuf,
    pub backend: String,
    /// The bucket and key, where it has them.
    pub address: Option<String>,
    /// The program that reads it, unless Fitout does.
    pub program: Option<&'static str>,
    pub is_on: bool,
    /// Its first answer has come, or its first failure.
    pub is_read: bool,
    pub error: Option<Error>,
    pub last_read: Option<Timestamp>,
    /// The names of its states in the snapshot.
    pub states: Vec<PathBuf>,
}

impl RemoteStatus {
    pub(crate) fn new(remote: &Remote, is_on: bool) -> Self {
        let pulled = remote.module().filter(|_| remote.native_cloud().is_none());
        Self {
            id: remote.id.clone(),
            backend: remote.backend.kind.clone(),
            address: remote.cloud().map(|_| remote.location()),
            program: pulled.map(|module| pull::program_name(module, remote.backend.kind == Remote::ENCRYPTED)),
            is_on,
            is_read: false,
            error: None,
            last_read: None,
            states: Vec::new(),
        }
    }
}

impl Survey {
    pub(crate) fn new(local: Snapshot) -> Self {
        Self { snapshot: local, remotes: Vec::new() }
    }

    /// The folder of the root module that a state belongs to. Nothing for a state that was added by its address.
    pub fn module_of<'a>(&'a self, state: &'a Path) -> Option<&'a Path> {
        let file = self.snapshot.files.get(state)?;
        match self.remotes.iter().find(|remote| remote.states.iter().any(|own| own == state)) {
            Some(remote) if is_address(&remote.id) => None,
            // Terragrunt's copy of a module goes by the folder that it was made for.
            Some(remote) => remote.id.ancestors().find(|folder| !folder.iter().any(|part| part == ".terragrunt-cache")),
            None => {
                let workspaces = state.ancestors().nth(2).filter(|folder| folder.ends_with("terraform.tfstate.d"));
                workspaces.filter(|_| file.workspace.is_some()).unwrap_or(state).parent()
            }
        }
    }

    pub(crate) fn add(&mut self, status: RemoteStatus, report: Option<&Report>) {
        // Encrypted files are no fault: the remote speaks for them, and they for their locks.
        let encrypted =
            |error: &fitout_terraform::Error| matches!(error.cause, fitout_terraform::Cause::Encrypted { .. });
        for (_, file) in self
            .snapshot
            .files
            .iter_mut()
            .filter(|(path, _)| status.backend == Remote::ENCRYPTED && path.starts_with(&status.id))
        {
            file.error.take_if(|error| encrypted(error));
        }
        let Some(report) = report else { return self.remotes.push(status) };
        for (path, mut file) in report.files.clone() {
            if let Some(run) = self.snapshot.files.get(&path).and_then(|local| local.run()) {
                file.update(None, Some(run.clone()));
            }
            self.snapshot.files.insert(path, file);
        }
        self.remotes.push(RemoteStatus {
            is_read: true,
            error: report.error.clone(),
            last_read: report.last_read,
            states: report.files.keys().cloned().collect(),
            ..status
        });
    }
}

/// A source's remotes, each with whether it may be read.
pub(crate) fn remotes_of(local: &Snapshot, consent: &Consent) -> Vec<(Remote, bool)> {
    let modules = local.remote_modules().into_iter().map(|(folder, module)| Remote::of_module(folder, &module));
    let remotes = Remote::of_address(&local.root).into_iter().chain(modules);
    remotes.map(|remote| (remote.clone(), consent.allows(&local.root, &remote))).collect()
}

pub fn check_address(address: &Path) -> Result<(), Error> {
    let forms =
        "an address is s3://BUCKET/KEY, gs://BUCKET/PREFIX or az://ACCOUNT/CONTAINER/KEY, with no credentials in it";
    Remote::of_address(address)
        .map(drop)
        .ok_or_else(|| Error { location: "that address".into(), cause: Cause::Settings(forms.into()) })
}

/// Reads a folder, a file or an address once. Not for a thread that runs async code.
pub fn scan(root: &Path, consent: &Consent, memory_folder: &Path) -> Survey {
    let local = if is_address(root) {
        Snapshot { root: root.into(), ..Snapshot::default() }
    } else {
        fitout_terraform::scan(root)
    };
    let remotes = remotes_of(&local, consent);
    let mut survey = Survey::new(local);
    if remotes.is_empty() {
        return survey;
    }
    let read = |(remote, is_on): (Remote, bool)| async move {
        let status = RemoteStatus::new(&remote, is_on);
        (status, if is_on { Some(Reader::new(remote, memory_folder).poll().await.clone()) } else { None })
    };
    for (status, report) in
        poller::runtime().block_on(stream::iter(remotes).map(read).buffered(CONCURRENT_REMOTES).collect::<Vec<_>>())
    {
        survey.add(status, report.as_ref());
    }
    survey
}
