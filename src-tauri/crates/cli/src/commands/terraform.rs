//! `terraform`: plan, review, ask, apply and follow.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fitout_app::terraform::{Action, ModuleChoice, Phase, PlanReview, ResourceState, RunView, Variable};
use fitout_app::{App, Problem, ProblemCode, Result, StopRequests};

use super::check;
use crate::args::Consent;
use crate::args::terraform::TerraformAction;
use crate::bar::Bar;
use crate::{output, prompt};

const FOLLOW_EVERY: Duration = Duration::from_millis(50);

struct Follower<'a> {
    app: &'a App,
    stop: StopRequests,
    lines_shown: usize,
    is_stopping: bool,
}

pub async fn run(app: &Arc<App>, action: TerraformAction) -> Result<()> {
    let (module, consent): (ModuleChoice, _) = match action {
        TerraformAction::Stack(module) => return stack(app, &module.into()),
        TerraformAction::Plan(module) => (module.into(), None),
        TerraformAction::Apply { module, consent } => (module.into(), Some(consent)),
    };
    let stop = StopRequests::listen().map_err(|cause| Problem::new(ProblemCode::Internal, cause))?;
    let mut follower = Follower { app, stop, lines_shown: 0, is_stopping: false };
    for folder in app.pick_up_runs(Some(&module.folder)) {
        follower.see_out(&folder).await?;
    }
    let folder = app.start_run(&module)?;
    let result = follower.attend(&folder, consent.as_ref()).await;
    app.dismiss_run(&folder);
    result
}

impl Follower<'_> {
    /// Lets a run that an earlier Fitout left come to its end, or to its next question.
    async fn see_out(&mut self, folder: &Path) -> Result<()> {
        output::progress("Picking up the run that an earlier Fitout left here.");
        let run = self.follow(folder).await?;
        self.app.dismiss_run(folder);
        self.lines_shown = 0;
        // Its failure may be one after which nothing must be applied.
        if self.is_stopping || run.problem.is_some() {
            return conclude(run);
        }
        output::progress("");
        Ok(())
    }

    async fn attend(&mut self, folder: &Path, consent: Option<&Consent>) -> Result<()> {
        loop {
            let run = self.follow(folder).await?;
            let (turn, is_untouched) = (run.progress.turn, run.progress.applied_stages.is_empty());
            match run.progress.phase.clone() {
                Phase::NeedsVariables { variables } => {
                    let values = self.ask(is_untouched, move || ask_for(&variables)).await?;
                    self.app.give_variables(folder, turn, values)?;
                }
                Phase::NeedsStages { places } => {
                    output::progress(&format!(
                        "\nThe count or for_each at {} is unknown until part of this exists, so it takes stages.\n\
                         Stage 1 is {}, with whatever that depends on.\n",
                        places.join(", "),
                        run.progress.targets.join(", "),
                    ));
                    self.app.accept_stages(folder, turn)?;
                }
                Phase::Review => {
                    let review = self.app.review_plan(folder, turn).await?;
                    let text = describe(&run, &review);
                    let Some(consent) = consent.cloned() else {
                        output::result(&text);
                        return Ok(());
                    };
                    output::progress(&format!("\n{text}\n"));
                    let typed = self.ask(is_untouched, move || ask_to_apply(&review, consent, is_untouched)).await?;
                    self.app.apply_plan(folder, turn, typed.as_deref())?;
                }
                _ => return conclude(run),
            }
        }
    }

    /// Prints the run's output until it ends or has a question.
    async fn follow(&mut self, folder: &Path) -> Result<RunView> {
        let bar = Bar::new("resources");
        loop {
            let run = self.app.run_in(folder)?;
            let lines = self.app.run_log(folder, Some(self.lines_shown))?;
            self.lines_shown += lines.len();
            // An error is either answered by the next step, or told in full at the end.
            for line in lines.iter().filter(|line| line.level != "error") {
                output::progress(&format!("{:6.1}s  {}", line.seconds, line.text.replace('\n', "\n         ")));
            }
            let resources = &run.progress.resources;
            bar.set(resources.iter().filter(|each| each.state == ResourceState::Done).count(), resources.len());
            if run.progress.is_finished() || run.progress.is_waiting() && !self.is_stopping {
                return Ok(run);
            }
            tokio::select! {
                () = tokio::time::sleep(FOLLOW_EVERY) => {}
                () = self.stop.next() => {
                    output::progress("Stopping. Waiting for Terraform to save its state and release its lock.");
                    self.is_stopping = true;
                    self.app.cancel_run(folder)?;
                }
            }
        }
    }

    async fn ask<T: Send + 'static>(
        &mut self,
        is_untouched: bool,
        question: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        tokio::select! {
            biased;
            () = self.stop.next() => Err(cancelled(is_untouched)),
            answer = tokio::task::spawn_blocking(question) => answer.map_err(|_| cancelled(is_untouched))?,
        }
    }
}

