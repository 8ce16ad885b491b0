//! Reads `values.schema.json` for what it says of one key. A reference to another file is never followed.

use serde_json::Value;

const MOST_HOPS: usize = 16;

/// All the subschemas that speak of one value.
#[derive(Clone)]
pub(super) struct Schema<'a> {
    root: &'a Value,
    parts: Vec<&'a Value>,
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self::of(root, vec![root])
    }

    fn of(root: &'a Value, mut parts: Vec<&'a Value>) -> Self {
        for next in 0..MOST_HOPS {
            let Some(&part) = parts.get(next) else { break };
            parts.extend(part["$ref"].as_str().and_then(|reference| root.pointer(reference.strip_prefix('#')?)));
            parts.extend(part["allOf"].as_array().into_iter().flatten());
        }
        Self { root, parts }
    }

    pub fn child(&self, key: &str) -> Self {
        Self::of(self.root, self.parts.iter().filter_map(|part| part["properties"].get(key)).collect())
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a String> {
        self.parts.iter().filter_map(|part| part["properties"].as_object()).flat_map(|properties| properties.keys())
    }

    pub fn requires(&self, key: &str) -> bool {
        self.parts.iter().filter_map(|part| part["required"].as_array()).flatten().any(|name| name == key)
    }

    pub fn description(&self) -> Option<&'a str> {
        self.first("description").or(self.first("title"))?.as_str()
    }

    pub fn options(&self) -> Vec<Value> {
        let options = self.first("enum").and_then(Value::as_array).into_iter().flatten();
        options.filter(|option| !option.is_null()).cloned().collect()
    }

    /// Its one type, null aside.
    pub fn kind(&self) -> Option<&'a str> {
        let kind = self.first("type")?;
        let listed = kind.as_array().into_iter().flatten().filter_map(Value::as_str).filter(|kind| *kind != "null");
        kind.as_str().or(<[_; 1]>::try_from(listed.collect::<Vec<_>>()).ok().map(|[only]| only))
    }

    fn first(&self, keyword: &str) -> Option<&'a Value> {
        self.parts.iter().find_map(|part| part.get(keyword))
    }
}
