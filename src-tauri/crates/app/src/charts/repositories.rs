//! The repositories and registries that Fitout shares with Helm's CLI.

use std::time::Duration;

use fitout_helm::{ChartRef, Login, Repository};
use futures::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{App, Problem, ProblemCode, Result};

const CONCURRENT_DOWNLOADS: usize = 4;

/// What a login is for.
#[derive(Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Publisher {
    Registry {
        address: String,
    },
    Repository {
        url: String,
        /// Its name in the user's list, or one that it could be added under.
        name: String,
        listed: bool,
    },
}

impl App {
    /// Nothing for a chart on the disk, or at a URL of its own.
    pub fn publisher(&self, chart: &ChartRef) -> Result<Option<Publisher>> {
        let address = chart.repo.as_ref().unwrap_or(&chart.chart);
        if let Some(host) = address.strip_prefix("oci://").and_then(|rest| rest.split('/').next()) {
            return Ok(Some(Publisher::Registry { address: format!("oci://{host}") }));
        }
        Ok(chart.repository()?.map(|Repository { name, url, .. }| Publisher::Repository {
            listed: name.is_some(),
            name: name.unwrap_or_else(|| suggested_name(&url)),
            url,
        }))
    }

    pub async fn add_publisher(&self, publisher: &Publisher, login: Option<&Login>) -> Result<()> {
        let helm = self.helm().await?;
        let added = match (publisher, login) {
            (Publisher::Repository { url, name, .. }, _) => helm.add_repository(name.trim(), url, login).await,
            (Publisher::Registry { address }, Some(login)) => helm.log_in_to_registry(address, login).await,
            (Publisher::Registry { .. }, None) => Ok(()),
        };
        added.map_err(Problem::from).map_err(|problem| match problem.code {
            ProblemCode::Unauthorized => problem.hint("Check the user name and the password."),
            _ => problem,
        })
    }

    /// Downloads the indexes that are not recent, or all of them. Returns why some could not be.
    pub async fn update_repositories(&self, all: bool) -> Result<Vec<Problem>> {
        self.download_indexes(if all { Duration::ZERO } else { fitout_helm::RECENT }).await
    }

    pub async fn download_missing_indexes(&self) -> Result<Vec<Problem>> {
        self.download_indexes(Duration::MAX).await
    }

    async fn download_indexes(&self, older_than: Duration) -> Result<Vec<Problem>> {
        let mut due = fitout_helm::repositories()?;
        due.retain(|repository| repository.age().is_none_or(|age| age >= older_than));
        if due.is_empty() {
            return Ok(Vec::new());
        }
        let helm = self.helm().await?;
        let download = |repository: Repository| async move {
            let problem = Problem::from(helm.download(&repository).await.err()?);
            Some(Problem { message: format!("{}: {}", repository.label(), problem.message), ..problem })
        };
        let outcomes: Vec<_> = stream::iter(due).map(download).buffered(CONCURRENT_DOWNLOADS).collect().await;
        Ok(outcomes.into_iter().flatten().collect())
    }
}

/// The first word of the URL that says something: `acme` for `https://charts.acme.io/stable`.
fn suggested_name(url: &str) -> String {
    const COMMON: [&str; 6] = ["http", "https", "www", "charts", "helm", "localhost"];
    let mut words = url.split(['/', '.', ':']).filter(|word| word.contains(char::is_alphabetic));
    words.find(|word| !COMMON.contains(word)).unwrap_or("charts").into()
}
