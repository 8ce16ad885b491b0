//! The commands and their options. Scripts depend on these names.

pub mod clusters;
pub mod contexts;
mod examples;
pub mod install;
pub mod releases;
pub mod sign_in;
pub mod stack;
pub mod terraform;
pub mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};
use fitout_app::TokenRequest;

use self::clusters::{ClusterInState, Places, SourceAction, WhichCluster};
use self::contexts::ContextAction;
use self::install::{InstallArgs, SearchArgs};
use self::releases::{ListArgs, ReleaseAction};
use self::sign_in::{DoctorArgs, LoginArgs, LogoutArgs, ProxyArgs};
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
    /// List the identities that a cluster in state could sign in with, the likeliest first
    Identities {
        #[command(flatten)]
        cluster: WhichCluster,
        #[command(flatten)]
        format: Format,
    },
    /// Sign in to the cloud behind a context
    Login(LoginArgs),
    /// Sign out, and drop cached tokens
    #[command(args_conflicts_with_subcommands = true)]
    Logout(LogoutArgs),
    /// Print a token for kubectl, as its credential plugin
    #[command(subcommand)]
    Token(TokenRequest),
    /// Find out why a cluster does not answer, or refuses
    Doctor(DoctorArgs),
    /// Show or set the proxy through which Fitout, kubectl and Helm reach a cluster
    Proxy(ProxyArgs),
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
    /// Print versions and recent failures, for a bug report
    Diagnostics,
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
}

pub fn parser() -> clap::Command {
    examples::with_examples(Cli::command())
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
            | Self::Identities { format, .. }
            | Self::Doctor(DoctorArgs { format, .. })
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

#[derive(Args, Clone)]
pub struct Consent {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// The name that you would be asked to type, such as a production context's
    #[arg(long, value_name = "NAME")]
    pub confirm: Option<String>,
}

/// For a change that has no `plan` command to show it.
#[derive(Args)]
pub struct Caution {
    /// Show what it would do, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub consent: Consent,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| Duration::try_from(duration).ok());
    duration.filter(|duration| duration.as_secs() > 0).ok_or("give a duration such as 90s or 10m")
}
