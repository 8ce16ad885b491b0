//! A packaged chart, and the parts of it that Fitout reads itself.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use fitout_platform::files;
use flate2::read::GzDecoder;
use serde_json::Value;
use tempfile::TempDir;

use super::{ChartRef, MAX_FILE_MB, Metadata, retired};

/// Helm's own limit.
const MAX_UNPACKED_BYTES: u64 = 100 << 20;
/// In folders, of which each level of subcharts takes two.
const MAX_DEPTH: usize = 16;

pub struct Archive {
    pub metadata: Metadata,
    pub readme: String,
    pub default_values: String,
    /// Where it came from. It never holds a login.
    pub source: ChartRef,
    /// The arguments that name this chart to Helm, for a command that the user can copy.
    pub(crate) arguments: Vec<String>,
    crd_files: Vec<CrdFile>,
    path: PathBuf,
    _folder: TempDir,
}

struct CrdFile {
    subchart: Option<String>,
    text: String,
}

impl Archive {
    pub(super) fn read(path: PathBuf, folder: TempDir) -> io::Result<Self> {
        let (mut metadata, mut readme, mut default_values, mut crd_files) = (None, None, String::new(), Vec::new());
        visit(&mut File::open(&path)?, &[], &mut |name, content| {
            let mut text = || files::read_text_from(&mut *content, 0, MAX_FILE_MB);
            match name {
                ["Chart.yaml"] => {
                    let parsed = serde_saphyr::from_str(&text()?);
                    metadata = Some(parsed.map_err(|error| io::Error::other(error.without_snippet().to_string()))?);
                }
                ["values.yaml"] => default_values = text()?,
                [file] if file.eq_ignore_ascii_case("README.md") => readme = text().ok(),
                [folder, subchart, ..] if is_crd(name) => {
                    let subchart = (*folder == "charts").then(|| subchart.to_string());
                    crd_files.push(CrdFile { subchart, text: text().unwrap_or_default() });
                }
                _ => {}
            }
            Ok(())
        })?;
        let metadata = metadata.ok_or_else(|| io::Error::other("it has no Chart.yaml"))?;
        let (readme, (source, arguments)) = (crate::without_escapes(&readme.unwrap_or_default()), Default::default());
        Ok(Self { metadata, readme, default_values, source, arguments, crd_files, path, _folder: folder })
    }

    /// The `.tgz`, which lasts as long as this does.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn each_file(&self, found: &mut Visitor) -> io::Result<()> {
        visit(&mut File::open(&self.path)?, &[], found)
    }

    /// Why a person might not want this chart at all.
    pub fn warning(&self) -> Option<&'static str> {
        let deprecated = (self.metadata.deprecated == Some(true)).then_some("The chart's authors have deprecated it.");
        retired::warning(&self.source).or(deprecated)
    }

    /// The objects under `crds/`, which no manifest shows. `rendered` is the chart as Helm left it, without the
    /// subcharts that the values switch off.
    pub(crate) fn crds(&self, rendered: &Metadata) -> Vec<Value> {
        let is_rendered = |name: &str| rendered.subcharts().any(|kept| kept.name == name);
        let is_on = |subchart: &String| {
            let mut uses = self.metadata.subcharts().filter(|used| used.name == *subchart).peekable();
            uses.peek().is_none() || uses.any(|used| is_rendered(used.alias.as_ref().unwrap_or(&used.name)))
        };
        let files = self.crd_files.iter().filter(|file| file.subchart.as_ref().is_none_or(is_on));
        files.flat_map(|file| fitout_yaml::read_all(&file.text).unwrap_or_default()).filter(Value::is_object).collect()
    }

    pub(crate) fn may_define(&self, kind: &str) -> bool {
        self.crd_files.iter().any(|file| file.text.split(|c: char| !c.is_alphanumeric()).any(|word| word == kind))
    }
}

/// Takes a file's path within the chart, and its content.
type Visitor<'a> = dyn FnMut(&[&str], &mut dyn Read) -> io::Result<()> + 'a;

/// `place` is where the archive sits in its parent chart, if it has one.
fn visit(archive: &mut dyn Read, place: &[&str], found: &mut Visitor) -> io::Result<()> {
    for entry in tar::Archive::new(GzDecoder::new(archive).take(MAX_UNPACKED_BYTES)).entries()? {
        let mut entry = entry?;
        let name = entry.path()?.to_string_lossy().into_owned();
        let path: Vec<_> = place.iter().copied().chain(name.split(['/', '\\'])).collect();
        match path.as_slice() {
            _ if !entry.header().entry_type().is_file() => {}
            // Helm passes over these, such as the `._` files that macOS adds.
            [.., "charts", file] if file.starts_with(['.', '_']) => {}
            [.., "charts", file] if file.ends_with(".tgz") && path.len() <= MAX_DEPTH => {
                visit(&mut entry, &path[..path.len() - 1], found)?
            }
            _ => found(path.get(1..).unwrap_or_default(), &mut entry)?,
        }
    }
    Ok(())
}

fn is_crd(path: &[&str]) -> bool {
    match path {
        ["charts", _, in_subchart @ ..] => is_crd(in_subchart),
        ["crds", .., file] => [".yaml", ".yml", ".json"].iter().any(|ending| file.ends_with(ending)),
        _ => false,
    }
}
