//! Hearing about changes in folders. Events are only hints: a caller must also look now and then, since network
//! drives send none and watches can run out.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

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

/// Calls `changed` whenever one of a few files is written, replaced, created or removed, for as long as it says true.
pub fn follow_files(files: Vec<PathBuf>, changed: impl Fn() -> bool + Send + 'static) {
    /// Lets a program that truncates and then writes get to the end.
    const GATHER: Duration = Duration::from_millis(20);
    const LOOK_EVERY: Duration = Duration::from_secs(3);

    let stamps = |files: &[PathBuf]| files.iter().map(|file| Stamp::of(file)).collect::<Vec<_>>();
    let mut known = stamps(&files);
    std::thread::spawn(move || {
        let (sender, hints) = mpsc::channel();
        let events = sender.clone();
        let mut watch = FolderWatch::new(move |hint| drop(events.send(hint)));
        let mut watched = Vec::new();
        loop {
            let paths: Vec<_> =
                files.iter().flat_map(|file| [file.clone(), crate::files::follow_links(file)]).collect();
            let folders: Vec<_> = paths
                .iter()
                .filter_map(|path| path.parent())
                .map(|folder| (folder.to_owned(), Stamp::of(folder)))
                .collect();
            folders.iter().filter(|folder| !watched.contains(*folder)).for_each(|(folder, _)| watch.add_folder(folder));
            watched = folders;

            let first = hints.recv_timeout(LOOK_EVERY).inspect(|_| std::thread::sleep(GATHER));
            let named = first
                .into_iter()
                .chain(hints.try_iter())
                .filter(|hint| matches!(hint, Hint::Changed(path) if paths.contains(path)));
            if (named.count() > 0) | (std::mem::replace(&mut known, stamps(&files)) != known) && !changed() {
                return;
            }
        }
    });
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
