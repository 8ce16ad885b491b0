//! Options of the commands on Terraform state.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::sign_in::IdentityChoice;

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
pub struct WhichCluster {
    /// A Terraform folder, a state file, saved `terraform output -json`, or an address
    pub path: PathBuf,
    /// Also read the remote state of the root modules below the folder
    #[arg(long)]
    pub remote: bool,
    /// Its name or Terraform address, where there are several
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
}

#[derive(Args)]
pub struct ClusterInState {
    #[command(flatten)]
    pub which: WhichCluster,
    #[command(flatten)]
    pub choice: IdentityChoice,
    /// Ask the cluster's cloud for what state lacks, or has out of date
    #[arg(long)]
    pub ask_cloud: bool,
    /// Use the admin credentials in state
    #[arg(long)]
    pub admin: bool,
    /// Allow the commands and local files that state names for signing in
    #[arg(long)]
    pub approve: bool,
}
