//! The kubeconfig files on disk.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use fitout_platform::files::{self, Replacement};
use fitout_platform::folders;
use fitout_yaml::{Document, Rewritten};
use serde_json::Value;

use crate::history::{FileStep, History, Step};
use crate::lock::Locks;
use crate::{Error, Kubeconfig, file};

pub struct Store {
    files: Vec<PathBuf>,
    history: History,
}

/// The sole right to write. The locks drop before the turn, so that the next in turn never sees them.
struct Hold {
    _locks: Locks,
    _turn: File,
}

impl Store {
    /// `files` is kubectl's list, which is never empty.
    pub fn new(files: &[PathBuf], history: PathBuf) -> Self {
        let mut seen = HashSet::new();
        let files = files.iter().map(|path| folders::absolute(path));
        let files =
            files.filter(|path| seen.insert(folders::canonical(path).unwrap_or_else(|_| path.clone()))).collect();
        Self { files, history: History { folder: history } }
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Fails if any file is broken, as kubectl does: a name in it might hide one in a later file.
    pub fn read(&self) -> Result<Kubeconfig, Error> {
        let (config, errors) = self.read_what_works();
        errors.into_iter().next().map_or(Ok(config), Err)
    }

    pub fn read_what_works(&self) -> (Kubeconfig, Vec<Error>) {
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for path in &self.files {
            let loaded = file::load(path).map(Document::into_value).unwrap_or_else(|error| {
                errors.push(error);
                Value::Null
            });
            files.push((path.clone(), loaded));
        }
        (Kubeconfig { files }, errors)
    }

    /// Makes a change to the files as they are now. `change` returns its result, and a label for the history.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Kubeconfig) -> Result<(T, String), Error>) -> Result<T, Error> {
        let (_hold, documents, mut config) = self.begin()?;
        let (result, label) = change(&mut config)?;

        let (mut step, mut replacements) = (Step { label, files: Vec::new() }, Vec::new());
        for (document, (path, value)) in documents.iter().zip(&config.files) {
            if document.value() == value {
                continue;
            }
            let rewritten = rewrite(path, document, value)?;
            replacements.push(prepare(path, &rewritten.text)?);
            step.files.push(FileStep::new(path, document.value(), value, &rewritten));
        }
        if !replacements.is_empty() {
            self.history.push(&step).map_err(|cause| Error::Write { path: self.history.folder.clone(), cause })?;
        }
        commit(replacements)?;
        Ok(result)
    }

    /// Takes back the latest step and returns its label. What others have changed since stays.
    pub fn undo(&self) -> Result<String, Error> {
        let (_hold, documents, mut config) = self.begin()?;
        let (record, step) = self.history.steps(&self.files).next().ok_or(Error::NothingToUndo)?;
        let forget = || fs::remove_file(&record).map_err(|cause| Error::Write { path: record.clone(), cause });
        let position = |file: &FileStep| self.files.iter().position(|path| *path == file.path).unwrap_or_default();

        let untouched: Option<Vec<_>> =
            step.files.iter().map(|file| file.original_text(&documents[position(file)])).collect();
        if let Err(what) = revert(&step, &mut config, position) {
            let is_kept = step.files.iter().any(FileStep::holds_data);
            if !is_kept {
                forget()?;
            }
            return Err(Error::UndoConflict { step: step.label, what, is_kept });
        }

        let mut replacements = Vec::new();
        for (index, file) in step.files.iter().enumerate() {
            let at = position(file);
            replacements.push(match &untouched {
                Some(originals) => prepare(&file.path, &originals[index])?,
                None => prepare(&file.path, &rewrite(&file.path, &documents[at], &config.files[at].1)?.text)?,
            });
        }
        commit(replacements)?;
        forget()?;
        Ok(step.label)
    }

    /// Gives up the latest step without undoing it, and returns its label.
    pub fn skip_undo(&self) -> Result<String, Error> {
        let (record, step) = self.history.steps(&self.files).next().ok_or(Error::NothingToUndo)?;
        fs::remove_file(&record).map_err(|cause| Error::Write { path: record, cause }).map(|()| step.label)
    }

    pub fn next_undo(&self) -> Option<String> {
        self.history.steps(&self.files).next().map(|(_, step)| step.label)
    }

    /// The contexts that Fitout lately switched to or from, latest first. Some may no longer exist.
    pub fn recent_contexts(&self) -> impl Iterator<Item = String> {
        let switches = self.history.steps(&self.files).flat_map(|(_, step)| step.files).filter_map(|file| file.switch);
        let mut seen = HashSet::new();
        switches.flat_map(|[from, to]| [to, from]).filter(move |name| seen.insert(name.clone()))
    }

    fn begin(&self) -> Result<(Hold, Vec<Document>, Kubeconfig), Error> {
        let folder = &self.history.folder;
        let turn = files::take_turn(folder).map_err(|cause| Error::Write { path: folder.clone(), cause })?;
        if !self.files.iter().any(|path| path.exists()) {
            // The first write needs its lock as much as any. If this fails, so will the write, and say why.
            self.files.last().and_then(|path| path.parent()).map(files::create_private_folder);
        }
        let locks = Locks::take(&self.files, &format!("fitout {}", folder.display()))?;
        let documents = self.files.iter().map(|path| file::load(path)).collect::<Result<Vec<_>, _>>()?;
        let files = self.files.iter().cloned().zip(documents.iter().map(|document| document.value().clone())).collect();
        Ok((Hold { _locks: locks, _turn: turn }, documents, Kubeconfig { files }))
    }
}

/// Fails with what somebody else has changed since, or has built on what the step added.
fn revert(step: &Step, config: &mut Kubeconfig, position: impl Fn(&FileStep) -> usize) -> Result<(), String> {
    let dangling_before = dangling(config);
    for file in &step.files {
        file.revert(&mut config.files[position(file)].1)?;
    }
    for context in dangling(config).into_iter().filter(|context| !dangling_before.contains(context)) {
        // What the step restores may have dangled all along.
        if !step.files.iter().any(|file| file.restores(context.as_deref(), config.current())) {
            return Err(context.map_or("the current context".into(), |name| format!("the context “{name}”")));
        }
    }
    Ok(())
}

fn rewrite(path: &Path, document: &Document, value: &Value) -> Result<Rewritten, Error> {
    document.rewrite(value).map_err(|cause| Error::Unsafe { path: path.into(), cause })
}

fn prepare<'a>(path: &'a Path, text: &str) -> Result<(&'a Path, Replacement), Error> {
    Replacement::prepare(path, text)
        .map(|replacement| (path, replacement))
        .map_err(|cause| Error::Write { path: path.into(), cause })
}

fn commit(replacements: Vec<(&Path, Replacement)>) -> Result<(), Error> {
    replacements.into_iter().try_for_each(|(path, replacement)| {
        replacement.commit().map_err(|cause| Error::Write { path: path.into(), cause })
    })
}

/// The contexts that name a missing entry; `None` stands for `current-context`.
fn dangling(config: &Kubeconfig) -> Vec<Option<String>> {
    let contexts = config.contexts();
    let broken = contexts.iter().filter(|context| context.connection().is_err());
    let lost = config.current().filter(|current| contexts.iter().all(|context| context.name != *current));
    broken.map(|context| Some(context.name.into())).chain(lost.map(|_| None)).collect()
}
