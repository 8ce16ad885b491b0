//! What a field can be bound to.

use fitout_terraform::Part;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{ClusterField, Kind, MASK, Reference, Scope, is_sensitive};

const MOST_SHOWN: usize = 200;
const MOST_RANKED: usize = 5_000;
const LONGEST_SHOWN: usize = 200;

#[derive(Debug, Serialize, TS)]
#[ts(rename = "StateChoice")]
pub struct Choice {
    pub reference: String,
    pub address: String,
    pub kind: Kind,
    /// On one line, and masked if it is sensitive.
    pub shown: String,
}

/// Those that hold every word of `query`, in their address or in what is shown. Those named like `key` come first.
pub fn choices(scope: &Scope, query: &str, key: &str) -> Vec<Choice> {
    let words: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
    let has_words = |texts: [&str; 2]| {
        let text = texts.join(" ").to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let of_cluster = ClusterField::ALL.into_iter().filter_map(|(name, field)| {
        let reference = Reference::Cluster(field);
        Some(Choice {
            shown: shown(&scope.look_up(&reference).ok()?.0),
            address: format!("cluster {name}"),
            kind: Kind::String,
            reference: reference.to_string(),
        })
    });
    let facts = scope.facts.into_iter().flat_map(|facts| facts.all());
    // Most of a large state is passed over here, before its attributes are given addresses.
    let may_match = facts.filter(|fact| {
        words.iter().any(|word| word.contains(['.', '['])) || has_words([&fact.address, &fact.value.to_string()])
    });
    let in_state = may_match.flat_map(|fact| offered(fact.whole())).map(|part| Choice {
        shown: if is_sensitive(&part) { MASK.into() } else { shown(part.value) },
        reference: format!("${{tf:{}}}", part.address),
        kind: Kind::of(part.value),
        address: part.address,
    });
    let matching = of_cluster.chain(in_state).filter(|choice| has_words([&choice.address, &choice.shown]));
    let mut found: Vec<_> = matching.take(MOST_RANKED).collect();

    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let key = letters(key);
    found.sort_by_cached_key(|choice| key.is_empty() || !letters(&choice.address).ends_with(&key));
    found.truncate(MOST_SHOWN);
    found
}

/// Each output whole, each list of plain values whole, and every value that is not empty.
fn offered(part: Part<'_>) -> Vec<Part<'_>> {
    let is_plain = |value: &Value| !value.is_array() && !value.is_object();
    let is_offered = match part.value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty() && (part.fact.is_output() || items.iter().all(is_plain)),
        Value::Object(map) => {
            !map.is_empty() && (part.fact.is_output() || !part.keys.is_empty() && map.values().all(is_plain))
        }
        _ => true,
    };
    let inside: Vec<_> = part.children().flat_map(offered).collect();
    is_offered.then_some(part).into_iter().chain(inside).collect()
}

fn shown(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.replace('\n', " "));
    match text.char_indices().nth(LONGEST_SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
