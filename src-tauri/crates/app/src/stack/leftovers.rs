//! The load balancers and volumes that a cluster has made in its cloud. Terraform does not know of them, so they
//! would outlive `terraform destroy`, or block it.

use std::collections::HashSet;

use fitout_cluster::{Inspector, ObjectRef};
use fitout_stack::Stack;
use fitout_terraform::Facts;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::text;
use crate::Result;

pub(super) const CLAIM: &str = "PersistentVolumeClaim";
pub(super) const VOLUME: &str = "PersistentVolume";
const BALANCERS: [(&str, &str); 3] =
    [("v1", "Service"), ("networking.k8s.io/v1", "Ingress"), ("gateway.networking.k8s.io/v1", "Gateway")];

#[derive(Clone, Debug, Serialize, TS)]
pub struct Leftover {
    /// Such as `service/shop/web`.
    pub id: String,
    pub kind: LeftoverKind,
    pub object: ObjectRef,
    /// Its address, or its size and class.
    pub detail: String,
    /// The step that it belongs to, if any does.
    pub step: Option<String>,
    /// The PersistentVolume behind it.
    #[serde(skip)]
    pub(super) volume: Option<ObjectRef>,
    /// Kubernetes deletes it together with another object.
    #[serde(skip)]
    pub(super) has_owner: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum LeftoverKind {
    LoadBalancer,
    Volume,
}

/// `manifests` holds each step's objects, and nothing for a release.
pub(super) async fn find(
    inspector: &Inspector,
    stack: &Stack,
    manifests: &[Vec<ObjectRef>],
    facts: Option<&Facts>,
) -> Result<Vec<Leftover>> {
    let known = Known::of(facts);
    let leftover = |(api_version, kind): (&str, &str), live: &Value, detail: String| {
        let [namespace, name] = ["namespace", "name"].map(|field| text(&live["metadata"][field]));
        let object = ObjectRef { api_version: api_version.into(), ..ObjectRef::core(kind, namespace, name) };
        let (word, leftover_kind) = match kind {
            CLAIM => ("pvc".into(), LeftoverKind::Volume),
            VOLUME => ("pv".into(), LeftoverKind::Volume),
            _ => (kind.to_lowercase(), LeftoverKind::LoadBalancer),
        };
        (!known.has(kind, live)).then(|| Leftover {
            id: [&word, namespace, name].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"),
            kind: leftover_kind,
            step: step_of(stack, manifests, &object, live),
            has_owner: live["metadata"]["ownerReferences"].is_array(),
            volume: None,
            object,
            detail,
        })
    };

    let mut all = Vec::new();
    for (api_version, kind) in BALANCERS {
        for live in inspector.all(api_version, kind).await? {
            let address = address_of(&live);
            // An Ingress that no controller has taken up has made nothing.
            let is_balancer = match kind {
                "Service" => live["spec"]["type"] == "LoadBalancer",
                _ => !address.is_empty() || live["metadata"]["finalizers"].is_array(),
            };
            all.extend(leftover((api_version, kind), &live, address).filter(|_| is_balancer));
        }
    }
    let (claims, volumes) = tokio::try_join!(inspector.all("v1", CLAIM), inspector.all("v1", VOLUME))?;
    for volume in volumes.iter().filter(|volume| !known.has_disk(volume)) {
        let name = text(&volume["metadata"]["name"]);
        let facts = [&volume["spec"]["capacity"]["storage"], &volume["spec"]["storageClassName"]].map(text);
        let detail = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" ");
        let found = match claims.iter().find(|claim| claim["spec"]["volumeName"] == name) {
            Some(claim) => leftover(("v1", CLAIM), claim, detail),
            None => leftover(("v1", VOLUME), volume, detail),
        };
        all.extend(found.map(|found| Leftover { volume: Some(ObjectRef::core(VOLUME, "", name)), ..found }));
    }
    Ok(all)
}

/// Whether Terraform itself installs this release.
pub(super) fn installs(facts: &Facts, namespace: &str, name: &str) -> bool {
    facts.of_kind("helm_release").any(|fact| fact.value["name"] == name && fact.value["namespace"] == namespace)
}

fn address_of(live: &Value) -> String {
    let first = &live["status"]["loadBalancer"]["ingress"][0];
    [&first["hostname"], &first["ip"], &live["status"]["addresses"][0]["value"]]
        .into_iter()
        .find_map(Value::as_str)
        .unwrap_or_default()
        .into()
}

/// The namespace and name of the release that Helm made it for.
pub(super) fn release_of(live: &Value) -> Option<(&str, &str)> {
    let annotations = &live["metadata"]["annotations"];
    annotations["meta.helm.sh/release-namespace"].as_str().zip(annotations["meta.helm.sh/release-name"].as_str())
}

/// What a release's controllers make, such as a StatefulSet's claims, has only the usual label to show for it.
fn step_of(stack: &Stack, manifests: &[Vec<ObjectRef>], object: &ObjectRef, live: &Value) -> Option<String> {
    let is_it = |other: &ObjectRef| {
        (&other.kind, &other.name) == (&object.kind, &object.name)
            && [&other.namespace, ""].contains(&&*object.namespace)
    };
    let in_manifest = manifests.iter().position(|objects| objects.iter().any(is_it)).map(|index| &stack.steps[index]);
    let by_label = (object.namespace.as_str(), text(&live["metadata"]["labels"]["app.kubernetes.io/instance"]));
    let (namespace, name) = release_of(live).unwrap_or(by_label);
    in_manifest.or_else(|| stack.release(namespace, name)).map(|step| step.id.clone())
}

/// What Terraform manages, and so removes by itself.
#[derive(Default)]
struct Known {
    /// Kind, in lower case, with namespace and name. A `helm_release` has the kind `release`.
    objects: HashSet<[String; 3]>,
    cloud_ids: HashSet<String>,
}

impl Known {
    fn of(facts: Option<&Facts>) -> Self {
        let mut known = Self::default();
        for fact in facts.iter().flat_map(|facts| facts.all()).filter(|fact| fact.is_managed && !fact.is_output()) {
            let (kind, names): (String, _) = match fact.kind.as_str() {
                "helm_release" => ("release".into(), &fact.value),
                "kubernetes_manifest" => {
                    (text(&fact.value["manifest"]["kind"]).into(), &fact.value["manifest"]["metadata"])
                }
                "kubectl_manifest" => (text(&fact.value["kind"]).into(), &fact.value),
                other => match other.strip_prefix("kubernetes_") {
                    Some(kind) => (kind.trim_end_matches("_v1").replace('_', ""), &fact.value["metadata"][0]),
                    None => {
                        known.cloud_ids.extend(fact.value["id"].as_str().map(str::to_lowercase));
                        continue;
                    }
                },
            };
            known.objects.insert([kind.to_lowercase(), text(&names["namespace"]).into(), text(&names["name"]).into()]);
        }
        known
    }

    fn has(&self, kind: &str, live: &Value) -> bool {
        let has = |kind: &str, (namespace, name): (&str, &str)| {
            self.objects.contains(&[kind.to_lowercase(), namespace.into(), name.into()])
        };
        let own = (text(&live["metadata"]["namespace"]), text(&live["metadata"]["name"]));
        has(kind, own) || release_of(live).is_some_and(|release| has("release", release))
    }

    fn has_disk(&self, volume: &Value) -> bool {
        // EFS adds an access point after the file system's id.
        let handle = text(&volume["spec"]["csi"]["volumeHandle"]).split(':').next().unwrap_or_default();
        self.has(VOLUME, volume) || !handle.is_empty() && self.cloud_ids.contains(&handle.to_lowercase())
    }
}
