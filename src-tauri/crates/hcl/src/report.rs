//! All that is told about one root module.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fitout_platform::files;
use hcl_edit::expr::Expression;
use serde::Serialize;
use ts_rs::TS;

use crate::config::{automatic_rank, data_folder, is_variable_file};
use crate::eval::Evaluator;
use crate::module::{self, Item, literal};
use crate::providers::Providers;
use crate::{Finding, HelmCommand, Inputs, UsedProvider, checks, helm_commands};

pub const DEFAULT_WORKSPACE: &str = "default";
/// The settings that say where state is. Others may hold credentials.
const PLACE: [&str; 8] =
    ["organization", "storage_account_name", "container_name", "bucket", "prefix", "key", "path", "secret_suffix"];

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "CheckReport")]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Its type, such as `s3`.
    pub backend: String,
    /// Such as `bucket/key`, as far as the configuration says.
    pub state_place: String,
    pub providers: Vec<UsedProvider>,
    /// Those that Terraform reads only when told to.
    pub variable_files: Vec<PathBuf>,
    /// Module calls that could not be followed, since `init` has yet to fetch them.
    pub not_installed: Vec<String>,
    #[serde(skip)]
    pub helm_commands: Vec<HelmCommand>,
    /// Where a change could alter this report.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[ts(rename = "TerraformVariable")]
pub struct Variable {
    pub name: String,
    pub description: Option<String>,
    /// As written, such as `list(string)`.
    pub kind: Option<String>,
    pub sensitive: bool,
    /// A saved plan does not hold its value.
    #[serde(skip)]
    pub is_ephemeral: bool,
}

impl Report {
    pub(crate) fn new(evaluator: &Evaluator, inputs: &Inputs) -> Self {
        let configuration = evaluator.configuration;
        let (root, providers) = (&configuration.root.module, Providers::of(configuration, inputs));
        let place =
            root.backend().into_iter().flat_map(|(_, body)| PLACE.iter().filter_map(|name| literal(body, name)));
        let builds = providers.used.iter().filter_map(|provider| Some(provider.local_build.as_ref()?.folder.clone()));
        let data = data_folder(&root.folder);
        let variable_files = variable_files(&root.folder);
        let of_variables = variable_files.iter().filter_map(|file| Some(root.folder.join(file).parent()?.into()));
        let others: BTreeSet<_> = builds.chain(of_variables).chain([data.join("modules"), data]).collect();
        Self {
            findings: checks::run(evaluator, &providers, inputs.program),
            backend: root.backend().map_or("local", |(kind, _)| kind).into(),
            state_place: place.collect::<Vec<_>>().join("/"),
            variable_files,
            helm_commands: helm_commands::find(evaluator),
            not_installed: configuration.not_installed.clone(),
            folders: configuration.modules.keys().cloned().chain(others).collect(),
            providers: providers.used,
        }
    }
}

impl Variable {
    pub(crate) fn new(item: &Item) -> Self {
        let is = |setting| item.argument(setting).and_then(Expression::as_bool) == Some(true);
        let words = |kind: &Expression| kind.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Self {
            name: item.label(0).into(),
            description: literal(&item.block.body, "description").map(Into::into),
            kind: item.argument("type").map(words),
            sensitive: is("sensitive") || is("ephemeral"),
            is_ephemeral: is("ephemeral"),
        }
    }
}

/// In the folder itself, and in those just below it that hold no module, such as `env`.
fn variable_files(root: &Path) -> Vec<PathBuf> {
    let below = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
    let below =
        below.filter(|folder| folder.is_dir() && fitout_terraform::is_searched(folder) && !crate::is_module(folder));
    let mut files: Vec<_> = [root.into()]
        .into_iter()
        .chain(below)
        .flat_map(|folder| module::files_in(&folder).unwrap_or_default())
        .collect();
    files.retain(|file| is_variable_file(file) && (file.parent() != Some(root) || automatic_rank(file).is_none()));
    files.sort();
    files.iter().filter_map(|file| Some(file.strip_prefix(root).ok()?.into())).collect()
}

pub fn selected_workspace(root: &Path) -> String {
    let saved = || files::read_text(&data_folder(root).join("environment"), 1).ok().map(|name| name.trim().to_owned());
    let is_given = |name: &String| !name.is_empty();
    env::var("TF_WORKSPACE")
        .ok()
        .filter(is_given)
        .or_else(|| saved().filter(is_given))
        .unwrap_or(DEFAULT_WORKSPACE.into())
}
