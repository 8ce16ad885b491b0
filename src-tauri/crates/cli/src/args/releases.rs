//! Options of `release`.

use clap::{Args, Subcommand};

use super::{Format, Target};

#[derive(Subcommand)]
pub enum ReleaseView {
    /// Its status, and whether its workloads are ready
    Status {
        #[command(flatten)]
        release: NamedRelease,
        #[command(flatten)]
        format: Format,
    },
    /// Its revisions
    History {
        #[command(flatten)]
        release: NamedRelease,
        #[command(flatten)]
        format: Format,
    },
    /// Its overrides
    Values {
        #[command(flatten)]
        revision: Revision,
        /// Include the chart's defaults
        #[arg(long)]
        all: bool,
    },
    /// Its objects
    Manifest(Revision),
    /// The chart's notes
    Notes(Revision),
}

#[derive(Args)]
pub struct NamedRelease {
    pub name: String,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub struct Revision {
    #[command(flatten)]
    pub release: NamedRelease,
    /// [default: the latest]
    #[arg(long = "revision", value_name = "N")]
    pub number: Option<u32>,
    /// Show secrets
    #[arg(long)]
    pub reveal: bool,
}
