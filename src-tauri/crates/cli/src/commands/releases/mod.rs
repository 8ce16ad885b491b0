//! `releases` and `release`.

mod inspect;
mod list;
mod repair;

use std::process::ExitCode;
use std::sync::Arc;

use fitout_app::{App, Problem, ProblemCode, Recovery, Release, ReleaseDetail, ReleaseId, Repair, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub use self::list::list;
use crate::args::Target;
use crate::args::releases::{ReleaseAction, Revision, Way};
use crate::output;

pub async fn run(app: &Arc<App>, action: ReleaseAction) -> Result<ExitCode> {
    let named = action.release();
    let (context, namespace) = resolve(app, &named.target)?;
    let id = ReleaseId { context, namespace, name: named.name.clone() };
    match act(app, &id, action).await {
        Err(problem) if problem.code == ProblemCode::NotFound => Err(with_namesakes(app, &id, problem).await),
        outcome => outcome,
    }
}

/// Says where a release of this name is, if not where it was looked for.
async fn with_namesakes(app: &App, id: &ReleaseId, problem: Problem) -> Problem {
    let all = app.releases(&id.context, None).await.unwrap_or_default().releases;
    let homes: Vec<_> = all.into_iter().filter(|it| it.name == id.name).map(|it| it.namespace).collect();
    if homes.is_empty() || homes.contains(&id.namespace) {
        return problem;
    }
    problem.hint(format!("Use -n {}.", homes.join(" or -n ")))
}

async fn act(app: &Arc<App>, id: &ReleaseId, action: ReleaseAction) -> Result<ExitCode> {
    match action {
        ReleaseAction::Status(listed) => inspect::status(app, id, listed.format).await?,
        ReleaseAction::History(listed) => list::history(app, id, listed.format).await?,
        ReleaseAction::Logs(listed) => inspect::logs(app, id, listed.format).await?,
        ReleaseAction::Values { revision, all: true } => document(&detail(app, id, &revision).await?.all_values),
        ReleaseAction::Values { revision, all: false } => document(&detail(app, id, &revision).await?.values),
        ReleaseAction::Manifest(revision) => document(&detail(app, id, &revision).await?.manifest),
        ReleaseAction::Notes(revision) => document(&detail(app, id, &revision).await?.notes),
        ReleaseAction::Diff { listed, from, to, reveal } => {
            inspect::diff(app, id, listed.format, (from, to), reveal).await?
        }
        ReleaseAction::Drift { listed, exit_code } => {
            let matches = inspect::drift(app, id, listed.format).await?;
            return Ok(if matches || !exit_code { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        ReleaseAction::Rollback { change, revision, data } => {
            repair::run(app, id, change, Repair::Rollback { revision }, data.delete_data).await?
        }
        ReleaseAction::Test(change) => repair::run(app, id, change, Repair::Test, false).await?,
        ReleaseAction::Recover { change, by, data } => {
            let way = by.map(|way| match way {
                Way::Rollback => Recovery::Rollback,
                Way::Finish => Recovery::Finish,
                Way::Unlock => Recovery::Unlock,
            });
            repair::run(app, id, change, Repair::Recover { way }, data.delete_data).await?
        }
        ReleaseAction::Uninstall { change, data } => {
            repair::run(app, id, change, Repair::Uninstall, data.delete_data).await?
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The context and namespace, settled once.
pub fn resolve(app: &App, target: &Target) -> Result<(String, String)> {
    let context = app.resolve_context(target.context.as_deref())?;
    let namespace = target.namespace.clone().map_or_else(|| app.default_namespace(&context), Ok)?;
    Ok((context, namespace))
}

async fn detail(app: &App, id: &ReleaseId, revision: &Revision) -> Result<ReleaseDetail> {
    app.release(&id.context, &id.namespace, &id.name, revision.number, revision.reveal).await
}

fn document(text: &str) {
    output::result(text);
    if text.contains(fitout_app::MASK) {
        output::progress("Secrets are masked. --reveal shows them.");
    }
}

fn summary(release: &Release) -> [String; 4] {
    let chart = match &release.unreadable {
        Some(reason) => format!("unreadable: {reason}"),
        None if release.chart.is_empty() => "-".into(),
        None => format!("{} {}", release.chart, release.version),
    };
    [release.revision.to_string(), release.status.to_string(), chart, local_time(release.updated.as_deref())]
}

fn local_time(time: Option<&str>) -> String {
    time.and_then(|time| in_local_zone(time, "%F %R")).unwrap_or("-".into())
}

fn in_local_zone(time: &str, format: &str) -> Option<String> {
    Some(time.parse::<Timestamp>().ok()?.to_zoned(TimeZone::system()).strftime(format).to_string())
}
