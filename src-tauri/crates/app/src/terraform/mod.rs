//! Checks of Terraform's configuration, and runs of the user's own Terraform.

mod helm_command;
mod module;
mod provisioners;
mod review;
mod run;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use fitout_hcl::{Finding, Variable};
use fitout_platform::watch::FolderWatch;
pub use fitout_runs::{Action, Phase, ResourceState};
pub use fitout_stack::FILE_NAME as STACK_FILE;
pub use module::{ModuleChoice, ModuleView, RootModule};
pub use provisioners::ProvisionerStack;
pub use review::PlanReview;
pub use run::RunView;

#[derive(Default)]
pub(crate) struct Terraform {
    /// By root module, until dismissed.
    runs: BTreeMap<PathBuf, Arc<fitout_runs::Run>>,
    /// On the files of the module that was last shown.
    watch: Option<FolderWatch>,
}
