//! Asks the API server whether it would take a release's objects. Helm's own dry run submits nothing.
//!
//! The objects are tried against the cluster as it is, while an install changes it step by step. So a refusal fails
//! the review only if no earlier step could clear it.

use fitout_cluster::Trial;
use serde_json::{Value, json};

use crate::manifest::objects;
use crate::run::failure;
use crate::{Error, Record, Releases, Request, Secrets};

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

/// What an install does before it gets to an object.
struct Course {
    is_server_side: bool,
    runs_hooks_first: bool,
    changes_rules: bool,
    new_namespaces: Vec<String>,
}

struct Subject {
    label: String,
    /// Helm replaces a hook rather than patching it.
    is_hook: bool,
    /// Nothing can be tried in a namespace that does not exist yet, so another stands in.
    is_elsewhere: bool,
}

enum Verdict {
    Fails,
    Doubtful,
    Harmless,
}

impl Releases {
    /// Fails if the install is sure to. Returns refusals that an earlier step of the install might yet clear.
    pub async fn preflight(&self, request: &Request, record: &Record, secrets: &Secrets) -> Result<Vec<String>, Error> {
        let all: Vec<_> = objects(record, |_| true).filter(|object| object.is_part_of(request.is_upgrade)).collect();
        let of_kind = |kind| all.iter().filter(move |object| object.value["kind"] == kind);
        let first_hook = if request.is_upgrade { "pre-upgrade" } else { "pre-install" };
        let course = Course {
            is_server_side: record.apply_method == "ssa",
            runs_hooks_first: all.iter().any(|object| object.hooks.iter().any(|event| event == first_hook)),
            changes_rules: KINDS_OF_RULE.into_iter().flat_map(of_kind).next().is_some(),
            new_namespaces: of_kind("Namespace").map(|object| text(&object.value["metadata"]["name"]).into()).collect(),
        };
        let brings_crds = request.chart.has_crds() || of_kind("CustomResourceDefinition").next().is_some();

        let own_namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": record.namespace}});
        let own_namespace = request.creates_namespace.then_some((own_namespace, false));
        let applied = all.into_iter().map(|object| (object.value, !object.hooks.is_empty()));
        let (mut trials, mut subjects) = (Vec::new(), Vec::new());
        for (object, is_hook) in own_namespace.into_iter().chain(applied) {
            // The chart's own kinds would be checked against CRDs that it is about to replace.
            if brings_crds && !is_built_in(text(&object["apiVersion"])) {
                continue;
            }
            let named = Some(text(&object["metadata"]["namespace"])).filter(|name| !name.is_empty());
            let namespace = named.unwrap_or(&record.namespace);
            let is_elsewhere = request.creates_namespace && namespace == record.namespace
                || course.new_namespaces.iter().any(|new| new == namespace) && namespace != record.namespace;
            let namespace = if is_elsewhere { "default" } else { namespace }.into();
            let label = format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"]));
            subjects.push(Subject { label, is_hook, is_elsewhere });
            trials.push(Trial { namespace, force: is_elsewhere || is_hook || !course.is_server_side, object });
        }

        let mut doubts = Vec::new();
        for refusal in self.session.dry_run("helm", trials).await? {
            let subject = &subjects[refusal.index];
            let words = format!("{}: {}", subject.label, refusal.message);
            match course.judge(subject, &refusal.message) {
                Verdict::Fails => return Err(failure::explain(&words, secrets, failure::IN_INSTALL)),
                Verdict::Doubtful => doubts.push(secrets.mask_text(&format!("The cluster may refuse {words}."))),
                Verdict::Harmless => {}
            }
        }
        Ok(doubts)
    }
}

impl Course {
    fn judge(&self, subject: &Subject, refusal: &str) -> Verdict {
        let says = |fragments: &[&str]| fragments.iter().any(|fragment| refusal.contains(fragment));
        let fails_unless = |may_clear: bool| if may_clear { Verdict::Doubtful } else { Verdict::Fails };
        let is_true_to_life = !subject.is_elsewhere && !subject.is_hook;

        if refusal.starts_with("namespaces ") && refusal.ends_with(" not found") {
            fails_unless(self.runs_hooks_first)
        } else if says(&["not found"]) {
            // Such as a Pod's service account, which comes first.
            Verdict::Harmless
        } else if says(&NOT_PERMITTED) && (!subject.is_elsewhere || says(&["at the cluster scope"])) {
            Verdict::Fails
        } else if says(&CLASHING) {
            if is_true_to_life { fails_unless(self.runs_hooks_first) } else { Verdict::Harmless }
        } else if says(&MALFORMED) {
            // Where Helm 3 began a release, the server drops unknown fields that this stricter apply refuses.
            fails_unless(!self.is_server_side && says(&["field not declared in schema"]))
        } else if is_true_to_life {
            fails_unless(!says(&AGAINST_RULES) || self.changes_rules || self.runs_hooks_first)
        } else {
            Verdict::Harmless
        }
    }
}

fn is_built_in(api_version: &str) -> bool {
    api_version.split_once('/').is_none_or(|(group, _)| !group.contains('.') || group.ends_with(".k8s.io"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
