//! What a new version of a chart changes beneath the user's overrides.

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Record, Secrets};

/// In order of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// The user sets a value that the chart no longer lists, so it may do nothing.
    Orphaned,
    /// The user's override hides the new default.
    Overridden,
    Applies,
}

/// Values are JSON with secrets masked, and null where there is none.
#[derive(Clone, Debug, Serialize, TS)]
pub struct DefaultChange {
    pub path: String,
    pub effect: Effect,
    pub before: Option<String>,
    pub after: Option<String>,
    pub yours: Option<String>,
}

pub fn changed_defaults(before: &Record, after: &Record, secrets: &Secrets) -> Vec<DefaultChange> {
    let plain = [before.defaults(), after.defaults(), &after.config];
    let masked = plain.map(|values| secrets.mask_values(values));
    let mut changes = Vec::new();
    compare("", plain, masked.each_ref(), &mut changes);
    changes.sort_by(|a, b| (a.effect, &a.path).cmp(&(b.effect, &b.path)));
    changes
}

/// Each triple is the old defaults, the new ones and the overrides.
fn compare(path: &str, plain: [&Value; 3], masked: [&Value; 3], changes: &mut Vec<DefaultChange>) {
    let [before, after, yours] = plain;
    let is_branch = |value: &Value| value.is_null() || value.is_object();
    let is_empty = |value: &Value| value.is_null() || value.as_object().is_some_and(|map| map.is_empty());
    if before == after {
        return;
    }
    if is_branch(before) && is_branch(after) && !(is_empty(before) && is_empty(after)) {
        let new_keys = keys(after).filter(|key| before.get(key).is_none());
        for key in keys(before).chain(new_keys) {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            compare(&path, plain.map(|value| &value[key]), masked.map(|value| &value[key]), changes);
        }
        return;
    }
    let effect = match (after.is_null(), yours.is_null()) {
        (_, true) => Effect::Applies,
        (true, false) => Effect::Orphaned,
        (false, false) => Effect::Overridden,
    };
    let [before, after, yours] = masked.map(|value| (!value.is_null()).then(|| value.to_string()));
    changes.push(DefaultChange { path: path.into(), effect, before, after, yours });
}

fn keys(value: &Value) -> impl Iterator<Item = &String> {
    value.as_object().into_iter().flat_map(|map| map.keys())
}

#[test]
fn a_changed_default_applies_unless_overridden_and_a_dropped_one_orphans_its_override() {
    use serde_json::json;
    let record =
        |defaults, config| serde_json::from_value(json!({"chart": {"values": defaults}, "config": config})).unwrap();
    let before: Record =
        record(json!({"image": {"tag": "1"}, "size": 1, "old": {"on": false}, "password": "first"}), json!({}));
    let after: Record = record(
        json!({"image": {"tag": "2"}, "size": 2, "password": "second"}),
        json!({"size": 5, "old": {"on": true}}),
    );
    let mask = json!(crate::MASK).to_string();
    assert_eq!(
        json!(changed_defaults(&before, &after, &Secrets::of(&[&before, &after]))),
        json!([
            {"path": "old.on", "effect": "orphaned", "before": "false", "after": null, "yours": "true"},
            {"path": "size", "effect": "overridden", "before": "1", "after": "2", "yours": "5"},
            {"path": "image.tag", "effect": "applies", "before": "\"1\"", "after": "\"2\"", "yours": null},
            {"path": "password", "effect": "applies", "before": mask, "after": mask, "yours": null},
        ])
    );
}
