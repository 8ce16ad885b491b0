use serde_json::json;

use super::*;

fn plan(changes: Value, more: Value) -> Plan {
    let prior: Vec<_> = items(&changes)
        .iter()
        .map(|each| json!({"address": each["address"], "mode": "managed", "type": each["type"], "values": each["change"]["before"]}))
        .collect();
    let mut json = json!({
        "format_version": "1.2",
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": prior}}},
    });
    json.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Plan::read(&json.to_string(), Path::new("infra")).unwrap()
}

fn change(address: &str, actions: &[&str], before: Value, after: Value) -> Value {
    let kind = address.split('.').next();
    json!({"address": address, "type": kind, "change": {"actions": actions, "before": before, "after": after}})
}

fn lost(before: Value, after: Value) -> Vec<String> {
    let plan = plan(json!([change("a.b", &["update"], before, after)]), json!({}));
    plan.lost_items.iter().map(|lost| format!("{}: {}", lost.path, lost.items.join(" "))).collect()
}

#[test]
fn a_replaced_cluster_comes_with_its_reason_and_releases() {
    let cluster = json!({"name": "prod", "endpoint": "https://prod.invalid"});
    let release = json!({"name": "web", "namespace": "shop"});
    for actions in [["delete", "create"], ["create", "delete"]] {
        let mut replaced = change("aws_eks_cluster.this", &actions, cluster.clone(), cluster.clone());
        replaced["change"]["replace_paths"] = json!([["vpc_config", 0, "subnet_ids"]]);
        let kept = change("helm_release.web", &["no-op"], release.clone(), release.clone());
        let plan = plan(json!([change("aws_vpc.a", &["create"], Value::Null, json!({})), kept, replaced]), json!({}));

        let [LostCluster { name, action, reason, releases, .. }] = &plan.lost_clusters[..] else { panic!("{plan:?}") };
        assert_eq!((name.as_str(), *action, &releases[..]), ("prod", Action::Replace, &["shop/web".to_owned()][..]));
        assert_eq!(reason.as_deref(), Some("vpc_config[0].subnet_ids cannot be changed in place"));
        assert_eq!(plan.changes.iter().map(|each| each.action).collect::<Vec<_>>(), [Action::Replace, Action::Create]);
    }
    let updated = change("aws_eks_cluster.this", &["update"], cluster.clone(), cluster);
    assert!(plan(json!([updated]), json!({})).lost_clusters.is_empty());
}

#[test]
fn items_that_leave_a_list_are_told_from_items_that_change() {
    assert_eq!(lost(json!({"cidrs": ["a", "b"]}), json!({"cidrs": ["b", "c"]})), ["cidrs: a"]);
    assert_eq!(lost(json!({"cidrs": ["a"]}), json!({"cidrs": null})), ["cidrs: a"]);
    assert_eq!(lost(json!({"net": [{"ids": ["a", "b"]}]}), json!({"net": [{"ids": ["b"]}]})), ["net[0].ids: a"]);
    let body = |names: &[&str]| json!({"body": json!({"ips": names.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()}).to_string()});
    assert_eq!(lost(body(&["one", "two"]), body(&["three"])), ["body.ips: one two"]);

    assert!(lost(json!({"cidrs": ["a", "b"]}), json!({"cidrs": ["b", "a", "c"]})).is_empty());
    assert!(lost(json!({"pool": [{"name": "a", "size": 1}]}), json!({"pool": [{"name": "a", "size": 2}]})).is_empty());
    let mut unknown = change("a.b", &["update"], json!({"ids": ["a"]}), json!({}));
    unknown["change"]["after_unknown"] = json!({"ids": true});
    assert!(plan(json!([unknown]), json!({})).lost_items.is_empty());
}

#[test]
fn no_secret_reaches_the_review() {
    let values = |age: &str| {
        json!({
            "marked": format!("planted-{age}-1"),
            "copy": format!("x planted-{age}-1"),
            "password": format!("planted-{age}-2"),
            "list": [format!("planted-{age}-3")],
            "set": [{"name": "auth.password", "value": format!("planted-{age}-4")}],
            "from_variable": if age == "new" { "planted-variable" } else { "planted-former" },
            "echo": if age == "new" { "" } else { "planted-former" },
            "size": age,
        })
    };
    let mut updated = change("a.b", &["update"], values("old"), values("new"));
    for side in ["before_sensitive", "after_sensitive"] {
        updated["change"][side] = json!({"marked": true, "list": [true]});
    }
    let variables = json!({
        "variables": {"v": {"value": "planted-variable"}},
        "configuration": {"root_module": {"variables": {"v": {"sensitive": true}}}},
    });
    let plan = plan(json!([updated]), variables);

    assert!(!format!("{plan:?}").contains("planted"), "{plan:?}");
    let fields = &plan.changes[0].fields;
    assert_eq!(fields.len(), 8);
    assert_eq!(fields[7], Field { path: "size".into(), before: Some("\"old\"".into()), after: Some("\"new\"".into()) });
}

#[test]
fn secrets_within_text_that_terraform_does_not_mark_are_masked() {
    let values = |age: &str| {
        json!({
            "values": [format!("tag: {age}\nauth:\n  password: planted-{age}\n")],
            "user_data": format!("#!/bin/sh\nexport DB_PASSWORD=planted-{age}\n"),
            "content": format!("users:\n- user:\n    token: planted-{age}\n"),
            "manifest": {"kind": "Secret", "stringData": {"dsn": format!("planted-{age}")}},
            "arn": format!("arn:aws:secretsmanager:eu-west-1:1:secret:{age}"),
        })
    };
    let plan = plan(json!([change("a.b", &["update"], values("old"), values("new"))]), json!({}));

    assert!(!format!("{plan:?}").contains("planted"), "{plan:?}");
    let shown = plan.changes[0].fields.iter().filter(|field| field.after.as_deref() != Some(fitout_values::MASK));
    assert_eq!(shown.map(|field| field.path.as_str()).collect::<Vec<_>>(), ["arn", "values[0].tag"]);
}

#[test]
fn a_cluster_in_an_output_goes_with_the_resource_that_gave_its_server() {
    let kubeconfig = |server: &str| {
        json!({
            "clusters": [{"name": "edge", "cluster": {"server": server}}],
            "users": [{"name": "me", "user": {"token": "t"}}],
            "contexts": [{"name": "edge", "context": {"cluster": "edge", "user": "me"}}],
        })
    };
    let (old, uses) = (kubeconfig("https://old.invalid"), json!({"url": "https://old.invalid"}));
    let review = |actions: &[&str], after: Value, output: &Value| {
        let outputs = json!({"output_changes": {"config": {"actions": ["update"], "before": old, "after": output}}});
        plan(json!([change("acme_cluster.a", actions, uses.clone(), after)]), outputs)
    };
    let replace = ["delete", "create"];
    for output in [Value::Null, kubeconfig("https://new.invalid")] {
        let plan = review(&replace, json!({}), &output);
        let lost: Vec<_> = plan.lost_clusters.iter().map(|lost| (lost.name.as_str(), lost.action)).collect();
        assert_eq!(lost, [("edge", Action::Replace)]);
        assert_eq!(plan.servers, ["https://old.invalid"]);
    }

    assert!(review(&["update"], json!({}), &Value::Null).lost_clusters.is_empty());
    assert!(review(&replace, uses.clone(), &Value::Null).lost_clusters.is_empty());
    assert!(review(&replace, json!({}), &old).lost_clusters.is_empty());
}
