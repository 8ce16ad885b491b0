//! The release records of one cluster: a Secret for each revision. Labels are read first, and only the records that
//! matter are fetched.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use fitout_cluster::{Cause, Inspector, ObjectHealth, ObjectRef, Session};
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::{ListParams, ObjectMeta, WatchEvent, WatchParams};
use tokio::time::{sleep, timeout};

use crate::record::decode_head;
use crate::run::{check_namespace, check_release_name};
use crate::{Error, Record, Release, ReleaseStatus, Secrets};

const OWNED_BY_HELM: &str = "owner=helm";
const PAGE: u32 = 1000;
const CONCURRENT_REQUESTS: usize = 8;
/// A burst of changes is reported once.
const GATHER: Duration = Duration::from_millis(100);
const RETRY_RANGE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(15)];
/// The server ends a watch sooner, so one that lasts this long has lost its connection.
const WATCH_LIMIT: Duration = Duration::from_secs(300);

pub struct Releases {
    pub session: Session,
    pub inspector: Inspector,
    /// By the uid and resource version of a record. They hold no secrets.
    summaries: Mutex<HashMap<String, Release>>,
}

pub struct Listing {
    /// The latest revision of each release, trouble first.
    pub releases: Vec<Release>,
    /// The context's own namespace, if all were asked for and the user may not list those.
    pub confined_to: Option<String>,
}

/// What a record's labels say.
struct Stub {
    secret: String,
    identity: String,
    release: Release,
}

impl Stub {
    fn of(metadata: ObjectMeta) -> Option<Self> {
        let mut labels = metadata.labels?;
        let release = Release {
            name: labels.remove("name")?,
            namespace: metadata.namespace?,
            revision: labels.get("version")?.parse().ok()?,
            status: ReleaseStatus::parse(labels.get("status")?),
            ..Release::default()
        };
        Some(Self { secret: metadata.name?, identity: metadata.uid? + &metadata.resource_version?, release })
    }
}

impl Releases {
    pub fn new(session: Session) -> Self {
        Self { inspector: Inspector::new(session.clone()), session, summaries: Mutex::default() }
    }

    /// One for each object, in the order given, with secrets masked.
    pub async fn health(&self, objects: &[ObjectRef], secrets: &Secrets) -> Result<Vec<ObjectHealth>, Error> {
        let mut health = self.inspector.health(objects).await?;
        health.iter_mut().for_each(|object| object.mask(&|text| secrets.mask_text(text)));
        Ok(health)
    }

    pub async fn list(&self, namespace: Option<&str>) -> Result<Listing, Error> {
        namespace.map(check_namespace).transpose()?;
        let (mut stubs, confined_to) = match self.stubs(namespace, OWNED_BY_HELM).await {
            Err(error) if namespace.is_none() && is_forbidden(&error) => {
                let own = self.session.default_namespace();
                (self.stubs(Some(own), OWNED_BY_HELM).await?, Some(own.into()))
            }
            stubs => (stubs?, None),
        };
        stubs.sort_by_cached_key(|stub| {
            (stub.release.name.clone(), stub.release.namespace.clone(), Reverse(stub.release.revision))
        });
        stubs.dedup_by(|a, b| a.release.name == b.release.name && a.release.namespace == b.release.namespace);
        let mut releases = self.summarise(stubs).await?;
        releases.sort_by_key(|release| {
            if release.unreadable.is_some() { release.status.min(ReleaseStatus::Unknown) } else { release.status }
        });
        Ok(Listing { releases, confined_to })
    }

    /// Newest first.
    pub async fn history(&self, namespace: &str, name: &str) -> Result<Vec<Release>, Error> {
        let history = self.summarise(self.revisions(namespace, name).await?).await?;
        if history.is_empty() { Err(no_such(namespace, name, None)) } else { Ok(history) }
    }

    /// The latest revision, unless one is named.
    pub async fn record(&self, namespace: &str, name: &str, revision: Option<u32>) -> Result<Record, Error> {
        let stubs = self.revisions(namespace, name).await?;
        let stub = stubs.iter().find(|stub| revision.is_none_or(|revision| revision == stub.release.revision));
        let missing = || no_such(namespace, name, revision);
        let stored = self.fetch(stub.ok_or_else(missing)?).await?.ok_or_else(missing)?;
        Record::decode(&stored).map_err(|cause| Error::BadRecord { name: name.into(), cause })
    }

    pub async fn latest_if_any(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        match self.record(namespace, name, None).await {
            Err(Error::NoSuchRelease { .. }) => Ok(None),
            record => record.map(Some),
        }
    }

    pub async fn last_deployed(&self, namespace: &str, name: &str) -> Result<Option<Record>, Error> {
        let revisions = self.revisions(namespace, name).await?;
        let Some(deployed) = revisions.iter().find(|stub| stub.release.status == ReleaseStatus::Deployed) else {
            return Ok(None);
        };
        self.record(namespace, name, Some(deployed.release.revision)).await.map(Some)
    }

