//! Follows folders and files as Terraform writes to them.

mod changes;
mod run;
mod snapshot;
mod state_file;
#[cfg(test)]
mod tests;
mod tracked;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

pub use changes::{Change, ChangeKind, changes};
use fitout_platform::watch::{FolderWatch, Hint};
pub use run::Run;
pub use snapshot::{Found, RemoteModule, Snapshot};
pub use state_file::StateFile;
use tree::Tree;
pub use tree::is_searched;

/// Lets a truncation and the write after it arrive together.
const GATHER: Duration = Duration::from_millis(8);
/// How soon to look again at a file that was caught half-written.
const RETRY: Duration = Duration::from_millis(100);
const MOST_RETRIES: usize = 20;
/// Sweeps find what no event reports. They space themselves out to take a two-thousandth of the time.
const SWEEP_SPACING: u32 = 2000;
const SWEEP_RANGE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(30)];

/// Reads a folder or a file once.
pub fn scan(root: &Path) -> Snapshot {
    let mut tree = Tree::new(root.into());
    tree.sweep(&mut FolderWatch::deaf());
    for _ in 0..MOST_RETRIES {
        if !tree.is_unsettled() {
            break;
        }
        std::thread::sleep(RETRY);
        tree.sweep(&mut FolderWatch::deaf());
    }
    tree.snapshot()
}

enum Message {
    Roots(Vec<PathBuf>),
    Hint(Hint),
    Stop,
}

/// Stops when dropped.
pub struct Watcher(Sender<Message>);

impl Watcher {
    /// `publish` gets a root's snapshot once it has been read, and again whenever that would differ.
    pub fn start(publish: impl FnMut(Snapshot) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let hints = sender.clone();
        let watch = FolderWatch::new(move |hint| drop(hints.send(Message::Hint(hint))));
        std::thread::spawn(move || follow(&messages, watch, publish));
        Self(sender)
    }

    pub fn set_roots(&self, roots: Vec<PathBuf>) {
        self.0.send(Message::Roots(roots)).ok();
    }

    /// Looks at everything now, without waiting for an event.
    pub fn check_now(&self) {
        self.0.send(Message::Hint(Hint::Anything)).ok();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.send(Message::Stop).ok();
    }
}

fn follow(messages: &Receiver<Message>, mut watch: FolderWatch, mut publish: impl FnMut(Snapshot)) {
    let mut trees: BTreeMap<PathBuf, Tree> = BTreeMap::new();
    let mut next_sweep = Instant::now();
    loop {
        let first = match messages.recv_timeout(next_sweep.saturating_duration_since(Instant::now())) {
            Ok(message) => Some(message).inspect(|_| std::thread::sleep(GATHER)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let mut changed = BTreeSet::new();
        for message in first.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Stop => return,
                Message::Hint(Hint::Changed(path)) => drop(changed.insert(path)),
                Message::Hint(Hint::Anything) => next_sweep = Instant::now(),
                Message::Roots(roots) => {
                    if trees
                        .extract_if(.., |root, _| !roots.contains(root))
                        .map(|(_, tree)| tree.unwatch(&mut watch))
                        .count()
                        > 0
                    {
                        // Roots may overlap, and so share watches.
                        trees.values().for_each(|tree| tree.watch_again(&mut watch));
                    }
                    for root in roots {
                        trees.entry(root.clone()).or_insert_with(|| Tree::new(root));
                    }
                    next_sweep = Instant::now();
                }
            }
        }

        let (sweeps, mut idle_cost) = (Instant::now() >= next_sweep, Duration::ZERO);
        for tree in trees.values_mut() {
            tree.notice(&changed, &mut watch);
            let started = Instant::now();
            if sweeps {
                tree.sweep(&mut watch);
            }
            match tree.take_news() {
                Some(snapshot) => publish(snapshot),
                None => idle_cost += started.elapsed(),
            }
        }
        if sweeps {
            next_sweep = Instant::now() + (idle_cost * SWEEP_SPACING).clamp(SWEEP_RANGE[0], SWEEP_RANGE[1]);
        }
        if trees.values().any(Tree::is_unsettled) {
            next_sweep = next_sweep.min(Instant::now() + RETRY);
        }
    }
}
