//! Options of `releases` and `release`.

use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};

use super::{Caution, Format, Target, duration};

#[derive(Args)]
pub struct ListArgs {
    #[command(flatten)]
    pub target: Target,
    /// Also ask each chart's recorded source for a newer version
    #[arg(long)]
    pub updates: bool,
    /// Compare chart versions across these contexts instead
    #[arg(long, value_name = "CONTEXT,…", value_delimiter = ',', conflicts_with_all = ["context", "namespace", "updates"])]
    pub compare: Vec<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum ReleaseAction {
    /// Its status, the health of its objects, and the cause of any trouble
    Status(Listed),
    /// Its revisions
    History(Listed),
    /// What its containers have logged, in order of time
    Logs(Listed),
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
    /// How its values and objects differ between two revisions
    Diff {
        #[command(flatten)]
        listed: Listed,
        /// [default: the revision before TO]
        from: Option<u32>,
        /// [default: the latest revision]
        to: Option<u32>,
        /// Show secrets
        #[arg(long)]
        reveal: bool,
    },
    /// How its live objects differ from it, and who changed them
    Drift {
        #[command(flatten)]
        listed: Listed,
        /// Exit with 1 if there is drift, or something could not be compared
        #[arg(long)]
        exit_code: bool,
    },
    /// Return to an earlier revision
    Rollback {
        #[command(flatten)]
        change: Change,
        /// [default: the last earlier one that succeeded]
        revision: Option<u32>,
        #[command(flatten)]
        data: Data,
    },
    /// Run the chart's tests
    Test(Change),
    /// Free it from an install, upgrade, rollback or uninstall that was killed
    Recover {
        #[command(flatten)]
        change: Change,
        /// [default: the first that the preview lists]
        #[arg(long, value_name = "WAY")]
        by: Option<Way>,
        #[command(flatten)]
        data: Data,
    },
    /// Delete its objects and its history
    Uninstall {
        #[command(flatten)]
        change: Change,
        #[command(flatten)]
        data: Data,
    },
}

impl ReleaseAction {
    pub fn prints_json(&self) -> bool {
        self.subject().1.is_some_and(|format| format.json)
    }

    pub fn release(&self) -> &NamedRelease {
        self.subject().0
    }

    fn subject(&self) -> (&NamedRelease, Option<Format>) {
        match self {
            Self::Status(listed)
            | Self::History(listed)
            | Self::Logs(listed)
            | Self::Diff { listed, .. }
            | Self::Drift { listed, .. } => (&listed.release, Some(listed.format)),
            Self::Values { revision, .. } | Self::Manifest(revision) | Self::Notes(revision) => {
                (&revision.release, None)
            }
            Self::Rollback { change, .. }
            | Self::Test(change)
            | Self::Recover { change, .. }
            | Self::Uninstall { change, .. } => (&change.release, None),
        }
    }
}

#[derive(Args)]
pub struct NamedRelease {
    pub name: String,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub struct Listed {
    #[command(flatten)]
    pub release: NamedRelease,
    #[command(flatten)]
    pub format: Format,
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

#[derive(Args)]
pub struct Change {
    #[command(flatten)]
    pub release: NamedRelease,
    #[command(flatten)]
    pub caution: Caution,
    /// How long to wait for each hook, and for the objects [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub struct Data {
    /// Also delete its volume claims, CRDs and namespaces, which otherwise stay
    #[arg(long)]
    pub delete_data: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Way {
    /// Return to the last revision that succeeded
    Rollback,
    /// Complete the install, rollback or uninstall
    Finish,
    /// Only mark the revision as failed
    Unlock,
}
