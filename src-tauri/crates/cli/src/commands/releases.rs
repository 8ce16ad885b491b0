//! `releases` and `release`.

use fitout_app::{App, Listing, Release, ReleaseDetail, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::args::releases::{NamedRelease, ReleaseView, Revision};
use crate::args::{Format, Target};
use crate::output;

pub async fn list(app: &App, target: &Target, format: Format) -> Result<()> {
    let context = app.resolve_context(target.context.as_deref())?;
    let Listing { releases, confined_to } = app.releases(&context, target.namespace.as_deref()).await?;
    if let Some(namespace) = confined_to {
        output::progress(&format!("You may not list every namespace, so this covers only the namespace {namespace}."));
    }
    let row = |release: &Release| {
        let [revision, status, chart, updated] = summary(release);
        [release.name.clone(), release.namespace.clone(), revision, status, chart, updated]
    };
    match format.json {
        true => output::json(&releases),
        false => output::table(
            ["NAME", "NAMESPACE", "REVISION", "STATUS", "CHART", "UPDATED"],
            releases.iter().map(row),
            &format!("No releases on {context}."),
        ),
    }
    Ok(())
}

pub async fn show(app: &App, view: ReleaseView) -> Result<()> {
    let text = match view {
        ReleaseView::Status { release, format } => return status(app, &release, format).await,
        ReleaseView::History { release, format } => return history(app, &release, format).await,
        ReleaseView::Values { revision, all: true } => detail(app, &revision).await?.all_values,
        ReleaseView::Values { revision, all: false } => detail(app, &revision).await?.values,
        ReleaseView::Manifest(revision) => detail(app, &revision).await?.manifest,
        ReleaseView::Notes(revision) => detail(app, &revision).await?.notes,
    };
    output::result(&text);
    if text.contains(fitout_app::MASK) {
        output::progress("Secrets are masked. --reveal shows them.");
    }
    Ok(())
}

/// The context and namespace, settled once.
pub fn resolve(app: &App, target: &Target) -> Result<(String, String)> {
    let context = app.resolve_context(target.context.as_deref())?;
    let namespace = target.namespace.clone().map_or_else(|| app.default_namespace(&context), Ok)?;
    Ok((context, namespace))
}

async fn detail(app: &App, Revision { release, number, reveal }: &Revision) -> Result<ReleaseDetail> {
    let (context, namespace) = resolve(app, &release.target)?;
    app.release(&context, &namespace, &release.name, *number, *reveal).await
}

async fn status(app: &App, NamedRelease { name, target }: &NamedRelease, format: Format) -> Result<()> {
    let (context, namespace) = resolve(app, target)?;
    let (detail, workloads) = tokio::try_join!(
        app.release(&context, &namespace, name, None, false),
        app.release_workloads(&context, &namespace, name)
    )?;
    if format.json {
        output::json(&json!({"release": detail.release, "workloads": workloads}));
        return Ok(());
    }
    let [revision, status, chart, updated] = summary(&detail.release);
    let facts = [
        ("Status", status),
        ("Revision", revision),
        ("Chart", chart),
        ("Updated", updated),
        ("Helm says", detail.release.description),
    ];
    let facts = facts.map(|(label, value)| [label.into(), value]);
    let workloads = workloads.iter().map(|workload| [workload.kind.clone(), readiness(workload)]);
    output::result(&output::columns(facts.into_iter().chain(workloads)));
    Ok(())
}

pub fn readiness(workload: &fitout_app::Workload) -> String {
    let trouble = workload.trouble.as_ref().map_or(String::new(), |trouble| format!(". {trouble}"));
    format!("{}: {}/{} ready{trouble}", workload.name, workload.ready, workload.wanted)
}

async fn history(app: &App, NamedRelease { name, target }: &NamedRelease, format: Format) -> Result<()> {
    let (context, namespace) = resolve(app, target)?;
    let history = app.release_history(&context, &namespace, name).await?;
    let row = |release: &Release| {
        let [revision, status, chart, updated] = summary(release);
        [revision, status, chart, updated, release.description.clone()]
    };
    match format.json {
        true => output::json(&history),
        false => output::table(
            ["REVISION", "STATUS", "CHART", "UPDATED", "DESCRIPTION"],
            history.iter().map(row),
            "No revisions.",
        ),
    }
    Ok(())
}

fn summary(release: &Release) -> [String; 4] {
    let chart = release
        .unreadable
        .as_ref()
        .map_or_else(|| format!("{} {}", release.chart, release.version), |reason| format!("unreadable: {reason}"));
    let updated = release.updated.as_ref().and_then(|time| time.parse::<Timestamp>().ok());
    let updated = updated.map_or("-".into(), |time| time.to_zoned(TimeZone::system()).strftime("%F %R").to_string());
    [release.revision.to_string(), release.status.to_string(), chart, updated]
}
