//! One root module: its findings, settings and outputs. Nothing here runs Terraform or asks a backend.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fitout_hcl::{DEFAULT_WORKSPACE, Finding, Inputs, Report};
use fitout_platform::watch::{FolderWatch, Hint};
use fitout_platform::{folders, terraform};
use fitout_terraform::{Cause, Facts};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{App, Event, Problem, ProblemCode, Result, lock};

const LONGEST_OUTPUT: usize = 2000;
const CODE_ENDINGS: [&str; 6] = [".tf", ".tofu", ".tfvars", ".json", ".hcl", ".tfrc"];

#[derive(Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModuleChoice {
    pub folder: PathBuf,
    /// By default, the selected one.
    pub workspace: Option<String>,
    /// Relative ones start from `folder`.
    pub variable_files: Vec<PathBuf>,
}

#[derive(Serialize, TS)]
pub struct RootModule {
    pub folder: PathBuf,
    /// The folder within its source.
    pub label: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModuleView {
    /// `terraform` or `tofu`.
    pub program: &'static str,
    pub report: Report,
    pub workspace: String,
    pub workspaces: BTreeSet<String>,
    /// As in `FoundCluster.source`. Nothing if it is in a backend that has not been read.
    pub state: Option<PathBuf>,
    pub outputs: Vec<Output>,
    /// Whether a provisioner installs a chart.
    pub installs_charts: bool,
}

#[derive(Serialize, TS)]
#[ts(rename = "TerraformOutput")]
pub struct Output {
    pub name: String,
    /// Nothing if it is sensitive.
    pub value: Option<String>,
}

/// A choice with all that it leaves open filled in.
pub(super) struct Chosen {
    pub folder: PathBuf,
    pub workspace: String,
    pub workspaces: BTreeSet<String>,
    pub state: Option<PathBuf>,
    pub facts: Arc<Facts>,
    pub inputs: Inputs,
}

impl App {
    pub fn root_modules(&self, source: &Path) -> Vec<RootModule> {
        let described = |folder: PathBuf| {
            let within = folder.strip_prefix(source).ok().filter(|within| !within.as_os_str().is_empty());
            RootModule { label: within.map_or(".".into(), |within| within.display().to_string()), folder }
        };
        fitout_hcl::root_modules(source).into_iter().map(described).collect()
    }

    /// The root module that writes a watched state, if its code is on this machine.
    pub fn module_of_state(&self, state: &Path) -> Option<PathBuf> {
        let watched = self.watched();
        // A local backend may put its state anywhere.
        let by_pointer = || {
            let mut modules = watched.snapshots().flat_map(|snapshot| fitout_hcl::root_modules(&snapshot.root));
            modules.find(|module| watched.states_of(module).values().any(|own| own == state))
        };
        watched.module_of(state).filter(|folder| fitout_hcl::is_module(folder)).or_else(by_pointer)
    }

    /// Checks a root module, or each one below a folder that has no configuration of its own.
    pub fn check(&self, choice: &ModuleChoice) -> Result<Vec<Finding>> {
        let top = existing(&choice.folder)?;
        let roots = if fitout_hcl::is_module(&top) { Vec::new() } else { fitout_hcl::root_modules(&top) };
        let mut findings = Vec::new();
        for folder in if roots.is_empty() { vec![top.clone()] } else { roots } {
            let Chosen { folder, inputs, .. } = self.choose(&ModuleChoice { folder, ..choice.clone() })?;
            for finding in fitout_hcl::inspect(&folder, &inputs).findings {
                let file = folder.join(&finding.file);
                let finding = Finding { file: file.strip_prefix(&top).unwrap_or(&file).into(), ..finding };
                findings.extend((!findings.contains(&finding)).then_some(finding));
            }
        }
        Ok(findings)
    }

    /// Also reports changes to its files from now on, until another module is shown.
    pub fn show_module(self: &Arc<Self>, choice: &ModuleChoice) -> Result<ModuleView> {
        let Chosen { folder, workspace, workspaces, state, facts, inputs } = self.choose(choice)?;
        let report = fitout_hcl::inspect(&folder, &inputs);
        self.watch_module(&report, &inputs, &folder);
        let outputs = facts.outputs().map(|output| Output {
            name: output.address.trim_start_matches("output.").into(),
            value: (!fitout_values::is_sensitive(&output.whole())).then(|| shortened(text_of(&output.value))),
        });
        Ok(ModuleView {
            program: inputs.program,
            installs_charts: report.helm_commands.iter().any(super::helm_command::installs),
            outputs: outputs.collect(),
            report,
            workspace,
            workspaces,
            state,
        })
    }

