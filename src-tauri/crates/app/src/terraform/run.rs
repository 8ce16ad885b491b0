//! Starts, answers and ends runs. A run belongs to no window, and not even to this process.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fitout_runs::{Answer, Line, Listener, Phase, Progress, Request, Run, SecretString};
use serde::Serialize;
use ts_rs::TS;

use super::ModuleChoice;
use crate::{App, Event, Problem, ProblemCode, Result, lock};

/// What the window is sent of a run's output.
const LAST_LINES: usize = 400;

#[derive(Serialize, TS)]
#[ts(rename = "TerraformRun")]
pub struct RunView {
    #[serde(flatten)]
    pub progress: Progress,
    /// Such as `Applying infra, stage 1`.
    pub headline: String,
    pub problem: Option<Problem>,
}

impl App {
    /// Plans, and returns the folder by which the run is known. Nothing is applied until a review is answered.
    pub fn start_run(self: &Arc<Self>, choice: &ModuleChoice) -> Result<PathBuf> {
        let chosen = self.choose(choice)?;
        refuse_terragrunt(&chosen.folder)?;
        let folder = chosen.folder;
        let request = Request {
            folder: folder.clone(),
            program: chosen.inputs.program.into(),
            workspace: chosen.workspace,
            variable_files: chosen.inputs.variable_files,
        };
        self.pick_up_runs(Some(&folder));
        let run = Run::start(&self.runs_folder(), request, self.run_listener())?;
        lock(&self.terraform).runs.insert(folder.clone(), run);
        self.stale(Event::Runs);
        Ok(folder)
    }

    /// Follows the runs that a closed or crashed Fitout left behind. It starts nothing that changes anything.
    pub fn pick_up_runs(self: &Arc<Self>, only: Option<&Path>) -> Vec<PathBuf> {
        let only = only.map(|folder| fitout_platform::folders::canonical(folder).unwrap_or_default());
        let runs = Run::pick_up(&self.runs_folder(), only.as_deref(), &self.run_listener());
        let folders: Vec<_> = runs.iter().map(|run| run.progress().folder).collect();
        lock(&self.terraform).runs.extend(folders.iter().cloned().zip(runs));
        if !folders.is_empty() {
            self.stale(Event::Runs);
        }
        folders
    }

    pub fn runs(&self) -> Vec<RunView> {
        lock(&self.terraform).runs.values().map(|run| RunView::of(run)).collect()
    }

    pub fn run_in(&self, folder: &Path) -> Result<RunView> {
        Ok(RunView::of(&*self.run_handle(folder)?))
    }

    /// Its output from line `first` on, or else its last lines.
    pub fn run_log(&self, folder: &Path, first: Option<usize>) -> Result<Vec<Line>> {
        Ok(self.run_handle(folder)?.log(first.unwrap_or(0), first.map_or(LAST_LINES, |_| usize::MAX)))
    }

    pub fn give_variables(&self, folder: &Path, turn: u32, values: BTreeMap<String, String>) -> Result<()> {
        let values = values.into_iter().map(|(name, value)| (name, SecretString::from(value))).collect();
        Ok(self.run_handle(folder)?.answer(turn, Answer::Variables(values))?)
    }

    pub fn accept_stages(&self, folder: &Path, turn: u32) -> Result<()> {
        Ok(self.run_handle(folder)?.answer(turn, Answer::Stages)?)
    }

    pub fn cancel_run(&self, folder: &Path) -> Result<()> {
        self.run_handle(folder).map(|run| run.cancel())
    }

    /// Forgets a finished run, or one that only waits for an answer.
    pub fn dismiss_run(&self, folder: &Path) {
        self.run_handle(folder).iter().for_each(|run| run.discard_if_waiting());
        lock(&self.terraform).runs.retain(|own, run| own != folder || !run.progress().is_finished());
        self.stale(Event::Runs);
    }

    /// For when Fitout ends: no plan stays behind unreviewed, and whatever is running runs on.
    pub(crate) fn discard_waiting_runs(&self) {
        let runs: Vec<_> = lock(&self.terraform).runs.values().cloned().collect();
        runs.iter().for_each(|run| run.discard_if_waiting());
    }

    pub(crate) fn runs_are_at_rest(&self) -> bool {
        self.runs().iter().all(|run| matches!(run.progress.phase, Phase::Succeeded { .. }))
    }

    pub(super) fn run_handle(&self, folder: &Path) -> Result<Arc<Run>> {
        let run = lock(&self.terraform).runs.get(folder).cloned();
        run.ok_or_else(|| Problem::new(ProblemCode::NotFound, "That run has been dismissed."))
    }

    fn runs_folder(&self) -> PathBuf {
        self.home.join("runs")
    }

    fn run_listener(self: &Arc<Self>) -> Listener {
        let app = Arc::downgrade(self);
        Arc::new(move |progress, is_new_phase| {
            let Some(app) = app.upgrade() else { return };
            app.stale(Event::Runs);
            // After an apply, which takes long enough for the user to have turned away.
            let is_news = match progress.phase {
                Phase::Succeeded { changed } => changed,
                Phase::Failed => !progress.resources.is_empty() || !progress.applied_stages.is_empty(),
                _ => progress.is_waiting() && !progress.applied_stages.is_empty(),
            };
            if is_new_phase && is_news {
                app.notify(headline(progress), format!("Workspace {}", progress.workspace));
                app.check_sources_now();
            }
        })
    }
}

impl RunView {
    fn of(run: &Run) -> Self {
        let progress = run.progress();
        Self { headline: headline(&progress), problem: run.error().map(Problem::from), progress }
    }
}

/// Terraform would find no state, and plan to build everything a second time.
fn refuse_terragrunt(folder: &Path) -> Result<()> {
    if folder.join("terragrunt.hcl").exists() {
        let message = "Terragrunt gives this folder its backend and variables, so Fitout does not run it.";
        return Err(Problem::new(ProblemCode::Invalid, message).hint("Run Terragrunt in a terminal."));
    }
    Ok(())
}

fn headline(progress: &Progress) -> String {
    let name = progress.folder.file_name().unwrap_or_default().display();
    let is_staged = !progress.targets.is_empty() || !progress.applied_stages.is_empty();
    let part = match is_staged {
        true => format!("stage {} of {name}", progress.applied_stages.len() + 1),
        false => name.to_string(),
    };
    match progress.phase {
        _ if progress.cancelling => format!("Stopping the run in {name}"),
        Phase::Initializing => format!("Initializing {name}"),
        Phase::Planning => format!("Planning {part}"),
        Phase::NeedsVariables { .. } => format!("The plan for {name} needs variables"),
        Phase::NeedsStages { .. } => format!("The plan for {name} needs stages"),
        Phase::Review => format!("Review the plan for {part}"),
        Phase::Applying => format!("Applying {part}"),
        Phase::Succeeded { changed: true } => format!("Applied {name}"),
        Phase::Succeeded { changed: false } => format!("No changes in {name}"),
        Phase::Failed => format!("The run in {name} failed"),
        Phase::Cancelled { .. } => format!("Cancelled the run in {name}"),
    }
}
