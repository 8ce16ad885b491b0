//! Options of `search` and `install`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use fitout_app::Remedy;

use super::{Caution, Format, Target, duration};

#[derive(Args)]
pub struct SearchArgs {
    /// Words in a chart's name, keywords or description [default: every chart]
    pub text: Vec<String>,
    /// Send the words to Artifact Hub, and search there instead
    #[arg(long, requires = "text", conflicts_with_all = ["repo", "update"])]
    pub hub: bool,
    /// Search this repository alone, by name or URL
    #[arg(long)]
    pub repo: Option<String>,
    /// Download your repositories' indexes first
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct InstallArgs {
    /// The release's name
    pub name: String,
    /// A folder, an archive, REPO/NAME, oci://… or a URL
    pub chart: String,
    /// The repository that holds CHART, by name or URL
    #[arg(long)]
    pub repo: Option<String>,
    /// The chart's version [default: the latest]
    #[arg(long)]
    pub version: Option<String>,
    #[command(flatten)]
    pub target: Target,
    /// Together, the whole set of overrides; with none, the present ones stay
    #[arg(short = 'f', long = "values", value_name = "FILE", num_args = 1..)]
    pub values: Vec<PathBuf>,
    #[command(flatten)]
    pub caution: Caution,
    /// Adopt objects that belong to another release or tool
    #[arg(long)]
    pub take_ownership: bool,
    /// Overwrite fields that another tool manages
    #[arg(long)]
    pub force_conflicts: bool,
    /// Apply none of the CRDs in the chart's crds/ folder
    #[arg(long)]
    pub skip_crds: bool,
    /// Let an upgrade delete the volume claims, CRDs and namespaces that the chart no longer has
    #[arg(long)]
    pub delete_data: bool,
    /// How long to wait for each hook, and for the pods
    #[arg(long, default_value = "5m", value_parser = duration)]
    pub timeout: Duration,
}

impl InstallArgs {
    pub fn remedies(&self) -> Vec<Remedy> {
        let all = [
            (Remedy::TakeOwnership, self.take_ownership),
            (Remedy::ForceConflicts, self.force_conflicts),
            (Remedy::SkipCrds, self.skip_crds),
            (Remedy::DeleteData, self.delete_data),
        ];
        all.into_iter().filter(|(_, is_chosen)| *is_chosen).map(|(remedy, _)| remedy).collect()
    }
}
