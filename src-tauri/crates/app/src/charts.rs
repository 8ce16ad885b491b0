//! Finding and fetching charts.

use std::fs;
use std::sync::{Arc, Mutex};

use fitout_helm::{Archive, ChartRef, Helm, ListedChart, Repository};
use serde::Serialize;
use tokio::sync::OnceCell;
use ts_rs::TS;

use crate::recent::Recent;
use crate::{App, Problem, ProblemCode, Result, lock};

const SEARCH_DEPTH: usize = 5;

/// A chart that has been fetched once; the review and the install use that same archive.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    pub id: u32,
    pub name: String,
    pub version: String,
    pub app_version: Option<String>,
    pub description: String,
    pub deprecated: bool,
    /// Markdown from outside: never trusted.
    pub readme: String,
    /// Its `values.yaml`, with comments.
    pub default_values: String,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct LocalChart {
    pub name: String,
    pub path: String,
    pub version: String,
    pub description: String,
}

#[derive(Default)]
pub(crate) struct OpenCharts {
    helm: OnceCell<Helm>,
    archives: Mutex<Recent<Arc<Archive>>>,
}

impl OpenCharts {
    pub fn clear(&self) {
        *lock(&self.archives) = Recent::default();
    }
}

impl App {
    pub(crate) async fn helm(&self) -> Result<&Helm> {
        Ok(self.charts.helm.get_or_try_init(Helm::locate).await?)
    }

    pub(crate) fn archive(&self, id: u32) -> Result<Arc<Archive>> {
        let closed = || Problem::new(ProblemCode::Chart, "That chart is no longer open.").hint("Choose it again.");
        lock(&self.charts.archives).get(id).cloned().ok_or_else(closed)
    }

    pub fn repositories(&self) -> Result<Vec<Repository>> {
        Ok(fitout_helm::repositories()?)
    }

    /// `repo` is a repository's name or URL.
    pub async fn repository_charts(&self, repo: &str) -> Result<Vec<ListedChart>> {
        Ok(self.helm().await?.charts_in(repo).await?)
    }

    /// The charts in the watched folders, without their subcharts.
    pub fn local_charts(&self) -> Result<Vec<LocalChart>> {
        let mut charts = Vec::new();
        let mut queue: Vec<_> = self.settings.read()?.sources.into_iter().map(|root| (root, 0)).collect();
        while let Some((folder, depth)) = queue.pop() {
            if let Some(chart) = fitout_helm::metadata_in_folder(&folder) {
                let (path, description) = (folder.to_string_lossy().into(), chart.description.unwrap_or_default());
                charts.push(LocalChart { name: chart.name, path, version: chart.version, description });
            } else if depth < SEARCH_DEPTH {
                let entries = fs::read_dir(folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let is_own = |path: &std::path::PathBuf| {
                    fitout_terraform::is_searched(path) && !path.ends_with(".terragrunt-cache")
                };
                queue.extend(entries.map(|entry| entry.path()).filter(is_own).map(|path| (path, depth + 1)));
            }
        }
        charts.sort();
        charts.dedup();
        Ok(charts)
    }

    pub async fn open_chart(&self, reference: &ChartRef) -> Result<Chart> {
        let archive = Arc::new(self.helm().await?.fetch(reference).await?);
        let metadata = archive.metadata.clone();
        Ok(Chart {
            name: metadata.name,
            version: metadata.version,
            app_version: metadata.app_version,
            description: metadata.description.unwrap_or_default(),
            deprecated: metadata.deprecated == Some(true),
            readme: archive.readme.clone(),
            default_values: archive.default_values.clone(),
            id: lock(&self.charts.archives).add(archive),
        })
    }
}
