//! Searching for charts. The user's repositories are searched on the disk, so what is typed goes nowhere; only
//! [`App::search_hub`] sends it out.

use std::time::Duration;

use fitout_helm::{ChartRef, Freshness, ListedChart, Repository, hub};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{App, Problem, Result};

const OUTDATED_AFTER: Duration = Duration::from_secs(24 * 3600);

#[derive(Deserialize, TS)]
pub struct ChartQuery {
    pub text: String,
    /// One repository, by name or URL, in place of all the user's. Its index is downloaded if need be.
    pub repo: Option<String>,
    /// A chart's name and version. Where a repository has both, that version is offered in place of the latest.
    pub installed: Option<(String, String)>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FoundChart {
    pub name: String,
    pub version: String,
    /// The name of its repository, in the user's list or on the hub.
    pub repo: String,
    pub app_version: Option<String>,
    pub description: String,
    pub deprecated: bool,
    /// What Artifact Hub says of its publisher.
    pub standing: Option<Standing>,
    pub source: ChartRef,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Official,
    Verified,
}

/// What the text is, if it is not words to search for.
#[derive(Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Address {
    Chart,
    Repository,
}

#[derive(Default, Serialize, TS)]
pub struct ChartSearch {
    /// The best match first.
    pub charts: Vec<FoundChart>,
    pub address: Option<Address>,
    /// How many repositories were searched.
    pub searched: usize,
    /// Those whose index is over a day old.
    pub outdated: Vec<String>,
    /// Why an index could not be read.
    pub problems: Vec<Problem>,
}

impl App {
    pub async fn search_charts(&self, query: &ChartQuery) -> Result<ChartSearch> {
        let repositories = match &query.repo {
            Some(repo) => {
                let repository = Repository::find(repo)?;
                self.helm().await?.update(&repository, Freshness::Recent).await?;
                vec![repository]
            }
            None => fitout_helm::repositories()?,
        };
        let text = query.text.trim();
        let mut search = ChartSearch { address: address(text), searched: repositories.len(), ..Default::default() };
        let (words, mut ranked) = (text.to_lowercase(), Vec::new());
        for (repository, index) in repositories.iter().zip(join_all(repositories.iter().map(Repository::cached)).await)
        {
            if repository.age().is_some_and(|age| age > OUTDATED_AFTER) {
                search.outdated.push(repository.label().into());
            }
            let charts = index.unwrap_or_else(|error| {
                search.problems.push(Problem::from(error).hint("Download it again with `fitout search --update`."));
                None
            });
            let rank_of =
                |chart: ListedChart| Some((rank(&words, repository, &chart)?, found(chart, repository, query)));
            ranked.extend(charts.into_iter().flatten().filter_map(rank_of));
        }
        ranked.sort_by(|(a, first), (b, second)| {
            (a, first.deprecated, &first.name).cmp(&(b, second.deprecated, &second.name))
        });
        search.charts = ranked.into_iter().map(|(_, chart)| chart).collect();
        Ok(search)
    }

    pub async fn search_hub(&self, text: &str) -> Result<Vec<FoundChart>> {
        let found = |package: hub::Package| FoundChart {
            source: package.source(),
            standing: match package.official || package.repository.official {
                true => Some(Standing::Official),
                false => package.repository.verified_publisher.then_some(Standing::Verified),
            },
            name: package.name,
            version: package.version,
            repo: package.repository.name,
            app_version: package.app_version,
            description: package.description,
            deprecated: package.deprecated,
        };
        Ok(hub::search(text.trim()).await?.into_iter().map(found).collect())
    }
}

fn address(text: &str) -> Option<Address> {
    let is_archive = text.split('?').next().is_some_and(|path| path.ends_with(".tgz"));
    let is_repository = (text.starts_with("https://") || text.starts_with("http://")) && !is_archive;
    ChartRef::is_address(text).then_some(if is_repository { Address::Repository } else { Address::Chart })
}

/// Lower is better. Every word must occur somewhere.
fn rank(words: &str, repository: &Repository, chart: &ListedChart) -> Option<usize> {
    let name = chart.name.to_lowercase();
    let full_name = format!("{}/{name}", repository.name.as_deref().unwrap_or_default().to_lowercase());
    let (keywords, description) = (chart.keywords.join(" ").to_lowercase(), chart.description.to_lowercase());
    let place = |word: &str| {
        let is_named = name == word || full_name == word;
        let elsewhere = [&name, &keywords, &description, &full_name].map(|text| text.contains(word));
        [is_named, name.starts_with(word)].into_iter().chain(elsewhere).position(|is_there| is_there)
    };
    words.split_whitespace().map(place).sum()
}

fn found(chart: ListedChart, repository: &Repository, query: &ChartQuery) -> FoundChart {
    let installed =
        query.installed.iter().find(|(name, version)| *name == chart.name && chart.versions.all.contains(version));
    let version = installed.map_or(&chart.versions.latest, |(_, version)| version).clone();
    FoundChart {
        source: ChartRef {
            chart: chart.name.clone(),
            repo: Some(repository.label().into()),
            version: Some(version.clone()),
        },
        app_version: chart.app_version.filter(|_| version == chart.versions.latest),
        name: chart.name,
        version,
        repo: repository.label().into(),
        description: chart.description,
        deprecated: chart.deprecated,
        standing: None,
    }
}
