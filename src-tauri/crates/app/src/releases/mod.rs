//! The releases of an open cluster. Each operation names its context.

use std::sync::Arc;

use fitout_cluster::ObjectHealth;
use fitout_helm::{Listing, Release, Releases, Secrets, values};
use serde::Serialize;
use tokio::task::JoinHandle;
use ts_rs::TS;

use crate::{App, Event, ProblemCode, Result, lock};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseDetail {
    pub release: Release,
    pub notes: String,
    /// The user's overrides, as YAML; empty if there are none.
    pub values: String,
    /// The chart's defaults with the overrides applied.
    pub all_values: String,
    pub manifest: String,
    /// Whether it holds secrets. They read `••••••••` unless `reveal` was asked.
    pub has_secrets: bool,
}

/// The one context whose releases are followed.
#[derive(Default)]
pub(crate) struct InView {
    context: Option<String>,
    follower: Option<Follower>,
}

struct Follower(Arc<Releases>, JoinHandle<()>);

impl Drop for Follower {
    fn drop(&mut self) {
        self.1.abort();
    }
}

impl App {
    pub async fn releases(&self, context: &str, namespace: Option<&str>) -> Result<Listing> {
        let listed: Result<_> = self.cluster(context).await?.list(namespace).await.map_err(Into::into);
        if listed.as_ref().is_err_and(|problem| problem.code == ProblemCode::Unauthorized) {
            // The next try must not reuse the refused token.
            self.close_cluster(Some(context));
        }
        listed
    }

    /// Lists them, and reports their changes until another context is followed or this one is left.
    pub async fn follow_releases(self: &Arc<Self>, context: &str) -> Result<Vec<Release>> {
        lock(&self.in_view).context = Some(context.into());
        let cluster = self.cluster(context).await?;
        {
            let mut in_view = lock(&self.in_view);
            let is_followed = in_view
                .follower
                .as_ref()
                .is_some_and(|Follower(followed, task)| Arc::ptr_eq(followed, &cluster) && !task.is_finished());
            if !is_followed && in_view.context.as_deref() == Some(context) {
                let (app, followed, event) =
                    (self.clone(), cluster.clone(), Event::Releases { context: context.into() });
                let task = tokio::spawn(async move { followed.follow(|| app.stale(event.clone())).await });
                in_view.follower = Some(Follower(cluster, task));
            }
        }
        Ok(self.releases(context, None).await?.releases)
    }

    /// With no context named, whichever is being followed.
    pub fn leave_cluster(&self, context: Option<&str>) {
        let mut in_view = lock(&self.in_view);
        if context.is_none() || in_view.context.as_deref() == context {
            *in_view = InView::default();
            self.close_cluster(context);
        }
    }

    pub async fn release(
        &self,
        context: &str,
        namespace: &str,
        name: &str,
        revision: Option<u32>,
        reveal: bool,
    ) -> Result<ReleaseDetail> {
        let record = self.cluster(context).await?.record(namespace, name, revision).await?;
        let (secrets, all_values, release) = (Secrets::of(&[&record]), record.all_values(), record.release());
        let masked = ReleaseDetail {
            release: Release { description: secrets.mask_text(&release.description), ..release.clone() },
            notes: secrets.mask_text(record.notes()),
            values: values::to_text(&secrets.mask_values(&record.config)),
            all_values: values::to_text(&secrets.mask_values(&all_values)),
            manifest: record.masked_manifest(&secrets),
            has_secrets: false,
        };
        let has_secrets =
            [&masked.notes, &masked.all_values, &masked.manifest].iter().any(|text| text.contains(fitout_helm::MASK));
        if !reveal {
            return Ok(ReleaseDetail { has_secrets, ..masked });
        }
        let (values, all_values) = (values::to_text(&record.config), values::to_text(&all_values));
        Ok(ReleaseDetail {
            release,
            notes: record.notes().into(),
            values,
            all_values,
            manifest: record.manifest,
            has_secrets,
        })
    }

    pub async fn release_history(&self, context: &str, namespace: &str, name: &str) -> Result<Vec<Release>> {
        Ok(self.cluster(context).await?.history(namespace, name).await?)
    }

    pub async fn release_health(&self, context: &str, namespace: &str, name: &str) -> Result<Vec<ObjectHealth>> {
        let cluster = self.cluster(context).await?;
        let record = cluster.record(namespace, name, None).await?;
        Ok(cluster.health(&record.object_refs(), &Secrets::of(&[&record])).await?)
    }

    pub async fn release_workloads(&self, context: &str, namespace: &str, name: &str) -> Result<Vec<crate::Workload>> {
        let cluster = self.cluster(context).await?;
        let workloads = cluster.record(namespace, name, None).await?.workloads(false);
        Ok(cluster.session.workloads(workloads).await?)
    }
}
