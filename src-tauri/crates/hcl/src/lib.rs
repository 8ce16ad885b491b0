//! Reads Terraform configuration, and finds the mistakes that break a bootstrap.
//!
//! It needs no credentials, runs nothing and opens no connection.

mod checks;
mod cli_config;
mod config;
mod eval;
mod helm_commands;
mod module;
mod provider_settings;
mod providers;
mod provisioner;
mod report;
mod roots;
mod shell;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;

pub use checks::{Finding, Rule};
use config::Configuration;
use eval::Evaluator;
use fitout_platform::folders;
pub use helm_commands::HelmCommand;
pub use module::without_keys;
pub use provider_settings::provider_settings;
pub use providers::{LocalBuild, UsedProvider};
pub use report::{DEFAULT_WORKSPACE, Report, Variable, selected_workspace};
pub use roots::{is_module, root_modules};
pub use shell::pieces;

/// Values are worked out by recursion, along chains of references as long as the configuration makes them.
const STACK_BYTES: usize = 256 << 20;

/// What a plan would depend on, beside the configuration.
#[derive(Default)]
pub struct Inputs {
    /// `terraform` or `tofu`.
    pub program: &'static str,
    pub variable_files: Vec<PathBuf>,
    /// The resources in state, without instance keys.
    pub existing: BTreeSet<String>,
    /// `.terraformrc` and its like.
    pub cli_configs: Vec<PathBuf>,
}

/// Here and below, `folder` is a root module's canonical path.
pub fn inspect(folder: &Path, inputs: &Inputs) -> Report {
    evaluate(folder, inputs, |evaluator| Report::new(evaluator, inputs))
}

/// What must exist before the `count` and `for_each` on these lines are known, as addresses for `-target`.
pub fn needed_first(folder: &Path, inputs: &Inputs, places: &[(PathBuf, u32)]) -> Vec<String> {
    // A file may be a link, which its module knows by the link's own name.
    let as_loaded = |file: &Path| Some(folders::canonical(folder.join(file).parent()?).ok()?.join(file.file_name()?));
    let places: Vec<_> = places.iter().filter_map(|(file, line)| Some((as_loaded(file)?, *line))).collect();
    evaluate(folder, inputs, |evaluator| checks::unknown_count::needed_by(evaluator, &places))
}

pub fn variables(folder: &Path) -> Vec<Variable> {
    deep(|| module::Module::read(folder).variables.values().map(Variable::new).collect())
}

/// The backend's type.
pub fn backend(folder: &Path) -> Option<String> {
    deep(|| module::Module::read(folder).backend().map(|(kind, _)| kind.into()))
}

fn evaluate<T: Send>(folder: &Path, inputs: &Inputs, work: impl FnOnce(&Evaluator) -> T + Send) -> T {
    deep(|| work(&Evaluator::new(&Configuration::load(folder, &inputs.variable_files), &inputs.existing)))
}

fn deep<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
