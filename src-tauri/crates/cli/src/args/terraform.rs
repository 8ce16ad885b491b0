//! Options of `check` and `terraform`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use fitout_app::terraform::ModuleChoice;

use super::Consent;

#[derive(Args)]
pub struct Module {
    /// The root module's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A variable file, beside those that Terraform reads by itself
    #[arg(long, value_name = "FILE")]
    var_file: Vec<PathBuf>,
    /// [default: the selected one]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
}

#[derive(Subcommand)]
pub enum TerraformAction {
    /// Plan with your terraform or tofu, and show what matters first
    Plan(Module),
    /// Plan, review and apply, in stages if a count or for_each needs them
    Apply {
        #[command(flatten)]
        module: Module,
        #[command(flatten)]
        consent: Consent,
    },
    /// Write the helm commands of its provisioners to fitout.yaml
    Stack(Module),
}

impl From<Module> for ModuleChoice {
    fn from(Module { dir, var_file, workspace }: Module) -> Self {
        let variable_files = var_file.into_iter().map(|file| std::path::absolute(&file).unwrap_or(file)).collect();
        Self { folder: dir, workspace, variable_files }
    }
}
