use serde_json::json;

use super::*;

fn facts() -> Facts {
    let marks =
        json!([[{"type": "get_attr", "value": "users"}, {"type": "index", "value": {"value": 1, "type": "number"}}]]);
    let state = json!({"version": 4, "outputs": {
        "zone": {"value": "example.test", "type": "string"},
        "db": {"value": {"port": 5432}, "sensitive": true},
    }, "resources": [
        {"module": "module.net[\"eu.west\"]", "mode": "managed", "type": "aws_vpc", "name": "this", "instances": [
            {"index_key": 0, "attributes": {"id": "vpc-1", "tags": {"a.b/c": "dotted"}}},
        ]},
        {"mode": "data", "type": "aws_zone", "name": "all", "instances": [
            {"index_key": "shop.example.test", "attributes": {"id": "Z1"}},
            {"index_key": "shop", "attributes": {"id": "Z2"}},
        ]},
        {"mode": "managed", "type": "terraform_data", "name": "db", "instances": [{
            "attributes": {"output": {"value": 7, "type": "number"}, "users": ["ann", "bo"], "rule": {"type": "A", "value": "x"}},
            "sensitive_attributes": marks,
        }]},
    ]});
    Facts::parse(&state.to_string()).unwrap()
}

#[test]
fn an_address_leads_through_modules_indexes_and_keys_with_dots() {
    let facts = facts();
    for (address, value) in [
        ("output.zone", json!("example.test")),
        ("output.db.port", json!(5432)),
        (r#"module.net["eu.west"].aws_vpc.this[0].id"#, json!("vpc-1")),
        (r#"module.net["eu.west"].aws_vpc.this[0].tags["a.b/c"]"#, json!("dotted")),
        (r#"data.aws_zone.all["shop.example.test"].id"#, json!("Z1")),
        ("terraform_data.db.output", json!(7)),
        ("terraform_data.db.rule.value", json!("x")),
        ("terraform_data.db.users[1]", json!("bo")),
    ] {
        let part = facts.get(&address.parse().unwrap()).ok().unwrap();
        assert_eq!((part.value, part.address.as_str()), (&value, address));
    }
}

#[test]
fn an_address_of_nothing_names_the_nearest() {
    let facts = facts();
    for (address, nearest) in [
        ("zone", Some("output.zone")),
        ("output.zoen", Some("output.zone")),
        (r#"module.net["eu.west"].aws_vpc.this.id"#, Some(r#"module.net["eu.west"].aws_vpc.this[0].id"#)),
        ("terraform_data.db.user", Some("terraform_data.db.users")),
        ("terraform_data.db.users[2]", None),
        ("google_thing.other.id", None),
    ] {
        assert_eq!(facts.get(&address.parse().unwrap()).err().unwrap().nearest.as_deref(), nearest, "{address}");
    }
}

#[test]
fn a_mark_covers_what_is_inside_it_and_what_holds_it() {
    let printed = json!({"format_version": "1.0", "values": {"root_module": {"resources": [{
        "address": "terraform_data.db", "mode": "managed", "type": "terraform_data",
        "values": {"users": ["ann", "bo"]}, "sensitive_values": {"users": [false, true]},
    }]}}});
    for facts in [facts(), Facts::parse(&printed.to_string()).unwrap()] {
        let is_marked =
            |rest| facts.get(&format!("terraform_data.db{rest}").parse().unwrap()).ok().unwrap().is_marked();
        assert_eq!(["", ".users", ".users[0]", ".users[1]"].map(is_marked), [true, true, false, true]);
    }
    assert!(facts().get(&"output.db.port".parse().unwrap()).ok().unwrap().is_marked());
}
