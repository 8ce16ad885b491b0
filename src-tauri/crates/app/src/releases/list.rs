//! The list of releases: once for the CLI, or followed for the window.

use std::sync::Arc;

use fitout_helm::{Listing, Release, Releases, Survey};
use fitout_platform::folders;
use futures::{StreamExt, stream};
use serde::Serialize;
use tokio::sync::watch;
use ts_rs::TS;

use super::Task;
use crate::{App, Event, Problem, ProblemCode, Result, lock};

const CONCURRENT_SOURCES: usize = 4;

pub(super) struct Follower {
    cluster: Arc<Releases>,
    /// Nothing until the first answer.
    latest: watch::Receiver<Option<Result<Listing>>>,
    _task: Task,
}

/// A newer version at the source that a release was installed from.
#[derive(Debug, Serialize, TS)]
pub struct Update {
    pub namespace: String,
    pub name: String,
    pub installed: String,
    pub latest: String,
}

impl App {
    pub async fn releases(&self, context: &str, namespace: Option<&str>) -> Result<Listing> {
        let cluster = self.cluster(context).await?;
        let survey = Survey { namespace: namespace.map(Into::into), ..self.survey(&cluster) };
        let listed: Result<_> = cluster.survey(&survey).await.map_err(Into::into);
        if listed.as_ref().is_err_and(|problem| problem.code == ProblemCode::Unauthorized) {
            // The next try must not reuse the refused token.
            self.close_cluster(Some(context));
        }
        listed
    }

    /// Lists them, and reports their changes until another context is followed or this one is left. After a failure,
    /// asking again tries again at once.
    pub async fn follow_releases(self: &Arc<Self>, context: &str) -> Result<Listing> {
        let failure = {
            let mut view = lock(&self.in_view);
            if view.context.replace(context.into()).as_deref() != Some(context) {
                view.follower = None;
            }
            let failure = view.follower.as_ref().and_then(|it| it.latest.borrow().as_ref()?.as_ref().err().cloned());
            view.follower.take_if(|_| failure.is_some());
            failure
        };
        if failure.is_some_and(|problem| problem.code == ProblemCode::Unauthorized) {
            self.close_cluster(Some(context));
        }
        let cluster = self.cluster(context).await?;
        let mut latest = {
            let mut view = lock(&self.in_view);
            if view.context.as_deref() != Some(context) {
                return Err(left(context));
            }
            view.follower.take_if(|follower| !Arc::ptr_eq(&follower.cluster, &cluster));
            view.follower.get_or_insert_with(|| self.start_following(context, cluster)).latest.clone()
        };
        let answer = latest.wait_for(Option::is_some).await.ok().and_then(|answer| answer.clone());
        let mut listing = answer.ok_or_else(|| left(context))??;
        self.name_managers(context, &[self.watched()], &mut listing.releases);
        Ok(listing)
    }

    fn start_following(self: &Arc<Self>, context: &str, cluster: Arc<Releases>) -> Follower {
        let (sender, latest) = watch::channel(None);
        let (app, context, followed, survey) =
            (self.clone(), context.to_owned(), cluster.clone(), self.survey(&cluster));
        let show = move |listed: std::result::Result<Listing, fitout_helm::Error>| {
            let (now, context) = (listed.map_err(Problem::from), context.clone());
            // Whoever started it is waiting for the first answer, and needs no event.
            match (sender.send_replace(Some(now.clone())), now) {
                (None, _) => {}
                (Some(Err(before)), Err(now)) if before.code == now.code => {}
                (Some(Ok(before)), Ok(now)) if before == now => {}
                (Some(Ok(before)), Ok(now)) if records(&before) == records(&now) => {
                    app.stale(Event::Workloads { context })
                }
                _ => app.stale(Event::Releases { context }),
            }
        };
        Follower { cluster, latest, _task: Task::spawn(async move { followed.follow(&survey, show).await }) }
    }

    fn survey(&self, cluster: &Releases) -> Survey {
        let (config, _) = self.kubeconfig.read_what_works();
        let server = Some(cluster.session.connection().server());
        let siblings = config.contexts().into_iter().filter(|context| context.server() == server);
        Survey {
            namespace: None,
            likely_namespaces: siblings.filter_map(|context| Some(context.namespace()?.into())).collect(),
            cache: folders::fitout().ok().map(|home| home.join("cache").join("releases")),
        }
    }

    /// A source that does not answer offers none.
    pub async fn updates(&self, context: &str, releases: &[Release]) -> Result<Vec<Update>> {
        let (cluster, provenances) = (self.cluster(context).await?, self.provenances()?);
        let server = cluster.session.connection().server();
        let ask = async |release: &Release| {
            let latest =
                self.newer_version(&provenances.of(server, release)?.source, &release.version).await.ok()??;
            let Release { namespace, name, version, .. } = release.clone();
            Some(Update { namespace, name, installed: version, latest })
        };
        let asked: Vec<_> = releases.iter().map(ask).collect();
        let updates: Vec<_> = stream::iter(asked).buffered(CONCURRENT_SOURCES).collect().await;
        Ok(updates.into_iter().flatten().collect())
    }

    /// As last seen, with no request.
    pub fn followed(&self, context: &str) -> Option<Listing> {
        let view = lock(&self.in_view);
        view.follower.as_ref().filter(|_| view.context.as_deref() == Some(context))?.latest.borrow().clone()?.ok()
    }
}

/// All but the health of their workloads, in an order that does not depend on it.
fn records(listing: &Listing) -> Vec<Release> {
    let mut all: Vec<_> = listing.releases.iter().map(|it| Release { workloads: None, ..it.clone() }).collect();
    all.sort_by(|a, b| (&a.name, &a.namespace).cmp(&(&b.name, &b.namespace)));
    all
}

fn left(context: &str) -> Problem {
    Problem::new(ProblemCode::Cancelled, format!("“{context}” is no longer open."))
}
