//! A scan narrowed to one root module, without the modules in its subfolders.

use std::path::Path;
use std::sync::Arc;

use fitout_backend::Survey;
use fitout_terraform::Found;

use super::Scan;

impl Scan {
    /// `place` is a root module's folder, a state file or a backend's address.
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
