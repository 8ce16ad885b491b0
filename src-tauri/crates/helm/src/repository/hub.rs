//! Searches Artifact Hub. What is searched for leaves the machine, so callers do this only when asked to.

use std::env;

use serde::Deserialize;

use super::http::{Service, parse_url};
use crate::{ChartRef, Error};

const ADDRESS: &str = "https://artifacthub.io";
/// The most that it gives at once.
const RESULTS: &str = "60";
const HELM_CHARTS: &str = "0";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub app_version: Option<String>,
    pub description: String,
    pub deprecated: bool,
    pub official: bool,
    pub repository: Publisher,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Publisher {
    pub name: String,
    pub official: bool,
    pub verified_publisher: bool,
    url: String,
}

impl Package {
    pub fn source(&self) -> ChartRef {
        let (url, version) = (self.repository.url.clone(), Some(self.version.clone()));
        match url.starts_with("oci://") {
            true => ChartRef { chart: url, repo: None, version },
            false => ChartRef { chart: self.name.clone(), repo: Some(url), version },
        }
    }
}

/// The most relevant first. `FITOUT_ARTIFACT_HUB` names a hub of one's own.
pub async fn search(text: &str) -> Result<Vec<Package>, Error> {
    #[derive(Deserialize)]
    struct Answer {
        packages: Option<Vec<Package>>,
    }
    let address = env::var("FITOUT_ARTIFACT_HUB").ok().filter(|own| !own.is_empty()).unwrap_or_else(|| ADDRESS.into());
    let url = parse_url(&format!("{}/api/v1/packages/search", address.trim_end_matches('/')))?;
    let hub = Service::new("Artifact Hub", &url)?;
    let query = [("ts_query_web", text), ("kind", HELM_CHARTS), ("limit", RESULTS), ("facets", "false")];
    let answer: Answer = hub.json(hub.send(hub.get(&url).query(&query)).await?).await?;
    // Anything else would be taken for one of the user's own repositories.
    let is_published = |package: &Package| {
        ["https://", "http://", "oci://"].iter().any(|scheme| package.repository.url.starts_with(scheme))
    };
    Ok(answer.packages.into_iter().flatten().filter(is_published).collect())
}
