//! Asks the API server whether it would take a release's objects. Helm's own dry run submits nothing.

use fitout_cluster::Trial;

use crate::manifest::objects;
use crate::run::failure;
use crate::{Error, Record, Releases, Request, Secrets};

/// Faults in an object itself, wherever it goes.
const MALFORMED: [&str; 3] = ["failed to create typed patch object", " is invalid: ", "cannot be handled as"];
/// Faults that depend on what its namespace holds and allows.
const UNWELCOME: [&str; 4] =
    ["field is immutable", "Apply failed with", "cannot patch resource", "cannot create resource"];

impl Releases {
    /// Fails if the install is sure to. Returns refusals that an earlier step of the install might yet clear.
    pub async fn preflight(&self, request: &Request, record: &Record, secrets: &Secrets) -> Result<Vec<String>, Error> {
        let all: Vec<_> = objects(record, |_| true).collect();
        let brings_crds =
            request.chart.crd_files > 0 || all.iter().any(|object| object.value["kind"] == "CustomResourceDefinition");
        let hooks_come_first = all.iter().any(|object| object.hooks.iter().any(|event| event == "pre-upgrade"));
        let is_built_in = |version: &str| {
            version.split_once('/').is_none_or(|(group, _)| !group.contains('.') || group.ends_with(".k8s.io"))
        };

        let (mut trials, mut labels) = (Vec::new(), Vec::new());
        for object in all.into_iter().filter(|object| object.hooks.is_empty()).map(|object| object.value) {
            // The chart's own kinds would be checked against CRDs that it is about to replace.
            if brings_crds && !object["apiVersion"].as_str().is_some_and(is_built_in) {
                continue;
            }
            let namespace =
                object["metadata"]["namespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(&record.namespace);
            // Nothing can be tried in a namespace that does not exist yet, so another stands in.
            let is_stand_in = request.creates_namespace && namespace == record.namespace;
            labels.push((
                format!(
                    "{} {}",
                    object["kind"].as_str().unwrap_or_default(),
                    object["metadata"]["name"].as_str().unwrap_or_default()
                ),
                is_stand_in,
            ));
            let namespace = if is_stand_in { "default".into() } else { namespace.into() };
            trials.push(Trial { namespace, force: is_stand_in || record.apply_method != "ssa", object });
        }

        let mut doubts = Vec::new();
        for refusal in self.session.dry_run("helm", trials).await? {
            let says = |fragments: &[&str]| fragments.iter().any(|fragment| refusal.message.contains(fragment));
            let (label, is_stand_in) = &labels[refusal.index];
            let depends_on_namespace = says(&UNWELCOME) || says(&["Forbidden: updates", "may not change"]);
            if *is_stand_in && (depends_on_namespace || !says(&MALFORMED)) || says(&["not found"]) {
                continue;
            }
            // Where Helm 3 began a release, the server drops unknown fields that this stricter apply refuses.
            let is_lenient = record.apply_method != "ssa" && says(&["field not declared in schema"]);
            if (says(&MALFORMED) || depends_on_namespace) && !is_lenient && !(depends_on_namespace && hooks_come_first)
            {
                return Err(failure::explain(&format!("{label}: {}", refusal.message), secrets, failure::IN_INSTALL));
            }
            doubts.push(secrets.mask_text(&format!("The cluster may refuse {label}: {}.", refusal.message)));
        }
        Ok(doubts)
    }
}
