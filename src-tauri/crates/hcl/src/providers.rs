//! The providers that a configuration uses, and which build of each really runs.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use hcl_edit::expr::Expression;
use semver::Version;
use serde::Serialize;
use ts_rs::TS;

use crate::Inputs;
use crate::cli_config::Installation;
use crate::config::Configuration;
use crate::module::{self, Module, literal};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

pub struct Providers {
    pub used: Vec<UsedProvider>,
    pub installation: Option<Installation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct UsedProvider {
    /// Such as `registry.terraform.io/hashicorp/aws`.
    pub source: String,
    /// As locked.
    pub version: Option<String>,
    pub constraints: Vec<String>,
    pub local_build: Option<LocalBuild>,
}

/// What `dev_overrides` puts in a provider's place.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct LocalBuild {
    pub folder: PathBuf,
    pub binary: Option<PathBuf>,
    #[serde(skip)]
    pub(crate) line: u32,
}

impl UsedProvider {
    pub(crate) fn kind(&self) -> &str {
        self.source.rsplit('/').next().unwrap_or_default()
    }

    /// As Terraform's own messages name it.
    pub(crate) fn short_source(&self) -> &str {
        let hosts = ["terraform", "tofu"].map(default_host);
        hosts.iter().find_map(|host| self.source.strip_prefix(host)?.strip_prefix('/')).unwrap_or(&self.source)
    }

    pub(crate) fn lowest_allowed(&self) -> Option<Version> {
        let bounds = self.constraints.iter().flat_map(|constraint| constraint.split(',')).map(str::trim);
        let lower = bounds.filter(|bound| !bound.starts_with(['<', '!']));
        lower
            .filter_map(|bound| {
                let mut numbers = bound.trim_start_matches(['>', '=', '~', ' ', 'v']).split('.').map(str::parse);
                Some(Version::new(numbers.next()?.ok()?, numbers.next().unwrap_or(Ok(0)).ok()?, 0))
            })
            .max()
    }
}

fn default_host(program: &str) -> &'static str {
    if program == "tofu" { "registry.opentofu.org" } else { "registry.terraform.io" }
}

impl Providers {
    pub fn of(configuration: &Configuration, inputs: &Inputs) -> Self {
        let root = &configuration.root.module.folder;
        let full = |source: &str| match source.matches('/').count() {
            0 => format!("{}/hashicorp/{source}", default_host(inputs.program)).to_lowercase(),
            1 => format!("{}/{source}", default_host(inputs.program)).to_lowercase(),
            _ => source.to_lowercase(),
        };
        let mut constraints = BTreeMap::<String, Vec<String>>::new();
        for (source, constraint) in configuration.modules.values().flat_map(|module| required(module)) {
            let known = constraints.entry(full(&source)).or_default();
            known.extend(constraint.filter(|constraint| !known.contains(constraint)));
        }
        let locked = locked(root);
        // The lock also knows what modules that are not installed here use.
        locked.keys().filter(|_| !configuration.not_installed.is_empty()).for_each(|source| {
            constraints.entry(source.clone()).or_default();
        });

        let installation = inputs.cli_configs.iter().find_map(|file| Installation::read(file));
        let overrides = installation.iter().flat_map(|installation| &installation.overrides);
        let overrides: HashMap<_, _> =
            overrides.map(|(source, folder, line)| (full(source), (folder, *line))).collect();
        let used = constraints.into_iter().map(|(source, constraints)| {
            let mut provider =
                UsedProvider { version: locked.get(&source).cloned(), source, constraints, local_build: None };
            provider.local_build = overrides.get(&provider.source).map(|&(folder, line)| {
                let folder: PathBuf = root.join(folder).components().collect();
                LocalBuild { binary: binary_in(&folder, provider.kind()), folder, line }
            });
            provider
        });
        Self { used: used.collect(), installation }
    }
}

/// Each provider's source and version constraint, also for those that a resource's type only implies.
fn required(module: &Module) -> Vec<(String, Option<String>)> {
    let mut by_name = BTreeMap::new();
    let blocks = module.settings.iter().flat_map(|item| item.block.body.get_blocks("required_providers"));
    for entry in blocks.flat_map(|block| block.body.attributes()) {
        let field = |name: &str| {
            let mut fields = entry.value.as_object()?.iter();
            let (_, value) = fields.find(|(key, _)| match key.as_ident() {
                Some(key) => key.as_str() == name,
                None => key.as_expr().and_then(Expression::as_str) == Some(name),
            })?;
            value.expr().as_str()
        };
        let name = entry.key.as_str();
        by_name.insert(name, (field("source").unwrap_or(name), field("version").or(entry.value.as_str())));
    }
    for provider in &module.providers {
        let (_, version) = by_name.entry(provider.label(0)).or_insert((provider.label(0), None));
        *version = version.or(literal(&provider.block.body, "version"));
    }
    for resource in module.resources.iter().filter(|resource| resource.argument("provider").is_none()) {
        let name = resource.label(0).split('_').next().unwrap_or_default();
        by_name.entry(name).or_insert((name, None));
    }
    by_name.remove("terraform");
    by_name.into_values().map(|(source, version)| (source.into(), version.map(Into::into))).collect()
}

fn locked(root: &Path) -> HashMap<String, String> {
    let Ok((lock, _)) = module::parse(&root.join(LOCK_FILE)) else { return HashMap::new() };
    let entries = lock.get_blocks("provider");
    entries
        .filter_map(|entry| Some((entry.labels.first()?.to_lowercase(), literal(&entry.body, "version")?.into())))
        .collect()
}

/// Terraform takes the first by name.
fn binary_in(folder: &Path, kind: &str) -> Option<PathBuf> {
    let start = format!("terraform-provider-{kind}");
    module::files_in(folder).ok()?.into_iter().find(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.strip_prefix(&start).is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
    })
}
