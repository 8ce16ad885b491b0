use serde_json::{Value, json};

use super::fields::differences;
use super::{as_stored, describe};
use crate::{MASK, Secrets};

/// Each difference as "path by whom".
fn drift(wanted: Value, mut live: Value, managers: Value) -> Vec<String> {
    live["metadata"]["managedFields"] = managers;
    let found = differences(&wanted, &live).into_iter().filter(|field| !field.is_doubtful);
    found.map(|field| format!("{} by {}", field.path, field.by.as_deref().unwrap_or("nobody"))).collect()
}

#[test]
fn defaults_and_the_server_s_spelling_are_no_drift() {
    let wanted = json!({"spec": {"cpu": 0.5, "hostNetwork": false, "resources": {}, "tolerations": [{"key": "a"}]}});
    let live = json!({"spec": {"cpu": "500m", "dnsPolicy": "Default", "tolerations": [{"key": "a", "effect": "x"}]}});
    let managers = json!([{"manager": "helm", "fieldsV1": {"f:spec": {"f:cpu": {}, "f:tolerations": {}}}}]);
    assert_eq!(drift(wanted, live, managers), [""; 0]);
}

#[test]
fn what_controllers_own_is_no_drift_but_a_person_s_scaling_is() {
    let wanted = json!({"rules": [], "spec": {"replicas": 1, "caBundle": "Cg=="}});
    let live = json!({"rules": [{}], "spec": {"replicas": 5, "caBundle": "Y2E=", "sidecar": true}});
    let managers = |scaler: &str| {
        json!([
            {"manager": scaler, "subresource": "scale", "fieldsV1": {"f:spec": {"f:replicas": {}}}},
            {"manager": "injector", "fieldsV1": {"f:rules": {}, "f:spec": {"f:caBundle": {}, "f:sidecar": {}}}},
        ])
    };
    assert_eq!(drift(wanted.clone(), live.clone(), managers("kube-controller-manager")), [""; 0]);
    assert_eq!(drift(wanted, live, managers("kubectl")), ["spec.replicas by kubectl"]);
}

#[test]
fn items_are_told_apart_by_their_keys_wherever_they_stand() {
    let variable = |name: &str, value: &str| json!({"name": name, "value": value});
    let wanted = json!({"env": [variable("A", "1"), variable("B", "2"), variable("C", "3")], "resources": {}});
    let live = json!({"env": [variable("NEW", "0"), variable("B", "9"), variable("A", "1")], "resources": {"cpu": 1}});
    let helms = json!({r#"k:{"name":"A"}"#: {"f:name": {}, "f:value": {}}, r#"k:{"name":"B"}"#: {"f:name": {}}});
    let edited = json!({r#"k:{"name":"B"}"#: {"f:value": {}}, r#"k:{"name":"NEW"}"#: {".": {}}});
    let managers = json!([
        {"manager": "helm", "fieldsV1": {"f:env": helms, "f:resources": {}}},
        {"manager": "kubectl-edit", "fieldsV1": {"f:env": edited, "f:resources": {"f:cpu": {}}}},
    ]);
    let expected = [
        "env[B].value by kubectl-edit",
        "env[C] by nobody",
        "env[NEW] by kubectl-edit",
        "resources.cpu by kubectl-edit",
    ];
    assert_eq!(drift(wanted, live, managers), expected);
}

#[test]
fn a_changed_secret_is_shown_as_changed_and_not_to_what() {
    let wanted = as_stored(json!({"kind": "Secret", "stringData": {"kept": "a", "key": "b"}}));
    let managers = json!([{"manager": "kubectl-edit", "fieldsV1": {"f:data": {"f:key": {}}}}]);
    let live =
        json!({"kind": "Secret", "metadata": {"managedFields": managers}, "data": {"kept": "YQ==", "key": "Yw=="}});
    let [field] = &describe(differences(&wanted, &live), &wanted, &live, &Secrets::default())[..] else { panic!() };
    let lines: Vec<_> = field.lines.iter().map(|line| line.text.clone()).collect();
    assert_eq!((field.path.as_str(), lines), ("data.key", vec![MASK.into(), format!("{MASK} (changed)")]));
}
