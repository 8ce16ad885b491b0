//! Finds what would stop or spoil an install, and changes nothing. Helm's own dry run submits nothing to the cluster.

mod admission;
pub(crate) mod apis;
mod classes;
mod crds;
mod finding;
mod ownership;
mod permissions;

pub use finding::{Check, Finding};
use fitout_cluster::{Depth, Inspector, Live, ObjectRef};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use crate::manifest::objects;
use crate::{Error, ObjectChange, Record, Releases, Remedy, Request, Secrets};

const CONCURRENT_REQUESTS: usize = 8;
const CRD: &str = "CustomResourceDefinition";
const RUN_PODS: [&str; 8] =
    ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod", "ReplicaSet", "ReplicationController"];

pub struct Preflight {
    /// Those that block come first.
    pub findings: Vec<Finding>,
    /// What Helm will do with the chart's `crds/`, which no manifest shows.
    pub crds: Vec<ObjectChange>,
}

/// An install as the checks see it.
struct Course<'a> {
    inspector: &'a Inspector,
    request: &'a Request,
    record: &'a Record,
    secrets: &'a Secrets,
    /// The objects of the revision that it upgrades.
    before: Vec<ObjectRef>,
    /// Its objects, and the hooks that it runs.
    subjects: Vec<Subject>,
    /// Those under `crds/`.
    crds: Vec<Value>,
}

struct Subject {
    object: Value,
    place: ObjectRef,
    /// The metadata of the object that has its name now.
    live: Option<Value>,
}

impl Releases {
    /// `record` is the preview of `request`, and `before` the revision that it upgrades.
    pub async fn check(
        &self,
        request: &Request,
        before: Option<&Record>,
        record: &Record,
        secrets: &Secrets,
    ) -> Result<Preflight, Error> {
        let course = Course {
            inspector: &self.inspector,
            request,
            record,
            secrets,
            before: before.iter().flat_map(|before| before.object_refs()).filter(|at| at.hooks.is_empty()).collect(),
            subjects: subjects(&self.inspector, record, request.is_upgrade).await?,
            crds: request.chart.crds(record.metadata()),
        };
        let (admission, crds, permissions, classes) =
            tokio::join!(course.admission(), course.crds(), course.permissions(), course.classes());
        let Preflight { findings: about_crds, crds } = crds?;
        let mut findings =
            [course.ownership(), permissions, admission?, about_crds, classes, course.workload()].concat();
        findings.iter_mut().for_each(|finding| finding.mask(secrets));
        findings.sort_by_key(|finding| !finding.blocks);
        findings.dedup();
        Ok(Preflight { findings, crds })
    }

    /// For a caller that shows no review: fails if the install is sure to, and otherwise returns the warnings.
    pub async fn preflight(&self, request: &Request, record: &Record, secrets: &Secrets) -> Result<Vec<String>, Error> {
        let before = match request.is_upgrade {
            true => self.last_deployed(&request.target.namespace, &request.target.name).await?,
            false => None,
        };
        let findings = self.check(request, before.as_ref(), record, secrets).await?.findings;
        let warning = |finding: Finding| if finding.blocks { Err(finding.into()) } else { Ok(finding.message) };
        findings.into_iter().filter(|finding| finding.check != Check::Workload).map(warning).collect()
    }
}

async fn subjects(inspector: &Inspector, record: &Record, is_upgrade: bool) -> Result<Vec<Subject>, Error> {
    let mut wanted = Vec::new();
    for document in objects(record, |_| true).filter(|document| document.is_part_of(is_upgrade)) {
        for object in document.members() {
            let place = ObjectRef::of(object, &record.namespace);
            wanted.extend(place.map(|place| (object.clone(), ObjectRef { hooks: document.hooks.to_vec(), ..place })));
        }
    }
    let look = |(object, place): (Value, ObjectRef)| async move {
        let live = found(inspector.read(&place, Depth::Metadata).await?).map(|mut live| live["metadata"].take());
        Ok(Subject { object, place, live })
    };
    at_once(wanted.into_iter().map(look).collect()).await
}

/// In order, and never so many at a time as to strain the server.
async fn at_once<T>(requests: Vec<impl Future<Output = Result<T, Error>>>) -> Result<Vec<T>, Error> {
    stream::iter(requests).buffered(CONCURRENT_REQUESTS).try_collect().await
}

impl Course<'_> {
    fn allows(&self, remedy: Remedy) -> bool {
        self.request.options.remedies.contains(&remedy)
    }

    fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Subject> {
        self.subjects.iter().filter(move |subject| subject.place.kind == kind)
    }

    /// Whether the install itself creates this namespace.
    fn brings_namespace(&self, name: &str) -> bool {
        self.request.creates_namespace && name == self.record.namespace
            || self.of_kind("Namespace").any(|subject| subject.place.name == name && subject.live.is_none())
    }

    /// The objects that the upgrade removes.
    fn dropped(&self) -> impl Iterator<Item = &ObjectRef> {
        self.before.iter().filter(|old| !self.subjects.iter().any(|subject| is_same(&subject.place, old)))
    }

    /// A chart of CRDs or of custom resources is not meant to run anything itself.
    fn workload(&self) -> Vec<Finding> {
        let has_purpose = |Subject { place, .. }: &Subject| {
            place.hooks.is_empty()
                && (RUN_PODS.contains(&place.kind.as_str()) || place.kind == CRD || !is_built_in(place))
        };
        if self.subjects.iter().any(has_purpose) || !self.crds.is_empty() {
            return Vec::new();
        }
        let message = "With these values the chart renders no workload, so nothing will run.";
        let finding =
            Finding::warning(Check::Workload, message, "Some charts wait for a setting, and say which in their notes.");
        vec![finding.with_detail(self.record.notes())]
    }
}

impl Subject {
    fn label(&self) -> String {
        format!("{} {}", self.place.kind, self.place.name)
    }

    /// Helm replaces a hook rather than patching it.
    fn is_hook(&self) -> bool {
        !self.place.hooks.is_empty()
    }
}

fn group(place: &ObjectRef) -> &str {
    place.api_version.split_once('/').map_or("", |(group, _)| group)
}

fn is_same(a: &ObjectRef, b: &ObjectRef) -> bool {
    (&a.name, &a.kind, &a.namespace, group(a)) == (&b.name, &b.kind, &b.namespace, group(b))
}

fn is_built_in(place: &ObjectRef) -> bool {
    !group(place).contains('.') || group(place).ends_with(".k8s.io") && !group(place).starts_with("gateway.")
}

fn found(live: Live) -> Option<Value> {
    if let Live::Found(object) = live { Some(object) } else { None }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
