//! The folders and files that the user added, followed for as long as the app runs.

mod link;
mod scan;
mod view;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fitout_platform::folders;
use fitout_terraform::{Cause, ChangeKind, Snapshot, Watcher, changes};
pub(crate) use link::{Links, origin_of};
pub use scan::{Scan, WatchEvent};
pub use view::{FoundCluster, Source};

use crate::{App, Event, Problem, Result, lock};

/// More at once, as after a `git checkout`, get one notification between them.
const MOST_NOTICES: usize = 3;

#[derive(Default)]
pub(crate) struct Watched {
    watcher: Option<Watcher>,
    roots: Vec<PathBuf>,
    snapshots: HashMap<PathBuf, Arc<Snapshot>>,
    /// The ids of the clusters that appeared while the app ran.
    appeared: HashSet<String>,
}

impl App {
    pub fn sources(&self) -> Result<Vec<Source>> {
        let roots = self.settings.read()?.sources;
        let (config, _) = self.kubeconfig.read_what_works();
        let (links, watched) = (Links::new(&config), lock(&self.sources));
        Ok(roots
            .iter()
            .map(|root| Source::new(root, watched.snapshots.get(root).map(Arc::as_ref), &links, &watched.appeared))
            .collect())
    }

    /// Returns the path as remembered.
    pub fn add_source(&self, path: &Path) -> Result<PathBuf> {
        let mut root = existing(path)?;
        if root.is_file() && root.extension().is_some_and(|extension| extension == "tf" || extension == "hcl") {
            root.pop();
        } else if root.is_file() {
            fitout_terraform::read(&root)
                .map(drop)
                .or_else(|error| if error.cause == Cause::Empty { Ok(()) } else { Err(Problem::from(&error)) })?;
        }
        self.settings
            .update(|settings| settings.sources.extend((!settings.sources.contains(&root)).then(|| root.clone())))?;
        self.sync_roots();
        Ok(root)
    }

    /// Contexts that were made from it stay.
    pub fn remove_source(&self, path: &Path) -> Result<()> {
        let names = [folders::absolute(path), folders::canonical(path).unwrap_or_default()];
        if !self.settings.read()?.sources.iter().any(|root| names.contains(root)) {
            let message = format!("{} is not being watched.", path.display());
            return Err(
                Problem::new(crate::ProblemCode::NotFound, message).hint("`fitout sources` lists those that are.")
            );
        }
        self.settings.update(|settings| settings.sources.retain(|root| !names.contains(root)))?;
        self.sync_roots();
        Ok(())
    }

    /// For when events may have been missed, as after sleep.
    pub fn check_sources_now(&self) {
        lock(&self.sources).watcher.as_ref().map(Watcher::check_now);
    }

    /// The watched sources as last read.
    pub fn watched(&self) -> Scan {
        Scan(lock(&self.sources).snapshots.values().cloned().collect())
    }

    pub(crate) fn start_watching_sources(self: &Arc<Self>) {
        let app = Arc::downgrade(self);
        lock(&self.sources).watcher = Some(Watcher::start(move |snapshot| {
            if let Some(app) = app.upgrade() {
                app.source_changed(snapshot);
            }
        }));
        self.sync_roots();
    }

    pub(crate) fn sync_roots(&self) {
        let mut watched = lock(&self.sources);
        let Some(roots) =
            self.settings.read().ok().map(|settings| settings.sources).filter(|roots| *roots != watched.roots)
        else {
            return;
        };
        watched.snapshots.retain(|root, _| roots.contains(root));
        watched.watcher.as_ref().inspect(|watcher| watcher.set_roots(roots.clone()));
        watched.roots = roots;
        drop(watched);
        self.stale(Event::Sources);
        self.stale(Event::Contexts);
    }

    fn source_changed(&self, snapshot: Snapshot) {
        let snapshot = Arc::new(snapshot);
        let mut watched = lock(&self.sources);
        if !watched.roots.contains(&snapshot.root) {
            return;
        }
        let before = watched.snapshots.insert(snapshot.root.clone(), snapshot.clone());
        let mut notices = Vec::new();
        for change in before.iter().flat_map(|before| changes(before, &snapshot)) {
            let name = &change.found.cluster.name;
            notices.extend(match change.kind {
                ChangeKind::Added => watched.appeared.insert(change.found.id()).then(|| format!("New cluster: {name}")),
                ChangeKind::Changed => change.is_recreated.then(|| format!("{name} was re-created")),
                ChangeKind::Removed => {
                    watched.appeared.remove(&change.found.id());
                    snapshot.has_state(change.found.state).then(|| format!("{name} was destroyed"))
                }
            });
        }
        drop(watched);
        self.stale(Event::Sources);

        if notices.len() > MOST_NOTICES {
            notices = vec![format!("{} clusters changed", notices.len())];
        }
        notices.into_iter().for_each(|title| self.notify(title, format!("In {}", view::label(&snapshot.root))));
        self.follow_terraform(&snapshot);
        self.stale(Event::Contexts);
    }
}

fn existing(path: &Path) -> Result<PathBuf> {
    folders::canonical(path)
        .map_err(|cause| Problem::from(&fitout_terraform::Error { path: path.into(), cause: Cause::from(&cause) }))
}
