//! A chart is fetched once into an archive of Fitout's own, so that what is reviewed is what is installed.

mod archive;
mod fetch;
mod location;
mod retired;

use std::path::Path;

pub use archive::Archive;
use fitout_platform::files;
pub(crate) use location::Location;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Helm's own limit for a file of a chart.
const MAX_FILE_MB: u64 = 5;

/// As on Helm's command line: a folder, an archive, `repo/name`, `oci://…` or a URL; or a name with `repo`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ChartRef {
    pub chart: String,
    /// A repository's name or URL.
    pub repo: Option<String>,
    pub version: Option<String>,
}

/// What `Chart.yaml` says.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub version: String,
    pub app_version: Option<String>,
    pub description: Option<String>,
    pub deprecated: Option<bool>,
    dependencies: Option<Vec<Subchart>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Subchart {
    name: String,
    alias: Option<String>,
}

impl Metadata {
    fn subcharts(&self) -> impl Iterator<Item = &Subchart> {
        self.dependencies.iter().flatten()
    }
}

pub fn metadata_in_folder(folder: &Path) -> Option<Metadata> {
    serde_saphyr::from_str(&files::read_text(&folder.join("Chart.yaml"), MAX_FILE_MB).ok()?).ok()
}