fn ask_for(variables: &[Variable]) -> Result<BTreeMap<String, String>> {
    let missing = || {
        let names: Vec<_> = variables.iter().map(|variable| variable.name.as_str()).collect();
        Problem::new(ProblemCode::Incomplete, format!("These variables have no value: {}.", names.join(", ")))
            .hint("Give them with --var-file, or as TF_VAR_name.")
    };
    if !prompt::is_possible() {
        return Err(missing());
    }
    let ask = |Variable { name, description, sensitive, .. }: &Variable| {
        description.iter().for_each(|description| output::progress(description));
        output::question(&format!("var.{name}: "));
        let value = if *sensitive { rpassword::read_password().map_err(|_| missing())? } else { prompt::ask("") };
        Ok((name.clone(), value))
    };
    variables.iter().map(ask).collect()
}

/// Returns the name that confirms it, if one was given.
fn ask_to_apply(review: &PlanReview, Consent { yes, confirm }: Consent, is_untouched: bool) -> Result<Option<String>> {
    let needed = review.confirmation.as_ref().filter(|needed| confirm.as_ref() != Some(&needed.name));
    let refused = |why: &str, hint: String| {
        Err(Problem::new(ProblemCode::NeedsConfirmation, format!("{why} The plan was not applied.")).hint(hint))
    };
    match needed {
        None if yes => Ok(confirm),
        None if !prompt::is_possible() => {
            refused("There is no terminal to ask on.", "Add --yes to go on without asking.".into())
        }
        None if prompt::agrees("Apply this plan?") => Ok(confirm),
        None => Err(cancelled(is_untouched)),
        Some(needed) if !prompt::is_possible() => {
            refused(&needed.reason, format!("Add --yes --confirm {}.", needed.name))
        }
        Some(needed) => Ok(Some(prompt::ask(&format!("{} Type {} to go on: ", needed.reason, needed.name)))),
    }
}

fn describe(run: &RunView, PlanReview { plan, summary, findings, .. }: &PlanReview) -> String {
    let because =
        |reason: &Option<String>| reason.as_ref().map(|reason| format!(", since {reason}")).unwrap_or_default();
    let mut lines = Vec::new();
    for cluster in &plan.lost_clusters {
        let fate = if cluster.action == Action::Delete { "destroyed" } else { "replaced" };
        lines.push(format!("! The cluster {} is {fate}{}.", cluster.name, because(&cluster.reason)));
        lines.extend(
            (!cluster.releases.is_empty())
                .then(|| format!("  These releases go with it: {}", cluster.releases.join(", "))),
        );
        lines.extend(
            (!cluster.asked)
                .then(|| "  It is not connected or did not answer, so it may hold releases not named here.".into()),
        );
    }
    lines.extend(
        plan.lost_items
            .iter()
            .map(|lost| format!("! {} loses from {}: {}", lost.address, lost.path, lost.items.join(", "))),
    );
    lines.extend(findings.iter().map(|finding| format!("! {}", check::describe(finding))));
    lines.extend((!lines.is_empty()).then(String::new));

    for change in &plan.changes {
        lines.push(format!("  {:7}  {}{}", change.action.verb(), change.address, because(&change.reason)));
        for field in change.fields.iter().filter(|_| change.action != Action::Create) {
            let [before, after] = [&field.before, &field.after].map(|side| side.as_deref().unwrap_or("null"));
            lines.push(
                format!("  {}: {before} → {after}", field.path)
                    .lines()
                    .map(|line| format!("{:11}{line}", ""))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
    }
    lines.extend(plan.outputs.iter().map(|name| format!("  output   {name}")));
    let progress = &run.progress;
    let stage = match (progress.targets.is_empty(), progress.applied_stages.len()) {
        (true, 0) => String::new(),
        (true, _) => " This is the last stage.".into(),
        (false, done) => format!(" This is stage {}; the rest is planned once it is applied.", done + 1),
    };
    lines.push(format!("\n{summary}, in workspace {}.{stage}", progress.workspace));
    lines.join("\n")
}

fn conclude(run: RunView) -> Result<()> {
    match (run.problem, run.progress.phase) {
        (Some(problem), _) => Err(problem),
        (None, Phase::Succeeded { changed }) => {
            output::result(&format!("{}.", run.headline));
            if changed && run.progress.folder.join(fitout_app::terraform::STACK_FILE).exists() {
                output::progress("This folder has a stack. `fitout apply` installs it.");
            }
            Ok(())
        }
        (None, phase) => Err(cancelled(phase == Phase::Cancelled { changed: false })),
    }
}

fn cancelled(is_untouched: bool) -> Problem {
    match is_untouched {
        true => super::change::declined(),
        false => Problem::new(ProblemCode::Cancelled, "Cancelled. What was applied so far stays, and is in state."),
    }
}

fn stack(app: &App, module: &ModuleChoice) -> Result<()> {
    let stack = app.stack_from_provisioners(module, true)?;
    stack.notes.iter().for_each(|note| output::progress(&format!("note: {note}")));
    output::result(&format!("Wrote {} to {}.", stack.releases.join(", "), stack.file.display()));
    output::progress("Remove those provisioners; `fitout plan` shows what the stack would install.");
    Ok(())
}
