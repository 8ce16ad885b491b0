//! Which states belong to which root module.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fitout_backend::Survey;
use fitout_hcl::DEFAULT_WORKSPACE;
use fitout_platform::folders;
use fitout_platform::terraform::module_data_folder;
use fitout_terraform::Found;

use super::Scan;

const STATE: &str = "terraform.tfstate";

impl Scan {
    /// A root module's states, by workspace. Of those in a backend, only the ones that have been read.
    pub(crate) fn states_of(&self, module: &Path) -> BTreeMap<String, PathBuf> {
        let pointer =
            fitout_terraform::read(&module.join(module_data_folder()).join(STATE)).ok().and_then(|read| read.backend);
        let mut remotes = self.0.iter().flat_map(|survey| survey.remotes.iter().map(move |remote| (survey, remote)));
        if let Some((survey, remote)) = remotes.find(|(_, remote)| remote.id == module) {
            let workspace = |state| survey.snapshot.files.get(state).and_then(|file| file.workspace.clone());
            let named = |state| (workspace(state).unwrap_or(DEFAULT_WORKSPACE.into()), PathBuf::clone(state));
            return remote.states.iter().map(named).collect();
        }
        if pointer.as_ref().is_some_and(|backend| backend.kind != "local") {
            return BTreeMap::new();
        }
        let setting = |name: &str, default| {
            module.join(pointer.as_ref().and_then(|backend| backend.config[name].as_str()).unwrap_or(default))
        };
        let others = fs::read_dir(setting("workspace_dir", "terraform.tfstate.d")).into_iter().flatten().flatten();
        let others = others.map(|folder| (folder.file_name().to_string_lossy().into(), folder.path().join(STATE)));
        let all = others.chain([(DEFAULT_WORKSPACE.into(), setting("path", STATE))]);
        all.map(|(workspace, state)| (workspace, folders::canonical(&state).unwrap_or(state))).collect()
    }

    pub(crate) fn module_of(&self, state: &Path) -> Option<PathBuf> {
        self.0.iter().find_map(|survey| survey.module_of(state)).map(Into::into)
    }

    /// Without the modules in its subfolders. `place` is a root module's folder, a state file or a backend's address.
    pub(crate) fn within(&self, place: &Path) -> Self {
        let narrowed = |survey: &Arc<Survey>| {
            let mut narrow = Survey::clone(survey);
            let is_all = survey.snapshot.root == place && !place.is_dir();
            narrow.snapshot.files.retain(|state, _| is_all || state == place || survey.module_of(state) == Some(place));
            narrow.remotes.retain(|remote| {
                is_all || remote.id == place || remote.id.starts_with(place.join(".terragrunt-cache"))
            });
            Arc::new(narrow)
        };
        Self(self.0.iter().map(narrowed).collect())
    }

    /// Each place where a cluster is seen, its own state first: the sighting, its module and its source.
    pub(crate) fn modules_of<'a>(&'a self, found: Found<'a>) -> Vec<(Found<'a>, &'a Path, &'a Path)> {
        let is_it = |other: &Found| {
            *other == found || found.cluster.server().is_some() && other.cluster.server() == found.cluster.server()
        };
        let in_survey = |survey: &'a Arc<Survey>| {
            let placed =
                move |seen: Found<'a>| Some((seen, survey.module_of(seen.state)?, survey.snapshot.root.as_path()));
            survey.snapshot.sightings().filter(is_it).filter_map(placed)
        };
        let mut modules: Vec<_> = self.0.iter().flat_map(in_survey).collect();
        modules.sort_by_key(|(seen, ..)| *seen != found);
        modules
    }
}
