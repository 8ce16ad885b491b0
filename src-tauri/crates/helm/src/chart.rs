//! A chart is fetched once into an archive of Fitout's own, so that what is reviewed is what is installed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use fitout_platform::{files, folders};
use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use ts_rs::TS;

use crate::repository::{self, refuse_password};
use crate::{Error, Helm};

/// Helm's own limits, for an archive and for a file in it.
const MAX_UNPACKED_BYTES: u64 = 100 << 20;
const MAX_FILE_MB: u64 = 5;

/// As on Helm's command line: a folder, an archive, `repo/name`, `oci://…` or a URL; or a name with `repo`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct ChartRef {
    pub chart: String,
    /// A repository's name or URL.
    pub repo: Option<String>,
    pub version: Option<String>,
}

/// What `Chart.yaml` says.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub version: String,
    pub app_version: Option<String>,
    pub description: Option<String>,
    pub deprecated: Option<bool>,
}

pub struct Archive {
    pub metadata: Metadata,
    pub readme: String,
    pub default_values: String,
    /// The text of the files under `crds/`, which no manifest shows.
    crds: String,
    /// The arguments that name this chart to Helm, for a command that the user can copy.
    pub(crate) arguments: Vec<String>,
    pub(crate) path: PathBuf,
    _folder: TempDir,
}

pub fn metadata_in_folder(folder: &Path) -> Option<Metadata> {
    serde_saphyr::from_str(&files::read_text(&folder.join("Chart.yaml"), MAX_FILE_MB).ok()?).ok()
}

impl Helm {
    pub async fn fetch(&self, reference: &ChartRef) -> Result<Archive, Error> {
        let typed = Path::new(&reference.chart);
        let unreadable = |path: &Path, cause: io::Error| Error::Read { path: path.into(), cause: cause.to_string() };
        let folder = files::scratch_folder().map_err(|cause| unreadable(&std::env::temp_dir(), cause))?;
        let destination = format!("--destination={}", folder.path().display());
        let is_path = typed.is_absolute() || reference.chart.starts_with(['.', '~']);

        let mut arguments = match folders::canonical(typed) {
            Ok(path) if reference.repo.is_none() => {
                if !path.is_dir() {
                    fs::copy(&path, folder.path().join("chart.tgz")).map_err(|cause| unreadable(&path, cause))?;
                } else if path.join("Chart.yaml").exists() {
                    self.run(&["package", &destination, "--", &path.to_string_lossy()]).await?;
                } else {
                    return Err(Error::NotAChart { path, cause: "it has no Chart.yaml".into() });
                }
                vec![path.to_string_lossy().into()]
            }
            Err(cause) if is_path => return Err(unreadable(typed, cause)),
            _ => self.pull(reference, &destination).await?,
        };
        let not_a_chart = |cause: io::Error| Error::NotAChart { path: typed.into(), cause: cause.to_string() };
        let path = fs::read_dir(folder.path())
            .and_then(|mut files| files.next().unwrap_or(Err(io::ErrorKind::NotFound.into())));
        let mut archive = Archive::read(path.map_err(not_a_chart)?.path(), folder).map_err(not_a_chart)?;
        if !Path::new(&arguments[0]).is_absolute() {
            arguments.push(format!("--version={}", archive.metadata.version));
        }
        archive.arguments = arguments;
        Ok(archive)
    }

    async fn pull(
        &self,
        ChartRef { chart, repo, version }: &ChartRef,
        destination: &str,
    ) -> Result<Vec<String>, Error> {
        [Some(chart), repo.as_ref()].into_iter().flatten().try_for_each(|address| refuse_password(address))?;
        let known = repo
            .as_deref()
            .or(chart.split_once('/').map(|(repo, _)| repo))
            .map(repository::find)
            .transpose()?
            .flatten();
        if let Some(known) = &known {
            self.ensure_index(known).await?;
        }
        let (chart, repo) = match (repo, known) {
            (Some(_), Some(known)) => (format!("{}/{chart}", known.name), None),
            (repo, _) => (chart.clone(), repo.as_ref().map(|url| format!("--repo={url}"))),
        };
        let version = version.as_ref().map(|version| format!("--version={version}"));
        let flags = repo.iter().chain(&version).map(String::as_str);
        self.run(&["pull", destination].into_iter().chain(flags).chain(["--", &chart]).collect::<Vec<_>>()).await?;
        Ok([chart].into_iter().chain(repo).collect())
    }
}

impl Archive {
    pub fn has_crds(&self) -> bool {
        !self.crds.is_empty()
    }

    pub(crate) fn may_define(&self, kind: &str) -> bool {
        self.crds.split(|c: char| !c.is_alphanumeric()).any(|word| word == kind)
    }

    fn read(path: PathBuf, folder: TempDir) -> io::Result<Self> {
        let mut metadata = None;
        let [mut readme, mut default_values, mut crds] = [const { String::new() }; 3];
        let mut tar = tar::Archive::new(GzDecoder::new(File::open(&path)?).take(MAX_UNPACKED_BYTES));
        for entry in tar.entries()? {
            let entry = entry?;
            let name = entry.path()?.to_string_lossy().to_lowercase();
            let is_file = entry.header().entry_type().is_file();
            let text = || files::read_text_from(entry, 0, MAX_FILE_MB);
            match name.split(['/', '\\']).skip(1).collect::<Vec<_>>().as_slice() {
                ["chart.yaml"] => {
                    let parsed = serde_saphyr::from_str(&text()?);
                    metadata = Some(parsed.map_err(|error| io::Error::other(error.without_snippet().to_string()))?);
                }
                ["values.yaml"] => default_values = text()?,
                ["readme.md"] => readme = text().unwrap_or_default(),
                path if is_file && is_crd(path) => crds += &text().unwrap_or_default(),
                _ => {}
            }
        }
        let metadata = metadata.ok_or_else(|| io::Error::other("it has no Chart.yaml"))?;
        Ok(Self { metadata, readme, default_values, crds, arguments: Vec::new(), path, _folder: folder })
    }
}

fn is_crd(path: &[&str]) -> bool {
    match path {
        ["charts", _, in_subchart @ ..] => is_crd(in_subchart),
        _ => matches!(path, ["crds", _, ..]),
    }
}
