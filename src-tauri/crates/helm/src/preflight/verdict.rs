//! Whether a refused dry run means that the install will fail.
//!
//! The objects are tried against the cluster as it is, while an install changes it step by step. So a refusal fails
//! the review only if no earlier step could clear it.

use super::{Course, Subject};

/// Faults in an object itself, wherever it goes.
const MALFORMED: [&str; 4] =
    ["error decoding YAML", "failed to create typed patch object", " is invalid: ", "cannot be handled as"];
const NOT_PERMITTED: [&str; 2] = ["cannot patch resource", "cannot create resource"];
/// Clashes with the object that has this name now.
const CLASHING: [&str; 4] = ["is immutable", "Apply failed with", "Forbidden: updates", "may not change"];
const AGAINST_POLICY: [&str; 3] = ["denied request", "denied the request", "violates PodSecurity"];
const AGAINST_QUOTA: [&str; 2] = ["exceeded quota", "failed quota"];
/// What comes of trying a client-side upgrade on the server, which keeps the fields that Helm would take away.
const OF_THE_TRIAL: [&str; 5] = [
    "duplicate entries for key",
    "Duplicate value",
    "may not specify more than",
    "may not be specified when",
    "may not be used when",
];
/// A new one of these only forbids more, while a change to one may forbid less.
const KINDS_OF_RULE: [&str; 6] = [
    "Namespace",
    "ResourceQuota",
    "LimitRange",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];

pub(super) enum Verdict {
    Fails,
    Doubtful,
    Harmless,
}

impl Course<'_> {
    /// `is_elsewhere` says that it was tried in another namespace than its own.
    pub(super) fn judge(&self, subject: &Subject, is_elsewhere: bool, refusal: &str) -> Verdict {
        let says = |fragments: &[&str]| fragments.iter().any(|fragment| refusal.contains(fragment));
        let fails_unless = |may_clear: bool| if may_clear { Verdict::Doubtful } else { Verdict::Fails };
        // Helm deletes a hook's namesake first, while the trial patches it.
        let is_replaced = subject.is_hook() && subject.live.is_some();
        let is_true_to_life = !is_elsewhere && !is_replaced;

        if refusal.starts_with("namespaces ") && refusal.ends_with(" not found") {
            fails_unless(self.hook_acts_first())
        } else if says(&["failed calling webhook"]) {
            let is_brought = self
                .of_kind("Service")
                .any(|service| refusal.contains(&format!("{}.{}.svc", service.place.name, service.place.namespace)));
            fails_unless(is_elsewhere || is_brought || self.may_change_rules())
        } else if says(&AGAINST_POLICY) || says(&AGAINST_QUOTA) && !is_elsewhere {
            fails_unless(!is_true_to_life || self.may_change_rules())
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
        } else if says(&CLASHING) && !is_true_to_life {
            Verdict::Harmless
        } else if says(&CLASHING) {
            // A conflict has its remedy.
            fails_unless(self.hook_deletes_first() && !says(&["Apply failed with"]))
        } else if says(&MALFORMED) {
            // Where Helm 3 began a release, the server drops unknown fields that this stricter apply refuses.
            fails_unless(!self.is_server_side() && says(&["field not declared in schema"]))
        } else if is_true_to_life {
            Verdict::Doubtful
        } else {
            Verdict::Harmless
        }
    }

    pub(super) fn may_change_rules(&self) -> bool {
        let is_rule = |kind: &String| KINDS_OF_RULE.contains(&kind.as_str());
        let changed = self.subjects.iter().filter(|subject| !subject.is_absent).map(|subject| &subject.place);
        changed.chain(self.dropped()).any(|place| is_rule(&place.kind))
            || self.of_kind("MutatingWebhookConfiguration").next().is_some()
            || self.hook_acts_first()
    }

    /// Most hooks, such as a database's migration, never speak to the API server.
    fn hook_acts_first(&self) -> bool {
        self.first_hooks_mention(&["kubectl", "roleRef"])
    }

    /// Some charts have a hook delete an object whose fields cannot change.
    fn hook_deletes_first(&self) -> bool {
        self.hook_acts_first() && self.first_hooks_mention(&["delete", r#""*""#])
    }

    /// Outside their metadata, where `helm.sh/hook-delete-policy` stands.
    fn first_hooks_mention(&self, words: &[&str]) -> bool {
        let event = if self.request.is_upgrade { "pre-upgrade" } else { "pre-install" };
        let hooks = self.subjects.iter().filter(|subject| subject.place.hooks.iter().any(|each| each == event));
        let parts = hooks.filter_map(|hook| hook.object.as_object()).flatten().filter(|(key, _)| *key != "metadata");
        parts.map(|(key, part)| format!("{key} {part}")).any(|text| words.iter().any(|word| text.contains(word)))
    }
}
