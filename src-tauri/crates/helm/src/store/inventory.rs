//! The list: the latest revision of each release, beside the health of its workloads.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;

use fitout_cluster::{Feed, Health, Presence, Vitals};
use futures::{StreamExt, stream};
use serde_json::Value;

use super::stub::{Source, Stub};
use super::{CONCURRENT_REQUESTS, Releases, is_forbidden, lock};
use crate::run::check_namespace;
use crate::{Driver, Error, Release, ReleaseStatus, Tool};

/// Asking why a workload is not ready takes a request, and a cluster in distress has hundreds.
const WORKLOADS_EXPLAINED: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// The latest revision of each release, trouble first.
    pub releases: Vec<Release>,
    /// The namespaces that the user may list, if all were asked for and that is not allowed.
    pub confined_to: Option<Vec<String>>,
}

#[derive(Clone, Default)]
pub struct Survey {
    /// With none, all.
    pub namespace: Option<String>,
    /// Where else to look, for a user who may list neither all records nor the namespaces.
    pub likely_namespaces: Vec<String>,
    /// The folder that keeps summaries between runs.
    pub cache: Option<PathBuf>,
}

/// Records and workloads, by uid.
#[derive(Default)]
pub(super) struct Inventory {
    stubs: HashMap<String, Stub>,
    workloads: HashMap<String, Workload>,
    confined_to: Option<Vec<String>>,
}

struct Workload {
    /// Its namespace and name.
    release: (String, String),
    vitals: Vitals,
    /// While it is not ready: its kind and itself.
    unready: Option<(&'static str, Value)>,
    /// What its pods last said.
    reason: Option<String>,
}

/// A feed that was listed, and the version to watch it from.
pub(super) type Listed = (Source, Feed, String);

impl Inventory {
    pub fn note(&mut self, source: Source, object: Value, presence: Presence) {
        let uid = object["metadata"]["uid"].as_str().unwrap_or_default().to_owned();
        let reason = self.workloads.remove(&uid).and_then(|workload| workload.reason);
        self.stubs.remove(&uid);
        match source {
            _ if presence == Presence::Deleted => {}
            Source::Workloads(kind) => self.workloads.extend(Workload::of(kind, object, reason).map(|it| (uid, it))),
            _ => self.stubs.extend(Stub::of(source, &object).map(|stub| (uid, stub))),
        }
    }

    /// In order of name.
    pub fn latest(&self) -> Vec<Stub> {
        let mut stubs: Vec<_> = self.stubs.values().collect();
        stubs.sort_unstable_by_key(|Stub { release, .. }| {
            let storage = (release.is_of(Tool::Tiller), release.driver != Driver::Secret);
            (&release.name, &release.namespace, storage, Reverse(release.revision))
        });
        stubs.dedup_by_key(|Stub { release, .. }| (&release.name, &release.namespace));
        stubs.into_iter().cloned().collect()
    }

    pub fn has_unready(&self) -> bool {
        self.workloads.values().any(|workload| workload.unready.is_some())
    }

    fn vitals(&self) -> HashMap<(&str, &str), Vitals> {
        let mut all: HashMap<_, Vitals> = HashMap::new();
        for Workload { release, vitals, reason, .. } in self.workloads.values() {
            let own = reason.iter().fold(vitals.clone(), |vitals, reason| vitals.failing(reason.clone()));
            let key = (release.0.as_str(), release.1.as_str());
            let together = all.remove(&key).into_iter().fold(own, Vitals::and);
            all.insert(key, together);
        }
        all
    }
}

impl Workload {
    fn of(kind: &'static str, live: Value, reason: Option<String>) -> Option<Self> {
        let annotation = |name: &str| Some(live["metadata"]["annotations"][name].as_str()?.to_owned());
        let release = (annotation("meta.helm.sh/release-namespace")?, annotation("meta.helm.sh/release-name")?);
        let vitals = Vitals::of(kind, &live);
        let unready = (vitals.health != Health::Ready).then_some((kind, live));
        Some(Self { release, vitals, reason: reason.filter(|_| unready.is_some()), unready })
    }
}

impl Releases {
    /// The releases of Helm 3 and 4, from their records alone.
    pub async fn list(&self, namespace: Option<&str>) -> Result<Listing, Error> {
        let survey = Survey { namespace: namespace.map(Into::into), ..Survey::default() };
        let (inventory, _) = self.take_inventory(&survey, &Source::RECORDS).await?;
        self.complete(&inventory, &survey).await
    }

    /// Every release, with the health of its workloads.
    pub async fn survey(&self, survey: &Survey) -> Result<Listing, Error> {
        let (inventory, _) = self.take_inventory(survey, &[&Source::RECORDS[..], &Source::OTHERS].concat()).await?;
        self.explain(&inventory).await;
        self.complete(&inventory, survey).await
    }

    pub(super) async fn complete(&self, inventory: &Mutex<Inventory>, survey: &Survey) -> Result<Listing, Error> {
        let latest = lock(inventory).latest();
        self.summarise(&latest).await?;
        if survey.namespace.is_none() {
            lock(&self.summaries).save(&latest);
        }
        let mut listing = self.listing(inventory, &latest);
        // Those still unread were deleted meanwhile.
        listing.releases.retain(|release| !release.is_unread());
        Ok(listing)
    }

