//! What `terraform show -json` prints for a state, or for the state before a plan.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Outputs, Visit, Wanted};

#[derive(Deserialize)]
pub struct PriorState<'a> {
    #[serde(borrow)]
    pub values: Option<Values<'a>>,
}

#[derive(Deserialize)]
pub struct Values<'a> {
    outputs: Option<Outputs>,
    #[serde(borrow)]
    root_module: Module<'a>,
}

#[derive(Deserialize)]
struct Module<'a> {
    #[serde(borrow, default)]
    resources: Vec<Resource<'a>>,
    #[serde(borrow, default)]
    child_modules: Vec<Module<'a>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(borrow)]
    address: Cow<'a, str>,
    #[serde(borrow)]
    mode: Cow<'a, str>,
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    values: Option<&'a RawValue>,
    sensitive_values: Option<&'a RawValue>,
    #[serde(default)]
    tainted: bool,
    deposed_key: Option<IgnoredAny>,
}

pub fn visit(values: Values, wanted: Wanted, visit: Visit) -> serde_json::Result<Outputs> {
    let mut modules = vec![values.root_module];
    while let Some(module) = modules.pop() {
        for resource in
            module.resources.iter().filter(|resource| wanted(&resource.kind) && resource.deposed_key.is_none())
        {
            visit(super::Resource {
                kind: &resource.kind,
                address: resource.address.to_string(),
                is_managed: resource.mode != "data",
                is_tainted: resource.tainted,
                sensitive: marked(&serde_json::from_str(resource.sensitive_values.map_or("null", RawValue::get))?),
                attributes: serde_json::from_str(resource.values.map_or("null", RawValue::get))?,
            });
        }
        modules.extend(module.child_modules.into_iter().rev());
    }
    Ok(values.outputs.unwrap_or_default())
}

/// The paths that lead to `true` in a value shaped like the attributes.
fn marked(marks: &Value) -> Vec<Vec<String>> {
    let below = |key: String, marks| marked(marks).into_iter().map(move |rest| [vec![key.clone()], rest].concat());
    match marks {
        Value::Bool(true) => vec![Vec::new()],
        Value::Object(map) => map.iter().flat_map(|(key, marks)| below(key.clone(), marks)).collect(),
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, marks)| below(at.to_string(), marks)).collect(),
        _ => Vec::new(),
    }
}
