//! Brings a chart from wherever it is into an archive.

use std::path::Path;
use std::{fs, io};

use fitout_platform::files;
use tempfile::TempDir;

use super::{Archive, ChartRef, Location};
use crate::repository::{Freshness, registry};
use crate::run::failure::without_logins;
use crate::{Error, Helm, Repository};

impl Helm {
    /// Where `repo/name` must not be taken for a path, whatever the working folder holds.
    pub async fn fetch_remote(&self, reference: &ChartRef) -> Result<Archive, Error> {
        let ChartRef { chart, repo, version } = reference.clone();
        if repo.is_some() || chart.contains("://") || Path::new(&chart).is_absolute() {
            return self.fetch(reference).await;
        }
        let (repo, name) = chart.split_once('/').ok_or_else(|| Error::NoSuchRepository(chart.clone()))?;
        self.fetch(&ChartRef { chart: name.into(), repo: Some(repo.into()), version }).await
    }

    pub async fn fetch(&self, reference: &ChartRef) -> Result<Archive, Error> {
        let mut location = Location::of(reference)?;
        let folder = files::scratch_folder().map_err(|cause| unreadable(&std::env::temp_dir(), cause))?;
        let version = reference.version.as_deref();
        let arguments = match &mut location {
            Location::Path(path) => self.package(path, folder.path()).await?,
            Location::Url(url) => {
                let has_login = crate::repositories()?.iter().any(|listed| listed.shares_server_with(url));
                self.pull(vec![url.clone()], None, has_login, folder.path()).await?
            }
            Location::Registry { address, tag } => {
                if tag.is_none() && !address.contains('@') {
                    // Helm's own choice passes over tags that begin with a `v`.
                    *tag = registry::versions(address).await.ok().map(|versions| versions.latest);
                }
                let arguments = [address.clone()].into_iter().chain(registry::plain_http_flag(address).await).collect();
                self.pull(arguments, tag.as_deref(), false, folder.path()).await?
            }
            Location::Repository { repository, chart } => {
                let arguments = self.name_in(repository, chart, version).await?;
                self.pull(arguments, version, repository.name.is_some(), folder.path()).await?
            }
        };
        open(reference, &location, arguments, folder)
    }

    async fn package(&self, path: &Path, destination: &Path) -> Result<Vec<String>, Error> {
        if !path.is_dir() {
            fs::copy(path, destination.join("chart.tgz")).map_err(|cause| unreadable(path, cause))?;
        } else if path.join("Chart.yaml").exists() {
            let destination = format!("--destination={}", destination.display());
            self.run(&["package", &destination, "--", &path.to_string_lossy()]).await?;
        } else {
            return Err(Error::NotAChart { path: path.into(), cause: "it has no Chart.yaml".into() });
        }
        Ok(vec![path.to_string_lossy().into()])
    }

    /// A listed repository goes by its name, under which Helm finds its login.
    async fn name_in(&self, repository: &Repository, chart: &str, version: Option<&str>) -> Result<Vec<String>, Error> {
        let Some(name) = &repository.name else {
            return Ok(vec![chart.into(), format!("--repo={}", repository.address)]);
        };
        let cached = repository.cached().await.ok().flatten().unwrap_or_default();
        let mut versions = cached.iter().filter(|listed| listed.name == chart).flat_map(|listed| &listed.versions.all);
        if !versions.any(|listed| Some(listed.as_str()) == version) {
            // "The latest" must include one that was published a moment ago.
            self.update(repository, Freshness::Now).await?;
        }
        Ok(vec![format!("{name}/{chart}")])
    }

    /// `arguments` are the chart and then its flags. Helm sees the user's repositories only if it `needs_list`: it
    /// would read every one's index, which takes seconds, and fail if one is missing.
    async fn pull(
        &self,
        arguments: Vec<String>,
        version: Option<&str>,
        needs_list: bool,
        into: &Path,
    ) -> Result<Vec<String>, Error> {
        let own = [
            Some(format!("--destination={}", into.display())),
            version.map(|exact| format!("--version={exact}")),
            (!needs_list).then(|| format!("--repository-config={}", into.join("none").display())),
        ];
        let flags = own.iter().flatten().chain(&arguments[1..]).map(String::as_str);
        self.run(&["pull"].into_iter().chain(flags).chain(["--", &arguments[0]]).collect::<Vec<_>>()).await?;
        Ok(arguments)
    }
}

fn open(reference: &ChartRef, location: &Location, arguments: Vec<String>, folder: TempDir) -> Result<Archive, Error> {
    let not_a_chart =
        |cause: io::Error| Error::NotAChart { path: reference.chart.clone().into(), cause: cause.to_string() };
    let file =
        fs::read_dir(folder.path()).and_then(|mut all| all.next().unwrap_or(Err(io::ErrorKind::NotFound.into())));
    let mut archive = Archive::read(file.map_err(not_a_chart)?.path(), folder).map_err(not_a_chart)?;
    archive.source = location.source(&archive.metadata.version);
    let version = archive.source.version.iter().map(|version| format!("--version={version}"));
    archive.arguments = arguments.iter().map(|argument| without_logins(argument)).chain(version).collect();
    Ok(archive)
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::Read { path: path.into(), cause: cause.to_string() }
}
