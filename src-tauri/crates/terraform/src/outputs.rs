//! Clusters in outputs, which may have any name and any shape.

use std::path::Path;

use serde_json::Value;

use crate::state::at;
use crate::{Address, Cluster, embedded, loose, providers};

pub fn clusters(address: &str, value: &Value, state: &Path) -> Vec<Cluster> {
    let found = match value {
        Value::String(text) => at(address, embedded::clusters(text, state)).collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| clusters(&format!("{address}[{index}]"), item, state))
            .collect(),
        Value::Object(map) if map.get("contexts").is_some_and(Value::is_array) => {
            at(address, embedded::clusters(&value.to_string(), state)).collect()
        }
        Value::Object(map) => {
            let whole = providers::from_object(value, state);
            if whole.as_ref().is_some_and(|cluster| cluster.missing().is_empty()) {
                return at(address, whole).collect();
            }
            let inside = map.iter().flat_map(|(key, item)| clusters(&Address::child(address, key), item, state));
            let assembled = loose::clusters(map)
                .into_iter()
                .map(|(key, cluster)| Cluster { address: Address::child(address, key), ..cluster });
            at(address, whole).chain(inside).chain(assembled).collect()
        }
        _ => Vec::new(),
    };
    let is_admin =
        |cluster: &Cluster| cluster.address.split(|c: char| !c.is_alphanumeric()).any(|word| word == "admin");
    found.into_iter().map(|cluster| if is_admin(&cluster) { cluster.as_admin() } else { cluster }).collect()
}
