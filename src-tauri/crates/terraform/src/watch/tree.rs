//! The state files under one root, kept up to date by looking only at what changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use fitout_platform::folders;
use fitout_platform::terraform::module_data_folder;
use fitout_platform::watch::{FolderWatch, Stamp};

use super::snapshot::module_of_pointer;
use super::tracked::{Tracked, is_state_name};
use super::{Snapshot, run};
use crate::{Cause, Error};

const MAX_FOLDERS: usize = 50_000;

/// Whether a folder under a root may hold the user's own files.
pub fn is_searched(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_tool_s =
        name.starts_with('.') && !name.starts_with(".terragrunt-") || matches!(&*name, "node_modules" | "__pycache__");
    !is_tool_s && !folder.join("CACHEDIR.TAG").exists()
}

/// A data folder is entered for its backend pointer alone: what lies below it is providers and downloaded modules.
fn is_entered(parent: &Path, folder: &Path) -> bool {
    let data = module_data_folder();
    let leads_to_data = |folder: &Path| data.ancestors().any(|way| way != "" && folder.ends_with(way));
    let is_only_on_the_way = leads_to_data(parent) && !is_searched(parent);
    !parent.ends_with(data) && (leads_to_data(folder) || !is_only_on_the_way && is_searched(folder))
}

fn is_state(path: &Path) -> bool {
    (is_state_name(path) && !path.ends_with("errored.tfstate") || is_kubeconfig(path) || is_printout(path))
        && path.is_file()
}

/// Told by its name, as `kubeconfig_prod` or `prod.kubeconfig`.
fn is_kubeconfig(path: &Path) -> bool {
    let is_data = path
        .extension()
        .is_none_or(|extension| ["yaml", "yml", "conf", "kubeconfig"].iter().any(|known| extension == *known));
    is_data && lower_case_name(path).replace(['-', '_'], "").contains("kubeconfig")
}

