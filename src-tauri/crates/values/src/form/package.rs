//! The files of a chart and its subcharts that say what can be set.

use std::collections::BTreeMap;
use std::io::{self, Read};

use fitout_platform::files;
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

/// Helm's own limits, for an archive and for a file in it.
const MAX_UNPACKED_BYTES: u64 = 100 << 20;
const MAX_FILE_MB: u64 = 5;
const MAX_DEPTH: usize = 8;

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
    /// From a `.tgz` that Helm packaged.
    pub fn read(archive: impl Read) -> io::Result<Self> {
        Self::unpack(&mut { archive }, &mut { MAX_UNPACKED_BYTES }, 0)
    }

    fn unpack(archive: &mut dyn Read, room: &mut u64, depth: usize) -> io::Result<Self> {
        let mut package = Self::default();
        for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
            let mut entry = entry?;
            *room =
                room.checked_sub(entry.size() + 512).ok_or_else(|| io::Error::other("it unpacks to over 100 MB"))?;
            let name = entry.path()?.to_string_lossy().into_owned();
            if entry.header().entry_type().is_file() {
                let path: Vec<_> = name.split(['/', '\\']).skip(1).collect();
                package.take_in(&path, &mut entry, room, depth)?;
            }
        }
        Ok(package)
    }

    pub(crate) fn take_in(
        &mut self,
        path: &[&str],
        file: &mut dyn Read,
        room: &mut u64,
        depth: usize,
    ) -> io::Result<()> {
        if depth > MAX_DEPTH {
            return Err(io::Error::other(format!("its subcharts are nested more than {MAX_DEPTH} deep")));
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
            ["charts", name] if name.ends_with(".tgz") => {
                self.subcharts.insert((*name).into(), Self::unpack(file, room, depth + 1)?);
            }
            ["charts", name, inside @ ..] if !inside.is_empty() => {
                self.subcharts.entry((*name).into()).or_default().take_in(inside, file, room, depth + 1)?;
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
