//! The desktop app's options, and what only its shell can know.

use fitout_platform::{autostart, on_path};
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Event, InstallState, Problem, ProblemCode, Result, Source, lock};

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    pub start_at_login: bool,
    /// `fitout` is on PATH.
    pub has_cli: bool,
    /// Opens the quick switcher from any application, such as `Control+Alt+KeyK`.
    pub shortcut: Option<String>,
    /// Why the system did not give Fitout that shortcut.
    pub shortcut_problem: Option<Problem>,
}

#[derive(Default)]
pub(crate) struct Desktop {
    shortcut_problem: Option<Problem>,
    has_unsaved: bool,
}

impl App {
    pub fn preferences(&self) -> Result<Preferences> {
        let shortcut_problem = lock(&self.desktop).shortcut_problem.clone();
        Ok(Preferences {
            start_at_login: autostart::is_enabled(),
            has_cli: on_path::has_cli(),
            shortcut: self.settings.read()?.shortcut,
            shortcut_problem,
        })
    }

    pub fn set_start_at_login(&self, enabled: bool) -> Result<()> {
        autostart::set(enabled).map_err(|cause| {
            Problem::new(ProblemCode::Settings, format!("Cannot change what starts at login: {cause}."))
        })?;
        self.stale(Event::Preferences);
        Ok(())
    }

    /// Returns the folder that now has it.
    pub fn add_cli_to_path(&self) -> Result<String> {
        on_path::add_cli()
            .map_err(|cause| Problem::new(ProblemCode::Settings, format!("Cannot put fitout on PATH: {cause}.")))
    }

    pub fn set_shortcut(&self, shortcut: Option<String>) -> Result<()> {
        self.settings.update(|settings| settings.shortcut = shortcut)?;
        self.stale(Event::Preferences);
        Ok(())
    }

    /// `refusal` is the system's reason, if it gave one.
    pub fn shortcut_was_registered(&self, refusal: Option<String>) {
        let problem = refusal.map(|detail| {
            let problem = Problem::new(ProblemCode::Settings, "The system did not give Fitout this shortcut.");
            Problem { detail: Some(detail), ..problem.hint("Choose one that no other application uses.") }
        });
        lock(&self.desktop).shortcut_problem = problem;
        self.stale(Event::Preferences);
    }

    /// The window holds a draft that exists nowhere else, so closing it must only hide it.
    pub fn set_unsaved(&self, unsaved: bool) {
        lock(&self.desktop).has_unsaved = unsaved;
    }

    /// Whether all that the user still needs is in files, so that a new process would carry on alike.
    pub fn is_at_rest(&self) -> bool {
        let has_news = |source: &Source| {
            !source.runs.is_empty()
                || source.clusters.iter().any(|cluster| cluster.is_new)
                || source.remotes.iter().any(|remote| remote.problem.is_some())
        };
        lock(&self.timed_return).is_none()
            && self.runs_are_at_rest()
            && self.stacks_are_at_rest()
            && self.installs().iter().all(|install| install.state == InstallState::Succeeded)
            && !self.sources().unwrap_or_default().iter().any(has_news)
    }

    pub fn has_unsaved(&self) -> bool {
        lock(&self.desktop).has_unsaved
    }
}
