//! `install`: review, ask, run and follow.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use fitout_app::{
    App, Change, ChartRef, Install, InstallRequest, Level, Overrides, Problem, ProblemCode, Result, Review,
    StopRequests,
};
use similar::TextDiff;

use super::releases::{readiness, resolve};
use crate::args::install::InstallArgs;
use crate::{output, prompt};

const FOLLOW_EVERY: Duration = Duration::from_millis(50);

pub async fn run(app: &Arc<App>, args: InstallArgs) -> Result<()> {
    let result = review_and_install(app, args).await;
    app.clean_up();
    result
}

async fn review_and_install(app: &Arc<App>, args: InstallArgs) -> Result<()> {
    let mut stop = StopRequests::listen().map_err(|cause| Problem::new(ProblemCode::Internal, cause))?;
    let start = async {
        let Some((review, confirmation)) = review(app, args).await? else { return Ok(None) };
        app.start_install(review.id, confirmation.as_deref()).await.map(Some)
    };
    let started = tokio::select! { started = start => started?, () = stop.next() => return Err(declined()) };
    match started {
        Some(id) => follow(app, id, stop).await,
        None => Ok(()),
    }
}

/// The review and the typed confirmation, unless this is a dry run.
async fn review(app: &App, args: InstallArgs) -> Result<Option<(Review, Option<String>)>> {
    let InstallArgs { name, chart, repo, version, target, values, dry_run, yes, confirm, timeout } = args;
    let (context, namespace) = resolve(app, &target)?;
    if let Some(other) = confirm.as_ref().filter(|typed| **typed != context) {
        let message = format!("--confirm names “{other}”, but this would change “{context}”.");
        return Err(Problem::new(ProblemCode::NeedsConfirmation, message).hint("Name the cluster with --context."));
    }
    let chart = app.open_chart(&ChartRef { chart, repo, version }).await?.id;
    let values = if values.is_empty() { Overrides::Installed } else { Overrides::Files(values) };
    let review = app.review_install(InstallRequest { context, namespace, name, chart, values, timeout }).await?;
    if dry_run {
        output::result(&describe(&review));
        return Ok(None);
    }
    output::progress(&(describe(&review) + "\n"));

    let (context, production) = (review.context.clone(), review.production);
    let asked = tokio::task::spawn_blocking(move || ask(&context, production, yes, confirm));
    let confirmation = asked.await.map_err(|_| declined())??;
    Ok(Some((review, confirmation)))
}

/// Asks what the options leave open. Returns the context's name, if the user gave it.
fn ask(context: &str, production: bool, yes: bool, confirm: Option<String>) -> Result<Option<String>> {
    let needs_name = production && confirm.is_none();
    if yes && !needs_name {
        return Ok(confirm);
    }
    if !prompt::is_possible() {
        let (why, hint) = match needs_name {
            true => (format!("“{context}” is marked production"), "Add --yes, and --confirm with the context's name."),
            false => ("There is no terminal to ask on".into(), "Add --yes to go on without asking."),
        };
        return Err(Problem::new(ProblemCode::NeedsConfirmation, format!("{why}, so nothing was changed.")).hint(hint));
    }
    if needs_name {
        return Ok(Some(prompt::ask(&format!("{context} is production. Type its name to go on: "))));
    }
    if prompt::agrees("Go on?") { Ok(confirm) } else { Err(declined()) }
}

fn describe(review: &Review) -> String {
    let Review { name, chart, version, namespace, context, server, .. } = review;
    let action = match &review.upgrades {
        Some(release) => {
            format!("Upgrade {name} from {} {} (revision {}) to", release.chart, release.version, release.revision)
        }
        None => format!("Install {name} from"),
    };
    let new = if review.creates_namespace { "the new " } else { "" };
    let mut lines = vec![
        format!("{action} {chart} {version}"),
        format!("in {new}namespace {namespace} on {context} ({server})"),
        String::new(),
    ];
    for object in review.objects.iter().filter(|object| object.change != Change::Unchanged) {
        let verb = if object.hooks.is_empty() { output::word(object.change) } else { "hook".into() };
        lines.push(format!("  {verb:6}  {} {}", object.kind, object.name));
        if object.change == Change::Update {
            lines.extend(diff(&object.before, &object.after));
        }
    }
    let unchanged = review.objects.iter().filter(|object| object.change == Change::Unchanged).count();
    lines.extend((unchanged > 0).then(|| format!("  {unchanged} unchanged")));
    lines.extend(review.warnings.iter().map(|warning| format!("\nwarning: {warning}")));
    lines.join("\n")
}

/// Indented, and with an ellipsis between its parts in place of line numbers.
fn diff(before: &str, after: &str) -> Vec<String> {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after);
    let text = diff.unified_diff().context_radius(2).to_string();
    let lines = text.lines().skip(1).map(|line| if line.starts_with("@@") { " …" } else { line });
    lines.map(|line| format!("{:10}{line}", "")).collect()
}

async fn follow(app: &App, id: u32, mut stop: StopRequests) -> Result<()> {
    let (mut lines_shown, mut states_shown) = (0, HashSet::new());
    loop {
        tokio::select! {
            () = tokio::time::sleep(FOLLOW_EVERY) => {}
            () = stop.next() => {
                output::progress("Stopping. Waiting for Helm to record the release's state.");
                app.cancel_install(id);
            }
        }
        let Some(install) = app.installs().into_iter().find(|install| install.id == id) else { return Ok(()) };
        // The problem at the end says it better than Helm's own last lines.
        let log = install.log.iter().take_while(|line| line.level != Level::Error).skip(lines_shown);
        log.for_each(|line| output::progress(&format!("{:6.1}s  {}", line.seconds, line.text)));
        lines_shown = install.log.len();
        let states =
            install.workloads.iter().map(|workload| format!("{:9}{} {}", "", workload.kind, readiness(workload)));
        states.filter(|state| states_shown.insert(state.clone())).for_each(|state| output::progress(&state));

        if !install.is_running() {
            if let Some(problem) = install.problem {
                return Err(problem);
            }
            let done = if install.upgrade { "Upgraded" } else { "Installed" };
            let Install { name, namespace, context, notes, .. } = install;
            output::result(format!("{done} {name} in {namespace} on {context}.\n\n{notes}").trim_end());
            return Ok(());
        }
    }
}

fn declined() -> Problem {
    Problem::new(ProblemCode::Cancelled, "Cancelled. Nothing was changed.")
}
