//! The folders and files that the user added, followed for as long as the app runs.

mod facts;
mod link;
mod modules;
mod scan;
mod view;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use facts::ContextState;
use fitout_backend::{Consent, Survey, Watcher, is_address};
use fitout_platform::folders;
use fitout_terraform::{Cause, ChangeKind, changes};
pub(crate) use link::{Links, origin_of};
pub use scan::{Scan, WatchEvent};
pub use view::{FoundCluster, Remote, Source};

use crate::{App, Event, Problem, Result, lock};

/// More at once, as after a `git checkout`, get one notification between them.
const MOST_NOTICES: usize = 3;

#[derive(Default)]
pub(crate) struct Watched {
    watcher: Option<Watcher>,
    roots: Vec<PathBuf>,
    consent: Consent,
    surveys: HashMap<PathBuf, Arc<Survey>>,
    /// The ids of the clusters that appeared while the app ran.
    appeared: HashSet<String>,
    facts: Option<facts::LastRead>,
}

impl App {
    pub fn sources(&self) -> Result<Vec<Source>> {
        let roots = self.settings.read()?.sources;
        let (config, _) = self.kubeconfig.read_what_works();
        let (links, watched) = (Links::new(&config), lock(&self.sources));
        Ok(roots
            .iter()
            .map(|root| Source::new(root, watched.surveys.get(root).map(Arc::as_ref), &links, &watched.appeared))
            .collect())
    }

    /// Takes a folder, a file or a backend's address. Returns it as remembered.
    pub fn add_source(&self, path: &Path) -> Result<PathBuf> {
        let mut root = existing(path)?;
        if root.is_file() && root.extension().is_some_and(|extension| extension == "tf" || extension == "hcl") {
            root.pop();
        } else if let Some(error) = root.is_file().then(|| fitout_terraform::read(&root).err()).flatten()
            && !matches!(error.cause, Cause::Empty | Cause::Encrypted { .. })
        {
            return Err(Problem::from(&error));
        }
        self.settings
            .update(|settings| settings.sources.extend((!settings.sources.contains(&root)).then(|| root.clone())))?;
        self.sync_roots();
        Ok(root)
    }

    /// Contexts that were made from it stay.
    pub fn remove_source(&self, path: &Path) -> Result<()> {
        let names = [path.into(), folders::absolute(path), folders::canonical(path).unwrap_or_default()];
        if !self.settings.read()?.sources.iter().any(|root| names.contains(root)) {
            let message = format!("{} is not being watched.", path.display());
            return Err(
                Problem::new(crate::ProblemCode::NotFound, message).hint("`fitout sources` lists those that are.")
            );
        }
        self.settings.update(|settings| {
            settings.sources.retain(|root| !names.contains(root));
            settings.remotes.retain(|module, _| settings.sources.iter().any(|root| module.starts_with(root)));
        })?;
        self.sync_roots();
        Ok(())
    }

    /// Switches the reading of one root module's remote state on or off.
    pub fn set_remote(&self, module: &Path, enabled: bool) -> Result<()> {
        let module = existing(module)?;
        self.settings.update(|settings| _ = settings.remotes.insert(module, enabled))?;
        self.sync_roots();
        Ok(())
    }

    /// For when events may have been missed, or the user has come back to the window.
    pub fn check_sources_now(&self) {
        lock(&self.sources).watcher.as_ref().inspect(|watcher| watcher.check_now(false));
    }

    /// Also repeats a sign-in that may prompt.
    pub fn check_sources_as_asked(&self) {
        lock(&self.sources).watcher.as_ref().inspect(|watcher| watcher.check_now(true));
    }

    /// The watched sources as last read.
    pub fn watched(&self) -> Scan {
        Scan(lock(&self.sources).surveys.values().cloned().collect())
    }

    pub(crate) fn start_watching_sources(self: &Arc<Self>) {
        let app = Arc::downgrade(self);
        lock(&self.sources).watcher = Some(Watcher::start(self.memory_folder(), move |survey, is_news| {
            if let Some(app) = app.upgrade() {
                app.source_changed(survey, is_news);
            }
        }));
        self.sync_roots();
    }

    pub(crate) fn sync_roots(&self) {
        let mut watched = lock(&self.sources);
        let Ok(settings) = self.settings.read() else { return };
        let (roots, consent) = (settings.sources, Consent { switches: settings.remotes, is_for_all: false });
        if roots == watched.roots && consent == watched.consent {
            return;
        }
        watched.surveys.retain(|root, _| roots.contains(root));
        watched.watcher.as_ref().inspect(|watcher| watcher.set_sources(roots.clone(), consent.clone()));
        (watched.roots, watched.consent) = (roots, consent);
        drop(watched);
        self.stale(Event::Sources);
        self.stale(Event::Contexts);
    }

    fn memory_folder(&self) -> PathBuf {
        self.home.join("remotes")
    }

    fn source_changed(self: &Arc<Self>, survey: Survey, is_news: bool) {
        let survey = Arc::new(survey);
        let (snapshot, mut watched) = (&survey.snapshot, lock(&self.sources));
        if !watched.roots.contains(&snapshot.root) {
            return;
        }
        let before = watched.surveys.insert(snapshot.root.clone(), survey.clone()).filter(|_| is_news);
        let mut notices = Vec::new();
        for change in before.iter().flat_map(|before| changes(&before.snapshot, snapshot)) {
            self.note_for_stacks(&change);
            let name = &change.found.cluster.name;
            notices.extend(match change.kind {
                ChangeKind::Added => watched.appeared.insert(change.found.id()).then(|| format!("New cluster: {name}")),
                ChangeKind::Changed => change.is_recreated.then(|| format!("{name} was re-created")),
                ChangeKind::Removed => {
                    watched.appeared.remove(&change.found.id());
                    (change.found.cluster.is_owned && snapshot.is_settled(change.found.state))
                        .then(|| format!("{name} was destroyed"))
                }
            });
        }
        drop(watched);
        self.stale(Event::Sources);

        if notices.len() > MOST_NOTICES {
            notices = vec![format!("{} clusters changed", notices.len())];
        }
        notices.into_iter().for_each(|title| self.notify(title, format!("In {}", view::label(&snapshot.root))));
        self.follow_terraform(snapshot);
        self.offer_stacks();
        self.stale(Event::Contexts);
    }
}

/// The one name of a folder, a file or an address.
fn existing(path: &Path) -> Result<PathBuf> {
    if is_address(path) {
        return fitout_backend::check_address(path).map(|()| path.into()).map_err(|error| Problem::from(&error));
    }

    folders::canonical(path)
        .map_err(|cause| Problem::from(&fitout_terraform::Error { path: path.into(), cause: Cause::from(&cause) }))
}
