//! The commands and their options. Scripts depend on these names.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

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
    /// Check, preview, then install or upgrade a chart
    Install(InstallArgs),
    /// List Helm releases, trouble first
    Releases {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        format: Format,
    },
    /// Show one release
    #[command(subcommand)]
    Release(ReleaseView),
}

impl Command {
    pub fn prints_json(&self) -> bool {
        match self {
            Self::Contexts {
                action: Some(ContextAction::Tidy { format, .. } | ContextAction::Namespace { format, .. }),
                ..
            } => format.json,
            Self::Clusters { format, .. }
            | Self::Watch { format, .. }
            | Self::Sources { format, .. }
            | Self::Contexts { format, .. }
            | Self::Releases { format, .. }
            | Self::Release(ReleaseView::History { format, .. } | ReleaseView::Status { format, .. }) => format.json,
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
pub struct Places {
    /// Folders, files, or addresses such as s3://BUCKET/KEY [default: the watched sources]
    pub paths: Vec<PathBuf>,
    /// Also read the remote state of the root modules below a folder
    #[arg(long)]
    pub remote: bool,
}

#[derive(Subcommand)]
pub enum SourceAction {
    /// Watch a folder, a state file or an address
    Add { path: PathBuf },
    /// Stop watching one; its contexts stay
    Remove { path: PathBuf },
    /// Read a root module's remote state from now on
    Remote {
        folder: PathBuf,
        /// Stop reading it
        #[arg(long)]
        off: bool,
    },
}

#[derive(Args)]
pub struct ClusterInState {
    /// A Terraform folder, a state file, saved `terraform output -json`, or an address
    pub path: PathBuf,
    /// Also read the remote state of the root modules below the folder
    #[arg(long)]
    pub remote: bool,
    /// Its name or Terraform address, where there are several
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
    /// Use the admin credentials in state
    #[arg(long)]
    pub admin: bool,
    /// Allow the commands and local files that state names for signing in
    #[arg(long)]
    pub approve: bool,
}

#[derive(Subcommand)]
pub enum ContextAction {
    /// Rename a context
    Rename { name: String, new_name: String },
    /// Remove contexts, with the clusters and users that only they use
    Remove {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Set a context's namespace, or list those of its cluster
    Namespace {
        name: String,
        namespace: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Mark a context as production, so that changes ask for its name
    Production {
        name: String,
        /// Remove the mark
        #[arg(long)]
        off: bool,
    },
    /// Print one context as a standalone kubeconfig, credentials included
    Export {
        name: String,
        /// Write an owner-only file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// List dead, duplicate and unused entries
    Tidy {
        /// Remove them
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        format: Format,
    },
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
    /// Check and preview, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// The context's name, which one marked production needs
    #[arg(long, value_name = "CONTEXT")]
    pub confirm: Option<String>,
    /// How long to wait for each hook, and for the pods
    #[arg(long, default_value = "5m", value_parser = duration)]
    pub timeout: Duration,
}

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

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| Duration::try_from(duration).ok());
    duration.filter(|duration| duration.as_secs() > 0).ok_or("give a duration such as 90s or 10m")
}
