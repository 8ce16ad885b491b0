//! The charts that lie beside the user's Terraform code.

use std::fs;

use serde::Serialize;
use ts_rs::TS;

use crate::{App, Result};

const SEARCH_DEPTH: usize = 5;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct LocalChart {
    pub name: String,
    pub path: String,
    pub version: String,
    pub description: String,
}

impl App {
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
}
