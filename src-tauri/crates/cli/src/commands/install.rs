//! `install`: review, ask, run and follow.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use fitout_app::{App, Change, ChartRef, InstallRequest, Level, Overrides, Problem, ProblemCode, Result, Review};
use similar::TextDiff;

use super::releases::{readiness, resolve};
use crate::args::InstallArgs;
use crate::{output, prompt};

const FOLLOW_EVERY: Duration = Duration::from_millis(50);

pub async fn run(app: &Arc<App>, args: InstallArgs) -> Result<()> {
    let result = async {
        let agreed =
            tokio::select! { agreed = review(app, args) => agreed?, () = stop_signal() => return Err(declined()) };
        let Some((review, confirmation)) = agreed else { return Ok(()) };
        follow(app, app.start_install(review.id, confirmation.as_deref()).await?).await
    };
    let result = result.await;
    app.clean_up();
    result
}

/// The review and the typed confirmation, unless this is a dry run.
async fn review(app: &App, args: InstallArgs) -> Result<Option<(Review, Option<String>)>> {
    let InstallArgs { name, chart, repo, version, target, values, dry_run, yes, confirm, timeout } = args;
    let (context, namespace) = resolve(app, &target)?;
    let chart = app.open_chart(&ChartRef { chart, repo, version }).await?.id;
    let values = if values.is_empty() { Overrides::Installed } else { Overrides::Files(values) };
    let review = app.review_install(InstallRequest { context, namespace, name, chart, values, timeout }).await?;
    if dry_run {
        output::result(&describe(&review));
        return Ok(None);
    }
    output::progress(&(describe(&review) + "\n"));

    let (context, production) = (review.context.clone(), review.production);
    let unasked = |message: String, hint: String| Err(Problem::new(ProblemCode::NeedsConfirmation, message).hint(hint));
    let ask = move || match (production, prompt::is_possible()) {
        (true, _) if confirm.is_some() => Ok(confirm),
        (true, true) => Ok(Some(prompt::ask(&format!("{context} is production. Type its name to go on: ")))),
        (true, false) => unasked(
            format!("“{context}” is marked production, so nothing was changed."),
            "Add --confirm with the context's name.".into(),
        ),
        (false, _) if yes => Ok(None),
        (false, true) => prompt::agrees("Go on?").then_some(None).ok_or_else(declined),
        (false, false) => unasked(
            "There is no terminal to ask on, so nothing was changed.".into(),
            "Add --yes to go on without asking.".into(),
        ),
    };
    let confirmation = tokio::task::spawn_blocking(ask).await.map_err(|_| declined())??;
    Ok(Some((review, confirmation)))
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
            let diff = TextDiff::configure()
                .timeout(Duration::from_secs(1))
                .diff_lines(&object.before, &object.after)
                .unified_diff()
                .context_radius(2)
                .to_string();
            lines.extend(
                diff.lines()
                    .skip(1)
                    .map(|line| format!("          {}", if line.starts_with("@@") { " …" } else { line })),
            );
        }
    }
    let unchanged = review.objects.iter().filter(|object| object.change == Change::Unchanged).count();
    lines.extend((unchanged > 0).then(|| format!("  {unchanged} unchanged")));
    lines.extend(review.warnings.iter().map(|warning| format!("\nwarning: {warning}")));
    lines.join("\n")
}

async fn follow(app: &App, id: u32) -> Result<()> {
    let (mut lines_shown, mut states_shown) = (0, HashSet::new());
    let mut stop = Box::pin(stop_signal());
    loop {
        tokio::select! {
            () = tokio::time::sleep(FOLLOW_EVERY) => {}
            () = &mut stop => {
                output::progress("Stopping. Waiting for Helm to record the release's state.");
                app.cancel_install(id);
                stop.set(stop_signal());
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
            install.problem.map_or(Ok(()), Err)?;
            let done = if install.upgrade { "Upgraded" } else { "Installed" };
            output::result(
                format!(
                    "{done} {} in {} on {}.\n\n{}",
                    install.name, install.namespace, install.context, install.notes
                )
                .trim_end(),
            );
            return Ok(());
        }
    }
}

fn declined() -> Problem {
    Problem::new(ProblemCode::Cancelled, "Cancelled. Nothing was changed.")
}

/// Ctrl-C, or the signal with which CI ends a job.
async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    tokio::signal::ctrl_c().await.ok();
}
