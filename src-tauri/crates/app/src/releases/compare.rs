//! Which version of each chart runs on each of several clusters.

use std::collections::BTreeMap;

use fitout_helm::{Release, ReleaseStatus};
use futures::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Problem};

#[derive(Debug, Serialize, TS)]
pub struct Comparison {
    pub clusters: Vec<ComparedCluster>,
    /// Those whose versions differ first.
    pub rows: Vec<ComparedRelease>,
}

#[derive(Debug, Serialize, TS)]
pub struct ComparedCluster {
    pub context: String,
    /// Why it could not be listed.
    pub problem: Option<Problem>,
}

/// Releases of one name and chart.
#[derive(Debug, Serialize, TS)]
pub struct ComparedRelease {
    pub name: String,
    pub chart: String,
    /// For each cluster, those that it has.
    pub cells: Vec<Vec<Placed>>,
    pub differs: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct Placed {
    pub namespace: String,
    pub version: String,
    pub status: ReleaseStatus,
    /// Another of them has a later version.
    pub behind: bool,
}

impl App {
    /// A cluster that does not answer leaves its column empty, and says why.
    pub async fn compare_releases(&self, contexts: Vec<String>) -> Comparison {
        let listings = join_all(contexts.iter().map(|context| self.releases(context, None))).await;
        let lists: Vec<_> = listings.iter().map(|it| it.as_ref().map_or(&[][..], |it| &it.releases)).collect();
        let rows = rows(&lists);
        let cluster = |(context, listing): (String, Result<_, _>)| ComparedCluster { context, problem: listing.err() };
        Comparison { clusters: contexts.into_iter().zip(listings).map(cluster).collect(), rows }
    }
}

fn rows(lists: &[&[Release]]) -> Vec<ComparedRelease> {
    let mut groups: BTreeMap<_, Vec<Vec<&Release>>> = BTreeMap::new();
    for (column, list) in lists.iter().enumerate() {
        for release in list.iter().filter(|it| !it.chart.is_empty() && it.status != ReleaseStatus::Uninstalled) {
            let cells = groups.entry((&release.name, &release.chart)).or_insert_with(|| vec![Vec::new(); lists.len()]);
            cells[column].push(release);
        }
    }
    let version = |release: &Release| semver::Version::parse(release.version.trim_start_matches('v')).ok();
    let row = |((name, chart), cells): ((&String, &String), Vec<Vec<&Release>>)| {
        let all = cells.concat();
        let newest = all.iter().filter_map(|release| version(release)).max();
        let place = |release: &&Release| Placed {
            namespace: release.namespace.clone(),
            version: release.version.clone(),
            status: release.status,
            behind: version(release)
                .zip(newest.as_ref())
                .is_some_and(|(own, newest)| own.cmp_precedence(newest).is_lt()),
        };
        ComparedRelease {
            name: name.clone(),
            chart: chart.clone(),
            differs: all.iter().any(|it| it.version.trim_start_matches('v') != all[0].version.trim_start_matches('v')),
            cells: cells.iter().map(|cell| cell.iter().map(place).collect()).collect(),
        }
    };
    let mut rows: Vec<_> = groups.into_iter().map(row).collect();
    rows.sort_by_key(|row| !row.differs);
    rows
}

#[test]
fn versions_are_compared_as_numbers_and_only_within_one_chart() {
    let release = |name: &str, chart: &str, version: &str| Release {
        name: name.into(),
        chart: chart.into(),
        version: version.into(),
        ..Release::default()
    };
    let dev = [release("db", "postgres", "1.0.0"), release("web", "nginx", "v1.10.0")];
    let prod = [release("db", "mysql", "2.0.0"), release("web", "nginx", "1.9.0")];
    let seen = |row: &ComparedRelease| Vec::from_iter(row.cells.iter().map(|cell| cell.first().map(|it| it.behind)));
    let rows: Vec<_> = rows(&[&dev, &prod]).iter().map(seen).collect();
    assert_eq!(rows, [[Some(false), Some(true)], [None, Some(false)], [Some(false), None]]);
}
