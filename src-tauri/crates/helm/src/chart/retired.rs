//! Sources that old guides still name, and that nobody maintains.

use super::ChartRef;
use crate::Repository;

/// The name that guides use, the host that was deleted, and the archive.
const ARCHIVED: [[&str; 3]; 2] = [
    ["stable", "kubernetes-charts.storage.googleapis.com", "https://charts.helm.sh/stable"],
    ["incubator", "kubernetes-charts-incubator.storage.googleapis.com", "https://charts.helm.sh/incubator"],
];

const WARNINGS: [(&[&str], &str); 3] = [
    (
        &["://charts.helm.sh/stable", "://charts.helm.sh/incubator"],
        "This chart is from an archive that has had no updates since November 2020. Its project may publish a newer one.",
    ),
    (
        &["://kubernetes.github.io/ingress-nginx"],
        "Maintenance of ingress-nginx, security fixes included, ended in March 2026.",
    ),
    (
        &["://charts.bitnami.com/", "docker.io/bitnamicharts/"],
        "Bitnami moved its versioned images to bitnamilegacy in August 2025, so this chart's images may not pull.",
    ),
];

/// The repository to use for one that was named `repo`, and perhaps found.
pub(super) fn successor(repo: &str, found: Option<Repository>) -> Option<Repository> {
    let archived = ARCHIVED.into_iter().find(|[name, deleted, _]| match &found {
        Some(found) => found.url.split('/').nth(2) == Some(deleted),
        None => repo == *name,
    });
    archived.map(|[.., url]| Repository::at(url)).or(found)
}

pub(super) fn is_archived_chart((repo, chart): (&str, &str)) -> bool {
    !chart.is_empty() && ARCHIVED.iter().any(|[name, ..]| *name == repo)
}

pub(super) fn warning(source: &ChartRef) -> Option<&'static str> {
    let address = source.repo.as_ref().unwrap_or(&source.chart);
    WARNINGS.into_iter().find(|(places, _)| places.iter().any(|place| address.contains(place))).map(|(_, words)| words)
}
