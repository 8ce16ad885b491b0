//! The versions in which a chart is published.

use std::cmp::Reverse;

use semver::Version;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Freshness, registry};
use crate::chart::Location;
use crate::{ChartRef, Error, Helm, metadata_in_folder};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Versions {
    /// Newest first.
    pub all: Vec<String>,
    /// The newest that is no prerelease, if any is.
    pub latest: String,
}

impl Versions {
    /// What is no version is passed over, as Helm does.
    pub(crate) fn among(texts: impl IntoIterator<Item = String>) -> Option<Self> {
        let mut all: Vec<_> = texts.into_iter().filter_map(|text| Some((Reverse(parse(&text)?), text))).collect();
        all.sort();
        all.dedup();
        let latest = all.iter().find(|(Reverse(version), _)| version.pre.is_empty()).or(all.first())?.1.clone();
        Some(Self { all: all.into_iter().map(|(_, text)| text).collect(), latest })
    }

    /// A prerelease is no update, except of another.
    pub fn newer_than(self, installed: &str) -> Option<String> {
        let is_as_stable = parse(&self.latest)?.pre.is_empty() || !parse(installed)?.pre.is_empty();
        (is_newer(&self.latest, installed) && is_as_stable).then_some(self.latest)
    }
}

pub fn is_newer(version: &str, other: &str) -> bool {
    parse(version).zip(parse(other)).is_some_and(|(version, other)| version.cmp_precedence(&other).is_gt())
}

/// Helm also takes `v1.2.3` and `1.2`.
fn parse(text: &str) -> Option<Version> {
    let text = text.trim_start_matches('v');
    ["", ".0", ".0.0"].iter().find_map(|padding| Version::parse(&format!("{text}{padding}")).ok())
}

impl Helm {
    /// Those at this source alone: a chart of the same name elsewhere is another chart. An archive has none.
    pub async fn versions(&self, source: &ChartRef) -> Result<Option<Versions>, Error> {
        Ok(match Location::of(source)? {
            Location::Path(path) => metadata_in_folder(&path).and_then(|chart| Versions::among([chart.version])),
            Location::Registry { address, .. } if !address.contains('@') => Some(registry::versions(&address).await?),
            Location::Repository { repository, chart } => {
                self.update(&repository, Freshness::Recent).await?;
                let mut charts = repository.cached().await?.into_iter().flatten();
                charts.find(|listed| listed.name == chart).map(|listed| listed.versions)
            }
            Location::Registry { .. } | Location::Url(_) => None,
        })
    }
}

#[test]
fn only_a_higher_and_equally_stable_version_is_an_update() {
    let update =
        |all: &[&str], installed| Versions::among(all.iter().map(|text| text.to_string()))?.newer_than(installed);
    assert_eq!(update(&["1.9", "v1.10.0", "2.0.0-rc.1", "nightly"], "1.9.0").as_deref(), Some("v1.10.0"));
    assert_eq!(update(&["v1.10.0", "1.10.0+build"], "1.10.0"), None);
    assert_eq!(update(&["2.0.0-rc.1"], "1.0.0"), None);
    assert_eq!(update(&["2.0.0-rc.2"], "2.0.0-rc.1").as_deref(), Some("2.0.0-rc.2"));
}
