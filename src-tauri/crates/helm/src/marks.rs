//! What a stack writes on the record of a revision that it made, so that labels alone say whether it is current.
//!
//! The digest is an annotation, which Helm never copies: any later revision, whoever makes it, has none. The stack's
//! name is a label, which Helm does copy, so a release stays known as the stack's.

use std::collections::BTreeMap;

use fitout_cluster::{Cause, ObjectRef};
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::{ListParams, ObjectMeta};
use serde_json::json;

use crate::{Driver, Error, Record, ReleaseStatus, Releases};

const STACK: &str = "fitout-stack";
const DIGEST: &str = "fitout-digest-v1";

/// The latest revision of a release.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub revision: u32,
    pub status: ReleaseStatus,
    pub stack: Option<String>,
    pub digest: Option<String>,
}

/// By namespace and name.
pub type Marks = BTreeMap<(String, String), Mark>;

impl Releases {
    /// Those of the whole cluster, or of `namespaces` if the user may not list more.
    pub async fn marks(&self, namespaces: &[&str]) -> Result<Marks, Error> {
        let query = &ListParams::default().labels("owner=helm,status!=superseded");
        let list = |api: Api<Secret>| async move { self.session.ask(api.list_metadata(query)).await };
        let lists = match list(Api::all(self.session.client())).await {
            Err(error) if matches!(error.cause, Cause::Forbidden(_)) => {
                let each: Vec<_> =
                    namespaces.iter().map(|name| list(Api::namespaced(self.session.client(), name))).collect();
                try_join_all(each).await?
            }
            all => vec![all?],
        };
        let mut marks: Vec<_> = lists.into_iter().flatten().filter_map(|secret| read(secret.metadata)).collect();
        marks.sort_by_key(|(_, mark)| mark.revision);
        Ok(marks.into_iter().collect())
    }

    pub async fn mark(&self, record: &Record, stack: &str, digest: &str) -> Result<(), Error> {
        if record.driver != Driver::Secret {
            return Ok(());
        }
        let release = record.release();
        let name = format!("sh.helm.release.v1.{}.v{}", release.name, release.revision);
        let patch = json!({"metadata": {"labels": {STACK: stack}, "annotations": {DIGEST: digest}}});
        Ok(self.inspector.patch(&ObjectRef::core("Secret", &release.namespace, &name), &patch).await?)
    }
}

fn read(metadata: ObjectMeta) -> Option<((String, String), Mark)> {
    let mut labels = metadata.labels?;
    let mark = Mark {
        revision: labels.get("version")?.parse().ok()?,
        status: ReleaseStatus::parse(labels.get("status")?),
        stack: labels.remove(STACK),
        digest: metadata.annotations.and_then(|mut annotations| annotations.remove(DIGEST)),
    };
    Some(((metadata.namespace?, labels.remove("name")?), mark))
}
