//! `clusters`, `watch`, `sources`, `kubeconfig` and `connect`.

use std::collections::HashSet;
use std::process::ExitCode;

use fitout_app::{App, ConnectOptions, FoundCluster, ProblemCode, Result, Scan};
use serde_json::json;

use crate::args::Format;
use crate::args::clusters::{ClusterInState, Places, SourceAction};
use crate::output::{self, word};
use crate::prompt;

/// What could be read is listed even if something else could not.
pub fn list(app: &App, places: &Places, format: Format) -> Result<ExitCode> {
    let (mut clusters, mut problems, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
    let scan = app.scan(&places.paths, places.remote)?;
    for source in app.sources_in(&scan) {
        for run in source.runs.iter().filter(|_| !format.json) {
            output::progress(&format!("note: {} running: {}, since {}", run.operation, run.who, run.since));
        }

        clusters.extend(source.clusters.into_iter().filter(|cluster| ids.insert(cluster.id.clone())));
        problems
            .extend(source.problems.into_iter().chain(source.remotes.into_iter().filter_map(|remote| remote.problem)));
    }
    if format.json {
        output::json(&clusters);
    } else if problems.is_empty() || !clusters.is_empty() {
        let header = ["NAME", "PROVIDER", "LOCATION", "AUTH", "STATUS", "ADDRESS", "SOURCE"];
        output::table(header, clusters.iter().map(row), "No clusters. Terraform may not have applied any yet.");
    }
    for note in scan.unread() {
        output::progress(&if format.json { output::json_line(&note) } else { output::describe("note", &note) });
    }
    Ok(output::problems(&problems, format.json))
}

fn row(cluster: &FoundCluster) -> [String; 7] {
    let status = match &cluster.context {
        _ if cluster.stale => "stale".into(),
        _ if !cluster.missing.is_empty() => format!("lacks {}", cluster.missing.join(", ")),
        _ if cluster.tainted => "tainted".into(),
        Some(context) if *context != cluster.name => format!("connected as {context}"),
        Some(_) => "connected".into(),
        None => "found".into(),
    };
    let here = std::env::current_dir().unwrap_or_default();
    let source = std::path::Path::new(&cluster.source)
        .strip_prefix(here)
        .map_or(cluster.source.clone(), |path| path.display().to_string());
    let location = cluster.location.clone().unwrap_or_else(|| "-".into());
    [
        cluster.name.clone(),
        word(cluster.provider),
        location,
        word(cluster.auth),
        status,
        cluster.address.clone(),
        source,
    ]
}

pub fn watch(app: &App, places: &Places, format: Format) -> Result<()> {
    app.watch(&places.paths, places.remote, |event| match event {
        Ok(event) if format.json => output::result(&output::json_line(&event)),
        Ok(event) => {
            let what = if event.recreated { "re-created".into() } else { word(event.event) };
            output::result(&output::columns([[
                format!("{what:10}"),
                event.cluster.name,
                event.cluster.address,
                event.cluster.source,
            ]]))
        }
        Err(problem) => {
            output::problems(&[problem], format.json);
            true
        }
    })
}

pub fn sources(app: &App, action: Option<SourceAction>, format: Format) -> Result<()> {
    match action {
        Some(SourceAction::Add { path }) => {
            output::progress(&format!("Watching {}.", app.add_source(&path)?.display()))
        }
        Some(SourceAction::Remove { path }) => {
            app.remove_source(&path)?;
            output::progress(&format!("No longer watching {}.", path.display()));
        }
        Some(SourceAction::Remote { folder, off }) => {
            app.set_remote(&folder, !off)?;
            output::progress(&format!(
                "{} the remote state of {}.",
                if off { "No longer reading" } else { "Reading" },
                folder.display()
            ));
        }
        None if format.json => {
            output::json(&app.sources()?.iter().map(|source| json!({"path": source.path})).collect::<Vec<_>>())
        }
        None => output::table(
            ["PATH"],
            app.sources()?.into_iter().map(|source| [source.path]),
            "No folders are being watched.",
        ),
    }
    Ok(())
}

pub fn kubeconfig(app: &App, wanted: &ClusterInState) -> Result<()> {
    let text = with_approval(app, wanted, false, |scan, options| {
        app.standalone_kubeconfig(scan, wanted.which.cluster.as_deref(), options)
    })?;
    output::result(&text);
    Ok(())
}

pub fn connect(app: &App, wanted: &ClusterInState, make_current: bool) -> Result<()> {
    let (plan, name) = with_approval(app, wanted, make_current, |scan, options| {
        let cluster = wanted.which.cluster.as_deref();
        Ok((app.plan_connect(scan, cluster, options)?, app.connect(scan, cluster, options)?))
    })?;
    let done = if plan.refreshes { format!("Refreshed {name} in") } else { format!("Added {name} to") };
    output::result(&format!(
        "{done} {}.{}",
        plan.file,
        if make_current { " It is now the current context." } else { "" }
    ));
    if plan.plugin.is_some() {
        output::progress(&format!("It signs in {}", plan.sign_in.replacen("With", "with", 1)));
    }
    plan.warnings.iter().for_each(|warning| output::progress(&output::describe("warning", warning)));
    Ok(())
}

/// Runs `action`, again with approval if it needs that and the user gives it.
fn with_approval<T>(
    app: &App,
    wanted: &ClusterInState,
    make_current: bool,
    action: impl Fn(&Scan, &ConnectOptions) -> Result<T>,
) -> Result<T> {
    let scan = app.scan(std::slice::from_ref(&wanted.which.path), wanted.which.remote)?;
    let options =
        ConnectOptions { admin: wanted.admin, make_current, approved: Vec::new(), choice: (&wanted.choice).into() };
    let cluster = wanted.which.cluster.as_deref();
    if wanted.ask_cloud {
        crate::block_on(app.ask_cloud(&scan, cluster, &options.choice))?;
    }
    match action(&scan, &options) {
        Err(problem) if problem.code == ProblemCode::NeedsApproval && (wanted.approve || prompt::is_possible()) => {
            output::progress(&problem.message.replace('\n', "\n  "));
            if !wanted.approve && !prompt::agrees("Do you trust this state, and allow that?") {
                return Err(fitout_app::Problem::new(ProblemCode::Cancelled, "Not approved, so nothing was done."));
            }
            action(&scan, &ConnectOptions { approved: app.needs_approval(&scan, cluster, &options)?, ..options })
        }
        result => result,
    }
}
