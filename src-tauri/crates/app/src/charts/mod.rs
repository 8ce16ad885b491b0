//! Finding and fetching charts.

mod local;
mod repositories;
mod search;

use std::sync::{Arc, Mutex};

use fitout_helm::{Archive, ChartRef, Helm, Versions};
pub use local::LocalChart;
pub use repositories::Publisher;
pub use search::{ChartQuery, ChartSearch, FoundChart};
use serde::Serialize;
use tokio::sync::OnceCell;
use ts_rs::TS;

use crate::recent::Recent;
use crate::{App, Problem, ProblemCode, Result, lock};

/// A chart that has been fetched once; the review and the install use that same archive.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    pub id: u32,
    pub name: String,
    pub version: String,
    pub app_version: Option<String>,
    pub description: String,
    /// Why one might not want it: it is deprecated, or its source is retired.
    pub warning: Option<&'static str>,
    /// Where it came from, in full.
    pub source: ChartRef,
    /// Markdown from outside: never trusted.
    pub readme: String,
    /// Its `values.yaml`, with comments.
    pub default_values: String,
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

    /// Nothing for an archive, which is its only version.
    pub async fn chart_versions(&self, source: &ChartRef) -> Result<Option<Versions>> {
        Ok(self.helm().await?.versions(source).await?)
    }

    pub async fn open_chart(&self, reference: &ChartRef) -> Result<Chart> {
        let archive = Arc::new(self.helm().await?.fetch(reference).await?);
        let metadata = archive.metadata.clone();
        Ok(Chart {
            name: metadata.name,
            version: metadata.version,
            app_version: metadata.app_version,
            description: metadata.description.unwrap_or_default(),
            warning: archive.warning(),
            source: archive.source.clone(),
            readme: archive.readme.clone(),
            default_values: archive.default_values.clone(),
            id: lock(&self.charts.archives).add(archive),
        })
    }
}
