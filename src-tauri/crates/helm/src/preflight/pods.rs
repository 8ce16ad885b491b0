//! Pod Security admission takes any workload, and refuses only the pods that it then makes. So one of those is tried.

use fitout_cluster::{Answer, ObjectRef};
use serde_json::json;

use super::{Check, Course, Finding, RUN_PODS, Subject, at_once};
use crate::Error;

const HINT: &str = "Set its security context in the values, or choose a namespace that allows it.";

impl Course<'_> {
    pub(super) async fn pod_security(&self) -> Result<Vec<Finding>, Error> {
        let is_tried = |Subject { place, .. }: &&Subject| {
            RUN_PODS.contains(&place.kind.as_str()) && !self.brings_namespace(&place.namespace)
        };
        let trials = self.subjects.iter().filter(is_tried).map(|workload| self.try_pod_of(workload)).collect();
        Ok(at_once(trials).await?.into_iter().flatten().collect())
    }

    async fn try_pod_of(&self, workload: &Subject) -> Result<Option<Finding>, Error> {
        let spec = &workload.object["spec"];
        let template = spec.get("template").or(spec.pointer("/jobTemplate/spec/template"));
        let Some((template, mut pod_spec)) = template.and_then(|it| Some((it, it["spec"].as_object()?.clone()))) else {
            return Ok(None);
        };
        // These may be yet to come, and their absence would be refused first.
        pod_spec.retain(|key, _| !["serviceAccountName", "serviceAccount", "priorityClassName"].contains(&&**key));
        let claims = spec["volumeClaimTemplates"].as_array().into_iter().flatten();
        let volumes = template["spec"]["volumes"].as_array().into_iter().flatten().cloned();
        let volumes = volumes.chain(claims.map(|claim| json!({"name": claim["metadata"]["name"], "emptyDir": {}})));
        pod_spec.insert("volumes".into(), volumes.collect());

        let place = ObjectRef::core("Pod", &workload.place.namespace, "fitout-dry-run");
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": place.name}, "spec": pod_spec});
        let Answer::Refused(refusal) = self.inspector.try_apply("helm", &pod, &place, true).await? else {
            return Ok(None);
        };
        let Some((_, violation)) = refusal.split_once("violates PodSecurity ") else { return Ok(None) };
        let level = violation.split_once(": ").map_or(violation, |(level, _)| level);
        let message = format!("The pods of {} break Pod Security {level} in {}.", workload.label(), place.namespace);
        // The pods that an upgrade leaves alone keep running, and Helm waits for no job but a hook.
        let is_job = workload.place.kind.ends_with("Job");
        let is_awaited = if is_job { workload.is_hook() } else { workload.is_absent && spec["replicas"] != 0 };
        let finding = Finding::warning(Check::Admission, message, HINT).with_detail(violation);
        Ok(Some(Finding { blocks: is_awaited && !self.may_change_rules(), ..finding }))
    }
}