    pub fn reveal_output(&self, choice: &ModuleChoice, name: &str) -> Result<String> {
        let facts = self.choose(choice)?.facts;
        let output = facts.outputs().find(|output| output.address.strip_prefix("output.") == Some(name));
        let missing = || Problem::new(ProblemCode::NotFound, format!("There is no longer an output “{name}”."));
        output.map(|output| text_of(&output.value)).ok_or_else(missing)
    }

    pub(super) fn choose(&self, choice: &ModuleChoice) -> Result<Chosen> {
        let folder = existing(&choice.folder)?;
        if !fitout_hcl::is_module(&folder) {
            let message = format!("{} holds no Terraform configuration.", folder.display());
            return Err(Problem::new(ProblemCode::NotFound, message).hint("Name the folder that has the .tf files."));
        }
        for file in &choice.variable_files {
            folders::canonical(&folder.join(file)).map_err(|cause| unopenable(file, &cause))?;
        }
        let (watched, selected) = (self.watched(), fitout_hcl::selected_workspace(&folder));
        let (states, workspace) = (watched.states_of(&folder), choice.workspace.clone().unwrap_or(selected.clone()));
        let state = states.get(&workspace).cloned();
        // Its source reports a state that cannot be read.
        let facts = state.iter().find_map(|state| self.facts(&watched, state).ok()).unwrap_or_default();
        let is_encrypted = |state: &PathBuf| {
            facts.all().is_empty()
                && matches!(fitout_terraform::read(state), Err(error) if matches!(error.cause, Cause::Encrypted { .. }))
        };
        let program = fitout_backend::program_name(&folder, state.iter().any(is_encrypted));
        let inputs = Inputs {
            program,
            variable_files: choice.variable_files.clone(),
            existing: facts.all().iter().map(|fact| fitout_hcl::without_keys(&fact.address)).collect(),
            cli_configs: terraform::cli_configs(program),
        };
        let workspaces = states.into_keys().chain([selected, workspace.clone(), DEFAULT_WORKSPACE.into()]).collect();
        Ok(Chosen { folder, workspace, workspaces, state, facts, inputs })
    }

    fn watch_module(self: &Arc<Self>, report: &Report, inputs: &Inputs, root: &Path) {
        let given = inputs.variable_files.iter().map(|file| root.join(file));
        let files: Vec<_> = inputs.cli_configs.iter().cloned().chain(given).collect();
        let (app, folders, named) = (Arc::downgrade(self), report.folders.clone(), files.clone());
        let matters = move |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_code = CODE_ENDINGS.iter().any(|end| name.ends_with(end))
                || name == "environment"
                || name.starts_with("terraform-provider-");
            named.iter().chain(&folders).any(|known| known == path)
                || is_code && folders.iter().any(|folder| path.parent() == Some(folder))
        };
        let mut watch = FolderWatch::new(move |hint| {
            if let Some(app) = app.upgrade().filter(|_| !matches!(&hint, Hint::Changed(path) if !matters(path))) {
                app.stale(Event::Terraform);
            }
        });
        let parents = files.iter().filter_map(|file| file.parent());
        report.folders.iter().map(PathBuf::as_path).chain(parents).for_each(|folder| watch.add_folder(folder));
        lock(&self.terraform).watch = Some(watch);
    }
}

fn existing(path: &Path) -> Result<PathBuf> {
    folders::canonical(path).map_err(|cause| unopenable(path, &cause))
}

fn unopenable(path: &Path, cause: &std::io::Error) -> Problem {
    Problem::new(ProblemCode::NotFound, format!("Cannot open {}: {cause}.", path.display())).hint("Check the path.")
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn shortened(text: String) -> String {
    if text.len() > LONGEST_OUTPUT { format!("{}…", &text[..text.floor_char_boundary(LONGEST_OUTPUT)]) } else { text }
}