    /// Calls `changed` whenever a list might differ, which includes losing and regaining the cluster. It returns
    /// only when sign-in fails, since trying again could open browser tabs unasked.
    pub async fn follow(&self, changed: impl Fn()) {
        let (mut namespace, mut pause) = (None, RETRY_RANGE[0]);
        loop {
            match self.watch(namespace, &changed).await {
                Ok(()) => pause = RETRY_RANGE[0],
                Err(error) if namespace.is_none() && is_forbidden(&error) => {
                    namespace = Some(self.session.default_namespace())
                }
                Err(error) => {
                    if pause == RETRY_RANGE[0] {
                        changed();
                    }
                    if matches!(error.cause, Cause::PluginFailed(_) | Cause::PluginMissing(_)) {
                        return;
                    }
                    pause = (pause * 2).min(RETRY_RANGE[1]);
                }
            }
            sleep(pause).await;
        }
    }

    async fn watch(&self, namespace: Option<&str>, changed: &impl Fn()) -> Result<(), fitout_cluster::Error> {
        let api = self.api(namespace);
        let now = self.session.ask(api.list_metadata(&ListParams::default().labels(OWNED_BY_HELM).limit(1))).await?;
        let (query, since) =
            (WatchParams::default().labels(OWNED_BY_HELM), now.metadata.resource_version.unwrap_or_default());
        let mut bursts =
            self.session.ask(api.watch_metadata(&query, &since)).await?.boxed().ready_chunks(PAGE as usize);
        changed();
        while let Ok(Some(events)) = timeout(WATCH_LIMIT, bursts.next()).await {
            if events.iter().any(|event| matches!(event, Err(_) | Ok(WatchEvent::Error(_)))) {
                break;
            }
            if events.iter().any(|event| !matches!(event, Ok(WatchEvent::Bookmark(_)))) {
                changed();
                sleep(GATHER).await;
            }
        }
        Ok(())
    }

    fn api(&self, namespace: Option<&str>) -> Api<Secret> {
        namespace.map_or_else(
            || Api::all(self.session.client()),
            |namespace| Api::namespaced(self.session.client(), namespace),
        )
    }

    async fn revisions(&self, namespace: &str, name: &str) -> Result<Vec<Stub>, Error> {
        check_namespace(namespace)?;
        check_release_name(name)?;
        let mut stubs = self.stubs(Some(namespace), &format!("{OWNED_BY_HELM},name={name}")).await?;
        stubs.sort_by_key(|stub| Reverse(stub.release.revision));
        Ok(stubs)
    }

    async fn stubs(&self, namespace: Option<&str>, selector: &str) -> Result<Vec<Stub>, fitout_cluster::Error> {
        let (api, mut query, mut stubs) =
            (self.api(namespace), ListParams::default().labels(selector).limit(PAGE), Vec::new());
        loop {
            let page = self.session.ask(api.list_metadata(&query)).await?;
            stubs.extend(page.items.into_iter().filter_map(|secret| Stub::of(secret.metadata)));
            query.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if query.continue_token.is_none() {
                return Ok(stubs);
            }
        }
    }

    /// Nothing if it was deleted meanwhile.
    async fn fetch(&self, stub: &Stub) -> Result<Option<Vec<u8>>, Error> {
        let secret = self.session.ask(self.api(Some(&stub.release.namespace)).get_opt(&stub.secret)).await?;
        Ok(secret.map(|secret| secret.data.and_then(|mut data| data.remove("release")).unwrap_or_default().0))
    }

    async fn summarise(&self, stubs: Vec<Stub>) -> Result<Vec<Release>, Error> {
        let summaries = stream::iter(stubs).map(|stub| self.summary(stub)).buffered(CONCURRENT_REQUESTS);
        Ok(summaries.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    async fn summary(&self, stub: Stub) -> Result<Option<Release>, Error> {
        let cache = || self.summaries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&stub.identity) {
            return Ok(Some(known.clone()));
        }
        let Some(stored) = self.fetch(&stub).await? else { return Ok(None) };
        let mut release = match decode_head(&stored) {
            Ok((info, chart)) => stub.release.described(&info, &chart),
            Err(reason) => Release { unreadable: Some(reason), ..stub.release },
        };
        // The description of a failure quotes the API server, which may quote a value.
        if release.description.contains("failed") {
            release.description = Record::decode(&stored)
                .map_or_else(|_| String::new(), |record| Secrets::of(&[&record]).mask_text(&release.description));
        }
        cache().insert(stub.identity, release.clone());
        Ok(Some(release))
    }
}

fn is_forbidden(error: &fitout_cluster::Error) -> bool {
    matches!(error.cause, Cause::Forbidden(_))
}

fn no_such(namespace: &str, name: &str, revision: Option<u32>) -> Error {
    Error::NoSuchRelease { namespace: namespace.into(), name: name.into(), revision }
}
