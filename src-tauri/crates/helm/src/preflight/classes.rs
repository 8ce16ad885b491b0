//! Storage and ingress classes that the chart counts on. Without one, the install succeeds or hangs, and says nothing.

use std::collections::BTreeMap;

use kube::api::ListParams;
use serde_json::Value;

use super::{Check, Course, Finding, Subject, text};

struct ClassKind {
    api_version: &'static str,
    kind: &'static str,
    default_mark: &'static str,
    consequence: &'static str,
    hint: &'static str,
}

const STORAGE: ClassKind = ClassKind {
    api_version: "storage.k8s.io/v1",
    kind: "StorageClass",
    default_mark: "storageclass.kubernetes.io/is-default-class",
    consequence: "will get no volume",
    hint: "Name a class that the cluster has, install a storage driver, or switch persistence off.",
};
const INGRESS: ClassKind = ClassKind {
    api_version: "networking.k8s.io/v1",
    kind: "IngressClass",
    default_mark: "ingressclass.kubernetes.io/is-default-class",
    consequence: "may get no traffic",
    hint: "Name a class that the cluster has, or install an ingress controller.",
};

/// An object, and the class that it names; none asks for the default.
type Need<'a> = (&'a Subject, Option<&'a str>);

impl Course<'_> {
    pub(super) async fn classes(&self) -> Vec<Finding> {
        let is_new = |subject: &&Subject| subject.is_absent;
        let own = self.of_kind("PersistentVolumeClaim").filter(is_new).map(|claim| (claim, &claim.object));
        let templated = self.of_kind("StatefulSet").filter(is_new).flat_map(|set| {
            set.object["spec"]["volumeClaimTemplates"].as_array().into_iter().flatten().map(move |claim| (set, claim))
        });
        // One that names its volume, or no class on purpose, is bound by hand.
        let claims = own.chain(templated).filter(|(_, claim)| claim["spec"]["volumeName"].is_null());
        let claims = claims.map(|(subject, claim)| (subject, claim["spec"]["storageClassName"].as_str()));
        let claims =
            claims.filter(|(_, class)| *class != Some("") && self.of_kind("PersistentVolume").next().is_none());

        // The older annotation needs no IngressClass; GKE's own controller still goes by it.
        let ingresses = self
            .of_kind("Ingress")
            .filter(|it| it.object["metadata"]["annotations"]["kubernetes.io/ingress.class"].is_null());
        let ingresses = ingresses.map(|subject| (subject, subject.object["spec"]["ingressClassName"].as_str()));
        let (storage, ingress) =
            tokio::join!(self.lacking(&STORAGE, claims.collect()), self.lacking(&INGRESS, ingresses.collect()));
        [storage, ingress].concat()
    }

    async fn lacking(&self, class: &ClassKind, needs: Vec<Need<'_>>) -> Vec<Finding> {
        if needs.is_empty() {
            return Vec::new();
        }
        let brief = |object: &Value| {
            let metadata = &object["metadata"];
            (text(&metadata["name"]).to_owned(), metadata["annotations"][class.default_mark] == "true")
        };
        let listed =
            self.inspector.list((class.api_version, class.kind), None, ListParams::default(), |it| Some(brief(&it)));
        // A user who may not look is not warned of what may well be there.
        let Ok(mut present) = listed.await else { return Vec::new() };
        present.extend(self.of_kind(class.kind).map(|subject| brief(&subject.object)));

        let mut unmet = BTreeMap::<_, Vec<_>>::new();
        for (subject, wanted) in needs {
            if !present.iter().any(|(name, is_default)| wanted.map_or(*is_default, |wanted| wanted == name)) {
                unmet.entry(wanted).or_default().push(subject.label());
            }
        }
        let names: Vec<_> = present.into_iter().map(|(name, _)| name).collect();
        let others = if names.is_empty() { String::new() } else { format!(" It has {}.", names.join(", ")) };
        let finding = |(wanted, objects): (Option<&str>, Vec<String>)| {
            let lacked =
                wanted.map_or_else(|| format!("default {}", class.kind), |name| format!("{} “{name}”", class.kind));
            let message = |all: &str| format!("The cluster has no {lacked}, so {all} {}.{others}", class.consequence);
            Finding::about(Check::Classes, &objects, message, class.hint)
        };
        unmet.into_iter().filter_map(finding).collect()
    }
}
