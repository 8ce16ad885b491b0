//! Tables of releases and of revisions.

use fitout_app::{App, Listing, Placed, Release, ReleaseId, Result, Tool};
use serde_json::json;

use super::summary;
use crate::args::Format;
use crate::args::releases::ListArgs;
use crate::output;

const MIGRATE: &str =
    "Helm 2 releases are listed read-only. Convert each with Helm 3's 2to3 plugin: helm 2to3 convert NAME.";

pub async fn list(app: &App, ListArgs { target, updates, compare, format }: ListArgs) -> Result<()> {
    if !compare.is_empty() {
        return comparison(app, compare, format).await;
    }
    let context = app.resolve_context(target.context.as_deref())?;
    let Listing { releases, confined_to } = app.releases(&context, target.namespace.as_deref()).await?;
    if let Some(namespaces) = confined_to {
        let (plural, names) = (if namespaces.len() == 1 { "" } else { "s" }, namespaces.join(", "));
        output::progress(&format!(
            "You may not list every namespace, so this covers only the namespace{plural} {names}."
        ));
    }
    let found = if updates { app.updates(&context, &releases).await? } else { Vec::new() };
    let update = |release: &Release| {
        found.iter().find(|it| (&it.namespace, &it.name) == (&release.namespace, &release.name)).map(|it| &it.latest)
    };
    let row = |release: &Release| {
        let [revision, status, chart, updated] = summary(release);
        let chart = update(release).map_or(chart.clone(), |latest| format!("{chart} (update: {latest})"));
        let managed = |tool| format!("{status} ({})", output::word(tool));
        let status = release.manager.as_ref().map_or(status.clone(), |manager| managed(manager.tool));
        let workloads = release.workloads.as_ref().map_or("-".into(), ToString::to_string);
        [release.name.clone(), release.namespace.clone(), revision, status, workloads, chart, updated]
    };
    match (format.json, updates) {
        (true, false) => output::json(&releases),
        (true, true) => output::json(&Vec::from_iter(releases.iter().map(|release| {
            let mut json = json!(release);
            json["update"] = json!(update(release));
            json
        }))),
        (false, _) => output::table(
            ["NAME", "NAMESPACE", "REVISION", "STATUS", "WORKLOADS", "CHART", "UPDATED"],
            releases.iter().map(row),
            &format!("No releases on {context}."),
        ),
    }
    if releases.iter().any(|release| release.is_of(Tool::Tiller)) {
        output::progress(MIGRATE);
    }
    Ok(())
}

/// Prints what worked, and then fails for the first cluster that did not answer.
async fn comparison(app: &App, contexts: Vec<String>, format: Format) -> Result<()> {
    let comparison = app.compare_releases(contexts).await;
    let rows = comparison.rows.iter().flat_map(|row| {
        comparison.clusters.iter().zip(&row.cells).flat_map(move |(cluster, cell)| {
            let version = |it: &Placed| format!("{}{}", it.version, if it.behind { " (behind)" } else { "" });
            let mut places: Vec<_> = cell.iter().map(|it| (it.namespace.clone(), version(it))).collect();
            places.extend((cell.is_empty() && cluster.problem.is_none()).then(|| ("-".into(), "not installed".into())));
            let line = move |(namespace, version)| {
                [row.name.clone(), row.chart.clone(), cluster.context.clone(), namespace, version]
            };
            places.into_iter().map(line)
        })
    });
    match format.json {
        true => output::json(&comparison),
        false => output::table(["NAME", "CHART", "CONTEXT", "NAMESPACE", "VERSION"], rows, "No releases."),
    }
    comparison.clusters.into_iter().find_map(|cluster| cluster.problem).map_or(Ok(()), Err)
}

pub async fn history(app: &App, id: &ReleaseId, format: Format) -> Result<()> {
    let history = app.release_history(id).await?;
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
