//! Submits each object to the API server as a dry run.
//!
//! The objects are tried against the cluster as it is, while an install changes it step by step. So a refusal fails
//! the review only if no earlier step could clear it.

use fitout_cluster::{Answer, ObjectRef};
use serde_json::json;

use super::{Check, Course, Finding, Subject, apis, at_once};
use crate::run::failure;
use crate::{Error, FailureKind, Remedy};

/// Faults in an object itself, wherever it goes.
const MALFORMED: [&str; 4] =
    ["error decoding YAML", "failed to create typed patch object", " is invalid: ", "cannot be handled as"];
const NOT_PERMITTED: [&str; 2] = ["cannot patch resource", "cannot create resource"];
/// Clashes with the object that has this name now.
const CLASHING: [&str; 4] = ["field is immutable", "Apply failed with", "Forbidden: updates", "may not change"];
const AGAINST_RULES: [&str; 4] = ["exceeded quota", "denied request", "denied the request", "violates PodSecurity"];
const KINDS_OF_RULE: [&str; 5] = [
    "Namespace",
    "ResourceQuota",
    "MutatingWebhookConfiguration",
    "ValidatingAdmissionPolicy",
    "ValidatingWebhookConfiguration",
];

/// What comes of trying a client-side upgrade on the server, which keeps the fields that Helm would take away.
const OF_THE_TRIAL: [&str; 5] = [
    "duplicate entries for key",
    "Duplicate value",
    "may not specify more than",
    "may not be specified when",
    "may not be used when",
];
/// It always exists and, unlike `default`, holds no namesake of a chart's objects.
const STAND_IN: &str = "kube-public";

enum Verdict {
    Fails,
    Doubtful,
    Harmless,
}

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
                let hint = "An earlier step of the install may yet clear this.";
                Some(Finding::warning(Check::Admission, format!("The cluster may refuse {words}."), hint))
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

    fn judge(&self, subject: &Subject, is_elsewhere: bool, refusal: &str) -> Verdict {
        let says = |fragments: &[&str]| fragments.iter().any(|fragment| refusal.contains(fragment));
        let fails_unless = |may_clear: bool| if may_clear { Verdict::Doubtful } else { Verdict::Fails };
        let is_true_to_life = !is_elsewhere && !subject.is_hook();
        let first_hook = if self.request.is_upgrade { "pre-upgrade" } else { "pre-install" };
        let runs_hooks_first = self.subjects.iter().flat_map(|it| &it.place.hooks).any(|event| event == first_hook);
        let changes_rules = KINDS_OF_RULE.into_iter().any(|kind| self.of_kind(kind).next().is_some());

        if refusal.starts_with("namespaces ") && refusal.ends_with(" not found") {
            fails_unless(runs_hooks_first)
        } else if says(&["failed calling webhook"]) {
            let is_brought = self
                .of_kind("Service")
                .any(|service| refusal.contains(&format!("{}.{}.svc", service.place.name, service.place.namespace)));
            fails_unless(is_elsewhere || is_brought || changes_rules || runs_hooks_first)
        } else if !self.is_server_side() && says(&OF_THE_TRIAL) {
            Verdict::Harmless
        } else if says(&["not found"]) {
            // Such as a Pod's service account, which comes first.
            Verdict::Harmless
        } else if says(&["cannot create resource"]) && subject.place.kind != "Namespace" {
            // The check of permissions lists these together.
            Verdict::Harmless
        } else if says(&NOT_PERMITTED) && !is_elsewhere {
            Verdict::Fails
        } else if says(&CLASHING) {
            // A hook may delete an object that cannot be changed. A conflict has its remedy.
            if is_true_to_life {
                fails_unless(runs_hooks_first && !says(&["Apply failed with"]))
            } else {
                Verdict::Harmless
            }
        } else if says(&MALFORMED) {
            // Where Helm 3 began a release, the server drops unknown fields that this stricter apply refuses.
            fails_unless(!self.is_server_side() && says(&["field not declared in schema"]))
        } else if is_true_to_life {
            fails_unless(!says(&AGAINST_RULES) || changes_rules || runs_hooks_first)
        } else {
            Verdict::Harmless
        }
    }

    fn is_server_side(&self) -> bool {
        self.record.apply_method == "ssa"
    }

    async fn is_namespaced(&self, place: &ObjectRef) -> bool {
        let api = self.inspector.api(&place.api_version, &place.kind, Some(&place.namespace)).await;
        api.ok().flatten().is_none_or(|api| api.namespace().is_some())
    }
}