    /// From what has been read so far.
    pub(super) fn listing(&self, inventory: &Mutex<Inventory>, latest: &[Stub]) -> Listing {
        let (inventory, summaries) = (lock(inventory), lock(&self.summaries));
        let vitals = inventory.vitals();
        let row = |stub: &Stub| {
            let namespace = summaries.objects_namespace(stub).unwrap_or(&stub.release.namespace);
            let workloads = vitals.get(&(namespace, stub.release.name.as_str())).cloned();
            Release { workloads, ..summaries.release(stub).unwrap_or_else(|| stub.release.clone()) }
        };
        let mut releases: Vec<_> = latest.iter().map(row).collect();
        releases.sort_by_key(urgency);
        Listing { releases, confined_to: inventory.confined_to.clone() }
    }

    /// Asks the pods of workloads that are not ready why.
    pub(super) async fn explain(&self, inventory: &Mutex<Inventory>) {
        let unready = |(uid, workload): (&String, &Workload)| Some((uid.clone(), workload.unready.clone()?));
        let mut unready: Vec<_> = lock(inventory).workloads.iter().filter_map(unready).collect();
        unready.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let ask = |(uid, (kind, live)): (String, (&'static str, Value))| async move {
            let reason = self.inspector.failure_reason(kind, &live).await;
            if let Some(workload) = lock(inventory).workloads.get_mut(&uid).filter(|it| it.unready.is_some()) {
                workload.reason = reason;
            }
        };
        stream::iter(unready).take(WORKLOADS_EXPLAINED).for_each_concurrent(CONCURRENT_REQUESTS, ask).await;
    }

    /// The first source decides whether the user may look at all.
    pub(super) async fn take_inventory(
        &self,
        survey: &Survey,
        sources: &[Source],
    ) -> Result<(Mutex<Inventory>, Vec<Listed>), Error> {
        survey.namespace.as_deref().map(check_namespace).transpose()?;
        if let Some(folder) = &survey.cache {
            lock(&self.summaries).load(folder, self.session.connection().server());
        }
        let inventory = Mutex::<Inventory>::default();
        let wanted = sources.iter().map(|source| (*source, survey.namespace.clone())).collect();
        let (mut listed, refusal) = self.list_feeds(wanted, &inventory).await?;
        let is_listed = |listed: &[Listed], source| listed.iter().any(|(other, ..)| *other == source);
        if survey.namespace.is_none() && !is_listed(&listed, sources[0]) {
            let refused: Vec<_> = sources.iter().filter(|source| !is_listed(&listed, **source)).copied().collect();
            let mut allowed = Vec::new();
            let candidates = self.candidates(survey).await;
            let wanted = candidates.iter().map(|name| (sources[0], Some(name.clone()))).collect();
            listed.extend(self.list_feeds(wanted, &inventory).await?.0);
            for name in candidates {
                let path = sources[0].feed(Some(&name)).path;
                allowed.extend(listed.iter().any(|(_, feed, _)| feed.path == path).then_some(name));
            }
            let each =
                |name: &String| refused[1..].iter().map(|source| (*source, Some(name.clone()))).collect::<Vec<_>>();
            listed.extend(self.list_feeds(allowed.iter().flat_map(each).collect(), &inventory).await?.0);
            lock(&inventory).confined_to = Some(allowed).filter(|allowed| !allowed.is_empty());
        }
        let sees_nothing = !is_listed(&listed, sources[0]) && lock(&inventory).stubs.is_empty();
        match refusal.filter(|_| sees_nothing) {
            Some(refusal) => Err(refusal.into()),
            None => Ok((inventory, listed)),
        }
    }

    async fn candidates(&self, survey: &Survey) -> BTreeSet<String> {
        let likely = || survey.likely_namespaces.iter().cloned().chain([self.session.default_namespace().into()]);
        let names = self.session.namespaces().await.unwrap_or_else(|_| likely().collect());
        names.into_iter().filter(|name| check_namespace(name).is_ok()).collect()
    }

    /// Those that the user may list, and the first refusal.
    async fn list_feeds(
        &self,
        wanted: Vec<(Source, Option<String>)>,
        inventory: &Mutex<Inventory>,
    ) -> Result<(Vec<Listed>, Option<fitout_cluster::Error>), Error> {
        let list = |(source, namespace): (Source, Option<String>)| async move {
            let feed = source.feed(namespace.as_deref());
            let note = |object| lock(inventory).note(source, object, Presence::Exists);
            self.session.list_feed(&feed, note).await.map(|version| (source, feed, version))
        };
        let mut answers = stream::iter(wanted).map(list).buffered(CONCURRENT_REQUESTS);
        let (mut listed, mut refusal) = (Vec::new(), None);
        while let Some(answer) = answers.next().await {
            match answer {
                Ok(feed) => listed.push(feed),
                Err(error) if is_forbidden(&error) => refusal = refusal.or(Some(error)),
                Err(error) => return Err(error.into()),
            }
        }
        Ok((listed, refusal))
    }
}

/// Held by an operation, failed, failing though deployed, unreadable, not yet ready, and then the rest.
fn urgency(release: &Release) -> (ReleaseStatus, Health) {
    let health = release.workloads.as_ref().map_or(Health::Ready, |workloads| workloads.health);
    let is_suspect = health == Health::Failing || release.unreadable.is_some();
    (if is_suspect { release.status.min(ReleaseStatus::Unknown) } else { release.status }, health)
}
