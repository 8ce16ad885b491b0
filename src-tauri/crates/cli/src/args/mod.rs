//! The commands and their options. Scripts depend on these names.

pub mod clusters;
pub mod contexts;
pub mod install;
pub mod releases;
pub mod stack;
pub mod terraform;
pub mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use self::clusters::{ClusterInState, Places, SourceAction};
use self::contexts::ContextAction;
use self::install::{InstallArgs, SearchArgs};
use self::releases::{ListArgs, ReleaseAction};
use self::terraform::{Module, TerraformAction};
use self::values::ValuesArgs;

const EXAMPLE: &str = "\
Example:
  terraform apply
  fitout connect . --use
  fitout install web ./charts/web -n web";

/// From terraform apply to a working cluster
#[derive(Parser)]
#[command(name = "fitout", version, after_help = EXAMPLE)]
pub struct Cli {
    /// Use this kubeconfig, rather than KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE", display_order = 100)]
    pub kubeconfig: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the clusters in Terraform state
    Clusters {
        #[command(flatten)]
        places: Places,
        #[command(flatten)]
        format: Format,
    },
    /// Follow clusters as Terraform adds, changes and removes them
    Watch {
        #[command(flatten)]
        places: Places,
        #[command(flatten)]
        format: Format,
    },
    /// List, add or remove the folders that Fitout watches
    #[command(args_conflicts_with_subcommands = true)]
    Sources {
        #[command(subcommand)]
        action: Option<SourceAction>,
        #[command(flatten)]
        format: Format,
    },
    /// Print a standalone kubeconfig for a cluster in state
    Kubeconfig(ClusterInState),
    /// Add a cluster in state to your kubeconfig
    Connect {
        #[command(flatten)]
        cluster: ClusterInState,
        /// Also make it the current context
        #[arg(long = "use")]
        make_current: bool,
    },
    /// List or edit your contexts
    Contexts {
        #[command(subcommand)]
        action: Option<ContextAction>,
        #[command(flatten)]
        format: Format,
    },
    /// Switch the current context
    Use {
        /// A context, or - for the previous one
        name: String,
    },
    /// Add the contexts of another kubeconfig to yours
    Import {
        /// A kubeconfig, or - for standard input
        file: PathBuf,
    },
    /// Take back Fitout's latest change to your kubeconfig
    Undo {
        /// Forget that change instead, to reach the one before
        #[arg(long)]
        skip: bool,
    },
    /// Start a shell pinned to a context, which moves no other shell
    Shell { name: String },
    /// Find charts in your Helm repositories, or on Artifact Hub
    Search(SearchArgs),
    /// List a chart's settings, or fill an add-on's in from Terraform
    Values(ValuesArgs),
    /// Check, preview, then install or upgrade a chart
    Install(InstallArgs),
    /// List Helm releases, trouble first
    Releases(ListArgs),
    /// Inspect or repair one release
    #[command(subcommand)]
    Release(ReleaseAction),
    #[command(flatten)]
    Stack(stack::StackCommand),
    /// Find the mistakes in a Terraform configuration that break a bootstrap
    Check {
        #[command(flatten)]
        module: Module,
        #[command(flatten)]
        format: Format,
    },
    /// Plan or apply with your own Terraform or OpenTofu
    #[command(subcommand)]
    Terraform(TerraformAction),
}

impl Command {
    pub fn prints_json(&self) -> bool {
        match self {
            Self::Stack(command) => command.prints_json(),
            Self::Contexts {
                action: Some(ContextAction::Tidy { format, .. } | ContextAction::Namespace { format, .. }),
                ..
            } => format.json,
            Self::Clusters { format, .. }
            | Self::Watch { format, .. }
            | Self::Check { format, .. }
            | Self::Sources { format, .. }
            | Self::Contexts { format, .. }
            | Self::Search(SearchArgs { format, .. })
            | Self::Values(ValuesArgs { format, .. })
            | Self::Releases(ListArgs { format, .. }) => format.json,
            Self::Release(action) => action.prints_json(),
            _ => false,
        }
    }
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Target {
    /// The cluster's context [default: the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// [default: every namespace for a list, otherwise the context's]
    #[arg(short, long)]
    pub namespace: Option<String>,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| Duration::try_from(duration).ok());
    duration.filter(|duration| duration.as_secs() > 0).ok_or("give a duration such as 90s or 10m")
}
