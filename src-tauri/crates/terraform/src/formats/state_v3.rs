//! State as Terraform 0.11 and Terraformer write it, with each resource flattened to strings.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Outputs, Visit, Wanted};

const MAX_DEPTH: usize = 16;

pub type Flat = BTreeMap<String, Value>;

#[derive(Deserialize)]
pub struct Module<'a> {
    path: Vec<String>,
    outputs: Option<Outputs>,
    #[serde(borrow)]
    resources: Option<BTreeMap<String, Resource<'a>>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    primary: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Primary {
    attributes: Option<Flat>,
    #[serde(default)]
    tainted: bool,
}

/// Returns the root module's outputs.
pub fn visit(modules: Vec<Module>, wanted: Wanted, visit: Visit) -> serde_json::Result<Outputs> {
    let mut root_outputs = Outputs::new();
    for Module { path, outputs, resources } in modules {
        let module =
            path.iter().skip(1).map(|name| format!("module.{name}")).reduce(|outer, inner| format!("{outer}.{inner}"));
        for (key, resource) in resources.iter().flatten().filter(|(_, resource)| wanted(&resource.kind)) {
            let Some(primary) = resource.primary else { continue };
            let primary: Primary = serde_json::from_str(primary.get())?;
            let is_managed = !key.starts_with("data.");
            let mut parts = key.split('.').skip(if is_managed { 1 } else { 2 });
            let (name, index) = (parts.next().unwrap_or_default(), parts.next().and_then(|index| index.parse().ok()));
            visit(super::Resource {
                kind: &resource.kind,
                address: super::address(module.as_deref(), is_managed, &resource.kind, name, index.as_ref()),
                is_managed,
                is_tainted: primary.tainted,
                sensitive: Vec::new(),
                attributes: nest(primary.attributes.unwrap_or_default()),
            });
        }
        if module.is_none() {
            root_outputs = outputs.unwrap_or_default();
        }
    }
    Ok(root_outputs)
}

/// `a.0.b` becomes `{"a": {"0": {"b": …}}}`, which a JSON pointer reads just as it would a list.
pub fn nest(flat: Flat) -> Value {
    let mut nested = Value::Null;
    for (key, value) in flat.into_iter().filter(|(key, _)| !key.ends_with(['#', '%'])) {
        let slot = key.splitn(MAX_DEPTH, '.').fold(&mut nested, |parent, step| {
            if !parent.is_object() {
                *parent = Value::Null;
            }
            &mut parent[step]
        });
        *slot = value;
    }
    nested
}
