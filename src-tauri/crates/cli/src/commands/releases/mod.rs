//! `releases` and `release`.

mod inspect;
mod list;
mod repair;

use std::process::ExitCode;
use std::sync::Arc;

use fitout_app::{App, Recovery, Release, ReleaseDetail, ReleaseId, Repair, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub use self::list::list;
use crate::args::Target;
use crate::args::releases::{NamedRelease, ReleaseAction, Revision, Way};
use crate::output;

pub async fn run(app: &Arc<App>, action: ReleaseAction) -> Result<ExitCode> {
    match action {
        ReleaseAction::Status(listed) => inspect::status(app, &listed).await?,
        ReleaseAction::History(listed) => list::history(app, &listed).await?,
        ReleaseAction::Values { revision, all: true } => document(&detail(app, &revision).await?.all_values),
        ReleaseAction::Values { revision, all: false } => document(&detail(app, &revision).await?.values),
        ReleaseAction::Manifest(revision) => document(&detail(app, &revision).await?.manifest),
        ReleaseAction::Notes(revision) => document(&detail(app, &revision).await?.notes),
        ReleaseAction::Diff { listed, from, to, reveal } => inspect::diff(app, &listed, (from, to), reveal).await?,
        ReleaseAction::Drift { listed, exit_code } => {
            let matches = inspect::drift(app, &listed).await?;
            return Ok(if matches || !exit_code { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        ReleaseAction::Rollback { change, revision, data } => {
            repair::run(app, change, Repair::Rollback { revision }, data.delete_data).await?
        }
        ReleaseAction::Test(change) => repair::run(app, change, Repair::Test, false).await?,
        ReleaseAction::Recover { change, by, data } => {
            let way = by.map(|way| match way {
                Way::Rollback => Recovery::Rollback,
                Way::Finish => Recovery::Finish,
                Way::Unlock => Recovery::Unlock,
            });
            repair::run(app, change, Repair::Recover { way }, data.delete_data).await?
        }
        ReleaseAction::Uninstall { change, data } => {
            repair::run(app, change, Repair::Uninstall, data.delete_data).await?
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

fn identify(app: &App, NamedRelease { name, target }: &NamedRelease) -> Result<ReleaseId> {
    let (context, namespace) = resolve(app, target)?;
    Ok(ReleaseId { context, namespace, name: name.clone() })
}

async fn detail(app: &App, Revision { release, number, reveal }: &Revision) -> Result<ReleaseDetail> {
    let ReleaseId { context, namespace, name } = identify(app, release)?;
    app.release(&context, &namespace, &name, *number, *reveal).await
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
    let time = time.and_then(|time| time.parse::<Timestamp>().ok());
    time.map_or("-".into(), |time| time.to_zoned(TimeZone::system()).strftime("%F %R").to_string())
}
