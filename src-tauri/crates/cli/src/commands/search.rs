//! `search`.

use std::process::ExitCode;

use fitout_app::{App, ChartQuery, FoundChart, Problem, ProblemCode, Result};

use crate::args::install::SearchArgs;
use crate::output;

const LONGEST_DESCRIPTION: usize = 60;

/// A repository that cannot be read is an error, and the charts of the others are still listed.
pub async fn run(app: &App, SearchArgs { text, hub, repo, update, format }: SearchArgs) -> Result<ExitCode> {
    let text = text.join(" ");
    let mut problems = if update { app.update_repositories(true).await? } else { Vec::new() };
    let (charts, empty) = if hub {
        (app.search_hub(&text).await?, "No chart on Artifact Hub matches.")
    } else {
        if !update && repo.is_none() {
            problems = app.download_missing_indexes().await?;
        }
        let found = app.search_charts(&ChartQuery { text, repo, installed: None }).await.map_err(with_login_hint)?;
        problems.extend(found.problems);
        if !found.outdated.is_empty() && !update {
            output::progress(&format!("Over a day old: {}. Add --update to download anew.", found.outdated.join(", ")));
        }
        (found.charts, "No chart in your Helm repositories matches. Add --hub to search Artifact Hub.")
    };
    match format.json {
        true => output::json(&charts),
        false => output::table(["NAME", "VERSION", "APP", "REPO", "DESCRIPTION"], charts.into_iter().map(row), empty),
    }
    Ok(output::problems(&problems, format.json))
}

/// The window has a dialog for this.
pub fn with_login_hint(problem: Problem) -> Problem {
    match problem.code {
        ProblemCode::Unauthorized => {
            problem.hint("Log in with `helm repo add` or `helm registry login`, and --password-stdin.")
        }
        _ => problem,
    }
}

fn row(chart: FoundChart) -> [String; 5] {
    let description = format!("{}{}", if chart.deprecated { "(deprecated) " } else { "" }, chart.description);
    let description = output::shorten(&description, LONGEST_DESCRIPTION);
    // What `install` takes: a name on the hub means nothing to it.
    let repo = chart.source.repo.unwrap_or(chart.source.chart);
    [chart.name, chart.version, chart.app_version.unwrap_or_default(), repo, description]
}
