//! The files of a chart and its subcharts that say what can be set.

use std::collections::BTreeMap;
use std::io::{self, Read};

use fitout_platform::files;
use serde::Deserialize;
use serde_json::Value;

/// Helm's own limit.
const MAX_FILE_MB: u64 = 5;
/// In folders, of which each level of subcharts takes two.
const MAX_DEPTH: usize = 24;

#[derive(Default)]
pub struct Package {
    pub(super) metadata: Metadata,
    pub(super) values: String,
    pub(super) schema: Value,
    /// Rancher's `questions.yaml`.
    pub(super) questions: Value,
    pub(super) templates: Vec<String>,
    subcharts: BTreeMap<String, Package>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Metadata {
    name: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    dependencies: Option<Vec<Dependency>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependency {
    name: String,
    alias: Option<String>,
    condition: Option<String>,
}

/// A subchart under one of the keys that hold its values.
pub(super) struct Subchart<'a> {
    pub key: &'a str,
    pub condition: &'a str,
    pub package: &'a Package,
}

impl Package {
    /// Takes one file of the chart, by its path. A packed subchart's files come as if it were a folder.
    pub fn take_in(&mut self, path: &[&str], file: &mut dyn Read) -> io::Result<()> {
        if path.len() > MAX_DEPTH {
            return Ok(());
        }
        let text = |file| files::read_text_from(file, 0, MAX_FILE_MB);
        match path {
            ["Chart.yaml"] => self.metadata = serde_saphyr::from_str(&text(file)?).unwrap_or_default(),
            ["values.yaml"] => self.values = text(file)?,
            ["values.schema.json"] => self.schema = serde_json::from_str(&text(file)?).unwrap_or_default(),
            ["questions.yaml" | "questions.yml"] => {
                self.questions = crate::overrides::parse(&text(file)?).unwrap_or_default()
            }
            ["templates", ..] => self.templates.extend(text(file).ok()),
            ["charts", name, inside @ ..] if !inside.is_empty() => {
                self.subcharts.entry((*name).into()).or_default().take_in(inside, file)?;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn subcharts(&self) -> Vec<Subchart<'_>> {
        let mut found = Vec::new();
        for package in self.subcharts.values().filter(|package| package.metadata.kind.as_deref() != Some("library")) {
            let (name, before) = (&package.metadata.name, found.len());
            let uses = self.metadata.dependencies.iter().flatten().filter(|dependency| dependency.name == *name);
            found.extend(uses.map(|Dependency { alias, condition, .. }| Subchart {
                key: alias.as_ref().unwrap_or(name),
                condition: condition.as_deref().unwrap_or_default(),
                package,
            }));
            found.extend((found.len() == before).then_some(Subchart { key: name, condition: "", package }));
        }
        found
    }

    /// The keys that Helm reads for its dependencies, whether or not they are packaged.
    pub(super) fn dependency_keys(&self) -> impl Iterator<Item = &str> {
        let dependencies = self.metadata.dependencies.iter().flatten();
        dependencies
            .flat_map(|each| [Some(&each.name), each.alias.as_ref(), each.condition.as_ref()])
            .flatten()
            .map(|key| &**key)
    }

    /// A library's templates read the values of the chart that uses it.
    pub(super) fn every_template(&self) -> Vec<&str> {
        self.templates
            .iter()
            .map(|text| &**text)
            .chain(self.subcharts.values().flat_map(Self::every_template))
            .collect()
    }
}
