//! Who set a field, from an object's `managedFields`.

use serde_json::{Map, Value};

/// Programs that act for a person. A browser's requests begin with `Mozilla`.
const HAND_TOOLS: [&str; 8] = ["kubectl", "oc", "k9s", "lens", "freelens", "headlamp", "dashboard", "Mozilla"];

pub struct Owner<'a> {
    entry: &'a Value,
}

impl Owner<'_> {
    pub fn name(&self) -> &str {
        // A scale that was set by an update of the subresource may have no name.
        self.entry["manager"].as_str().unwrap_or("unknown")
    }

    pub fn time(&self) -> Option<&str> {
        self.entry["time"].as_str()
    }

    /// Helm by any name, since a program that embeds it uses its own.
    pub fn is_helm(&self) -> bool {
        let annotations = &self.entry["fieldsV1"]["f:metadata"]["f:annotations"];
        self.name() == "helm" || !self.is_person() && annotations.get("f:meta.helm.sh/release-name").is_some()
    }

    pub fn is_person(&self) -> bool {
        HAND_TOOLS.contains(&self.name().split('-').next().unwrap_or_default())
    }

    pub fn is_autoscaler(&self) -> bool {
        self.entry["subresource"] == "scale" && !self.is_person()
    }
}

/// Those with a claim on one place in the object.
#[derive(Clone)]
pub struct Claims<'a>(Vec<Claim<'a>>);

#[derive(Clone, Copy)]
struct Claim<'a> {
    entry: &'a Value,
    /// Nothing where the claim is on a value further up, as a whole.
    fields: Option<&'a Map<String, Value>>,
}

impl<'a> Claims<'a> {
    pub fn on(live: &'a Value) -> Self {
        let entries = live["metadata"]["managedFields"].as_array().into_iter().flatten();
        let claim = |entry: &'a Value| Some(Claim { entry, fields: Some(entry["fieldsV1"].as_object()?) });
        Self(entries.filter_map(claim).collect())
    }

    pub fn field(&self, key: &str) -> Self {
        let name = format!("f:{key}");
        self.child(|fields| fields.get(&name))
    }

    pub fn item(&self, item: &Value) -> Self {
        let is_it = |name: &str| match name.split_once(':').map(|(tag, json)| (tag, serde_json::from_str(json))) {
            Some(("k", Ok(Value::Object(keys)))) => keys.iter().all(|(key, value)| item[key] == *value),
            Some(("v", Ok(value))) => *item == value,
            _ => false,
        };
        self.child(|fields| fields.iter().find(|(name, _)| is_it(name)).map(|(_, child)| child))
    }

    fn child(&self, find: impl Fn(&'a Map<String, Value>) -> Option<&'a Value>) -> Self {
        let child = |claim: &Claim<'a>| match claim.fields.filter(|fields| !fields.is_empty()) {
            Some(fields) => Some(Claim { fields: Some(find(fields)?.as_object()?), ..*claim }),
            None => Some(Claim { fields: None, ..*claim }),
        };
        let mut claims: Vec<_> = self.0.iter().filter_map(child).collect();
        // An empty map that Helm set is no claim on what somebody else then put in it.
        if claims.iter().any(|claim| claim.fields.is_some()) {
            claims.retain(|claim| claim.fields.is_some());
        }
        Self(claims)
    }

    /// The fields that tell the items of this list apart. None if the list is set as a whole.
    pub fn list_keys(&self) -> Option<Vec<String>> {
        let mut names = self.0.iter().filter_map(|claim| claim.fields).flat_map(Map::keys);
        let keys: Map<_, _> = serde_json::from_str(names.find_map(|name| name.strip_prefix("k:"))?).ok()?;
        Some(keys.into_iter().map(|(key, _)| key).collect())
    }

    /// Whether this is a list of plain values, each of which has its own owner.
    pub fn is_set(&self) -> bool {
        self.0.iter().filter_map(|claim| claim.fields).flat_map(Map::keys).any(|name| name.starts_with("v:"))
    }

    pub fn owners(&self) -> impl Iterator<Item = Owner<'a>> {
        self.0.iter().map(|claim| Owner { entry: claim.entry })
    }
}
