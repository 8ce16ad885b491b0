//! Hearing about changes in folders. Events are only hints: a caller must also look now and then, since network
//! drives send none and watches can run out.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// inotify needs a watch for each folder, which lets large ones be left out. Elsewhere one watch covers a tree,
/// and on Windows a watch on each folder would stop its parents from being renamed.
const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub enum Hint {
    Changed(PathBuf),
    /// Events were lost.
    Anything,
}

pub struct FolderWatch(Option<RecommendedWatcher>);

impl FolderWatch {
    pub fn new(hear: impl Fn(Hint) + Send + 'static) -> Self {
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => event.paths.into_iter().for_each(|path| hear(Hint::Changed(path))),
            _ => hear(Hint::Anything),
        };
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        Self(RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds)).ok())
    }

    /// For a single look.
    pub fn deaf() -> Self {
        Self(None)
    }

    /// Hears about the entries of one folder.
    pub fn add_folder(&mut self, folder: &Path) {
        self.add(folder, RecursiveMode::NonRecursive);
    }

    /// Hears about a folder in the tree under `root`. Call it for the root and each folder that matters.
    pub fn add_in_tree(&mut self, root: &Path, folder: &Path) {
        if WATCHES_EACH_FOLDER {
            self.add_folder(folder);
        } else if folder == root {
            self.add(root, RecursiveMode::Recursive);
        }
    }

    pub fn remove(&mut self, folder: &Path) {
        self.0.as_mut().and_then(|watcher| watcher.unwatch(folder).ok());
    }

    fn add(&mut self, folder: &Path, mode: RecursiveMode) {
        self.0.as_mut().and_then(|watcher| watcher.watch(folder, mode).ok());
    }
}

/// Tells whether a file or folder changed, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok(), created: metadata.created().ok(), size: metadata.len() })
    }
}