/// Perhaps what `terraform output -json`, `show -json` or `state pull` printed.
fn is_printout(path: &Path) -> bool {
    let name = lower_case_name(path);
    name.ends_with(".json")
        && !name.ends_with(".tf.json")
        && ["output", "state", "plan", "show"].iter().any(|word| name.contains(word))
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub struct Tree {
    root: PathBuf,
    folders: BTreeMap<PathBuf, Option<Stamp>>,
    states: BTreeMap<PathBuf, Tracked>,
    error: Option<Cause>,
    has_news: bool,
}

impl Tree {
    pub fn new(root: PathBuf) -> Self {
        Self { root, folders: BTreeMap::new(), states: BTreeMap::new(), error: None, has_news: true }
    }

    pub fn snapshot(&self) -> Snapshot {
        let named: HashSet<_> = self.pointed_at().chain([self.root.clone()]).collect();
        // A file that was picked only by its name may be anything, and a printout is outdated by the state beside it.
        let counts = |path: &PathBuf, tracked: &Tracked| {
            let is_outdated = is_printout(path) && self.states.contains_key(&path.with_file_name("terraform.tfstate"));
            is_state_name(path) || named.contains(path) || tracked.file.has_clusters() && !is_outdated
        };
        let files = self.states.iter().filter(|(path, tracked)| counts(path, tracked));
        Snapshot {
            root: self.root.clone(),
            files: files.map(|(path, tracked)| (path.clone(), tracked.file.clone())).collect(),
            error: self.error.clone().map(|cause| Error { path: self.root.clone(), cause }),
        }
    }

    pub fn take_news(&mut self) -> Option<Snapshot> {
        std::mem::take(&mut self.has_news).then(|| self.snapshot())
    }

    pub fn is_unsettled(&self) -> bool {
        self.error.is_none() && self.states.values().any(|state| state.is_unsettled)
    }

    /// Checks every stamp.
    pub fn sweep(&mut self, watch: &mut FolderWatch) {
        if !self.check_root(watch) {
            return;
        }
        let stale = self.folders.iter().filter(|(folder, stamp)| stamp.is_none() || Stamp::of(folder) != **stamp);
        self.list(stale.map(|(folder, _)| folder.clone()).collect(), watch);
        self.states.keys().cloned().collect::<Vec<_>>().iter().for_each(|state| self.refresh(state, watch));
    }

    /// Checks what these paths concern.
    pub fn notice(&mut self, changed: &BTreeSet<PathBuf>, watch: &mut FolderWatch) {
        let (mut folders, mut states) = (BTreeSet::new(), BTreeSet::new());
        let named: HashSet<_> = self.pointed_at().chain(self.folders.is_empty().then(|| self.root.clone())).collect();
        for path in changed {
            let path = run::state_of_note(path).unwrap_or_else(|| path.clone());
            let parent = path.parent().filter(|parent| self.folders.contains_key(*parent));
            if self.states.contains_key(&path) || parent.is_some() && is_state(&path) || named.contains(&path) {
                states.insert(path);
            } else if self.folders.contains_key(&path) {
                folders.insert(path);
            } else if let Some(parent) = parent.filter(|_| path.is_dir()) {
                folders.insert(parent.into());
            }
        }
        if (folders.is_empty() && states.is_empty()) || !self.check_root(watch) {
            return;
        }
        self.list(folders.into_iter().collect(), watch);
        for state in states {
            self.states.get_mut(&state).map(Tracked::forget_stamp);
            self.refresh(&state, watch);
        }
    }

    pub fn unwatch(&self, watch: &mut FolderWatch) {
        self.folders.keys().for_each(|folder| watch.remove(folder));
    }

    pub fn watch_again(&self, watch: &mut FolderWatch) {
        self.folders.keys().for_each(|folder| watch.add_in_tree(&self.root, folder));
    }

    /// While the root is away, as on an unmounted drive, what was last read stays.
    fn check_root(&mut self, watch: &mut FolderWatch) -> bool {
        let metadata = fs::metadata(&self.root)
            .and_then(|root| if root.is_dir() { fs::read_dir(&self.root).map(|_| root) } else { Ok(root) });
        let is_full = self.folders.len() >= MAX_FOLDERS;
        let error = metadata.as_ref().err().map(Cause::from).or(is_full.then_some(Cause::TooManyFolders(MAX_FOLDERS)));
        self.has_news |= std::mem::replace(&mut self.error, error) != self.error;
        match metadata {
            Ok(root) if root.is_dir() => drop(self.folders.entry(self.root.clone()).or_default()),
            Ok(_) => self.follow_file(&self.root.clone(), watch),
            Err(_) => return false,
        }
        true
    }

    /// Lists these folders, and any new ones below them.
    fn list(&mut self, mut queue: Vec<PathBuf>, watch: &mut FolderWatch) {
        while let Some(folder) = queue.pop() {
            // The watch and the stamp come first, so that nothing slips in unseen.
            watch.add_in_tree(&self.root, &folder);
            let stamp = Stamp::of(&folder);
            let Ok(entries) = fs::read_dir(&folder) else {
                self.forget(&folder, watch);
                continue;
            };
            let mut present = HashSet::new();
            for entry in entries.flatten() {
                let path = entry.path();
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    is_state(&path).then(|| self.refresh(&path, watch));
                } else if self.folders.contains_key(&path) {
                    present.insert(path);
                } else if is_entered(&folder, &path) {
                    queue.push(path);
                }
            }
            let children = below(&self.folders, &folder)
                .filter(|child| child.parent() == Some(&folder) && !present.contains(*child));
            children.cloned().collect::<Vec<_>>().iter().for_each(|gone| self.forget(gone, watch));
            self.folders.insert(folder, stamp);
            if self.folders.len() >= MAX_FOLDERS {
                self.check_root(watch);
                return;
            }
        }
    }

    fn forget(&mut self, folder: &Path, watch: &mut FolderWatch) {
        for gone in below(&self.folders, folder).cloned().collect::<Vec<_>>() {
            self.folders.remove(&gone);
            watch.remove(&gone);
        }
        for gone in below(&self.states, folder).cloned().collect::<Vec<_>>() {
            self.has_news |= self.states.remove(&gone).is_some();
        }
    }

    fn refresh(&mut self, path: &Path, watch: &mut FolderWatch) {
        let Some(stamp) = Stamp::of(path) else {
            self.has_news |= self.states.remove(path).is_some();
            return;
        };
        self.has_news |= !self.states.contains_key(path);
        let tracked = self.states.entry(path.into()).or_insert_with(|| Tracked::new(path));
        self.has_news |= tracked.refresh(path, stamp);
        if let Some(state) =
            local_state(path, tracked).filter(|state| state != path && (state.is_file() || !state.exists()))
        {
            self.follow_file(&state, watch);
        }
    }

    /// Follows a file that no listing would find.
    fn follow_file(&mut self, path: &Path, watch: &mut FolderWatch) {
        if !self.states.contains_key(path) {
            path.parent()
                .filter(|folder| !self.folders.contains_key(*folder))
                .inspect(|folder| watch.add_folder(folder));
            self.refresh(path, watch);
        }
    }

    fn pointed_at(&self) -> impl Iterator<Item = PathBuf> {
        self.states.iter().filter_map(|(path, tracked)| local_state(path, tracked))
    }
}

/// The file that a pointer's `local` backend names.
fn local_state(pointer: &Path, tracked: &Tracked) -> Option<PathBuf> {
    let backend = tracked.file.state()?.backend.as_ref().filter(|backend| backend.kind == "local")?;
    let state = module_of_pointer(pointer)?.join(backend.config["path"].as_str()?);
    Some(folders::canonical(state.parent()?).ok()?.join(state.file_name()?))
}

/// The keys at or below a folder, which sort together.
fn below<'a, T>(map: &'a BTreeMap<PathBuf, T>, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    map.range(folder.to_path_buf()..).map(|(path, _)| path).take_while(move |path| path.starts_with(folder))
}
