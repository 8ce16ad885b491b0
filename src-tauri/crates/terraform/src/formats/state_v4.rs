//! State as Terraform 0.12 and later, and OpenTofu, write it.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Visit, Wanted, state_v3};

#[derive(Deserialize)]
pub struct Resource<'a> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow, default)]
    mode: Cow<'a, str>,
    #[serde(borrow, default)]
    module: Cow<'a, str>,
    instances: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Instance {
    index_key: Option<Value>,
    status: Option<String>,
    deposed: Option<IgnoredAny>,
    attributes: Option<Value>,
    attributes_flat: Option<state_v3::Flat>,
    #[serde(default)]
    sensitive_attributes: Value,
}

/// Each path is a list of steps, `{"value": "name"}` or `{"value": {"value": 0}}`.
fn sensitive_paths(paths: &Value) -> Vec<Vec<String>> {
    let key = |step: &Value| match step["value"].get("value").unwrap_or(&step["value"]) {
        Value::String(key) => key.clone(),
        index => index.to_string(),
    };
    paths
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_array)
        .map(|path| path.iter().map(key).collect())
        .collect()
}

pub fn visit(resources: &[Resource], wanted: Wanted, visit: Visit) -> serde_json::Result<()> {
    for resource in resources.iter().filter(|resource| wanted(&resource.kind)) {
        let instances: Vec<Instance> = serde_json::from_str(resource.instances.map_or("[]", RawValue::get))?;
        let (is_managed, module) =
            (resource.mode != "data", Some(&*resource.module).filter(|module| !module.is_empty()));
        for instance in instances.into_iter().filter(|instance| instance.deposed.is_none()) {
            visit(super::Resource {
                kind: &resource.kind,
                address: super::address(
                    module,
                    is_managed,
                    &resource.kind,
                    &resource.name,
                    instance.index_key.as_ref(),
                ),
                is_managed,
                is_tainted: instance.status.as_deref() == Some("tainted"),
                sensitive: sensitive_paths(&instance.sensitive_attributes),
                attributes: instance.attributes.or(instance.attributes_flat.map(state_v3::nest)).unwrap_or_default(),
            });
        }
    }
    Ok(())
}
