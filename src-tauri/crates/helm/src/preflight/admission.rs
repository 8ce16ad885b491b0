//! Submits each object to the API server as a dry run.

use std::collections::BTreeSet;

use fitout_cluster::{Answer, ObjectRef};
use serde_json::json;

use super::verdict::Verdict;
use super::{Check, Course, Finding, Subject, apis, at_once};
use crate::run::failure;
use crate::{Error, FailureKind, Remedy};

/// It always exists and, unlike `default`, holds no namesake of a chart's objects.
const STAND_IN: &str = "kube-public";

impl Course<'_> {
    pub(super) async fn admission(&self) -> Result<Vec<Finding>, Error> {
        let object = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.record.namespace}});
        let own_namespace = Subject {
            object,
            place: ObjectRef::core("Namespace", "", &self.record.namespace),
            live: None,
            is_absent: true,
        };
        let subjects = self.request.creates_namespace.then_some(&own_namespace).into_iter().chain(&self.subjects);
        // An object of another's has its finding, and one of the chart's own kinds would meet a CRD that is on its way out.
        let is_tried = |subject: &&Subject| {
            !self.defines(&subject.place) && (self.other_owner(subject).is_none() || self.allows(Remedy::TakeOwnership))
        };
        let trials: Vec<_> = subjects.filter(is_tried).map(|subject| self.try_out(subject)).collect();
        Ok(at_once(trials).await?.into_iter().flatten().collect())
    }

    async fn try_out(&self, subject: &Subject) -> Result<Option<Finding>, Error> {
        // Nothing can be tried in a namespace that does not exist yet, so another stands in.
        let is_elsewhere = self.brings_namespace(&subject.place.namespace) && self.is_namespaced(&subject.place).await;
        let namespace = if is_elsewhere { STAND_IN } else { &subject.place.namespace };
        let place = ObjectRef { namespace: namespace.into(), ..subject.place.clone() };
        let force = is_elsewhere || subject.is_hook() || !self.is_server_side() || self.allows(Remedy::ForceConflicts);
        let refusal = match self.inspector.try_apply("helm", &subject.object, &place, force).await? {
            Answer::Accepted(_) => return Ok(None),
            // Helm has looked up the kinds of all but its hooks, and a hook may follow what brings its CRD.
            Answer::UnknownKind => {
                let finding = apis::unknown_kind(&place.api_version, &place.kind);
                return Ok(Some(Finding { blocks: finding.check == Check::Apis, ..finding }));
            }
            Answer::Refused(refusal) => refusal,
        };
        // The server adds a diff of many lines to some refusals.
        let words = format!("{}: {}", subject.label(), refusal.split("\n@@ ").next().unwrap_or_default());
        Ok(match self.judge(subject, is_elsewhere, &refusal) {
            Verdict::Fails => Some(self.refusal(&words)),
            Verdict::Doubtful => {
                let hint = match is_elsewhere {
                    true => "It was tried in kube-public, and the new namespace may have other rules.",
                    false => "An earlier step of the install may yet clear this.",
                };
                let message = format!("The cluster may refuse {}.", words.trim_end_matches('.'));
                Some(Finding::warning(Check::Admission, message, hint))
            }
            Verdict::Harmless => None,
        })
    }

    pub(super) fn refusal(&self, words: &str) -> Finding {
        let failure = failure::read(words, self.secrets, failure::IN_INSTALL);
        let check = if failure.kind == FailureKind::Forbidden { Check::Permissions } else { Check::Admission };
        let remedy = (failure.kind == FailureKind::Conflict).then_some(Remedy::ForceConflicts);
        let detail = if failure.message.ends_with('…') { failure.detail.as_str() } else { "" };
        Finding { remedy, ..Finding::blocker(check, &failure.message, failure.hint).with_detail(detail) }
    }

    pub(super) fn untried(&self) -> Vec<String> {
        let namespaces = self.subjects.iter().map(|subject| &subject.place.namespace);
        let new: BTreeSet<_> = namespaces.filter(|name| self.brings_namespace(name)).collect();
        let elsewhere = new.into_iter().map(|name| format!("rules that only the new namespace {name} will have"));
        let custom = match self.subjects.iter().filter(|subject| self.defines(&subject.place)).count() {
            0 => None,
            1 => Some("one object whose CRD the chart brings".into()),
            count => Some(format!("{count} objects whose CRDs the chart brings")),
        };
        elsewhere.chain(custom).collect()
    }

    pub(super) fn is_server_side(&self) -> bool {
        self.record.apply_method == "ssa"
    }

    async fn is_namespaced(&self, place: &ObjectRef) -> bool {
        let api = self.inspector.api(&place.api_version, &place.kind, Some(&place.namespace)).await;
        api.ok().flatten().is_none_or(|api| api.namespace().is_some())
    }
}
