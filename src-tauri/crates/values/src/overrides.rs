//! A release's overrides: read as Helm reads them, and always sent whole.

use fitout_yaml::SyntaxError;
use serde_json::{Map, Value};

pub const LIMIT_MB: u64 = 16;

pub fn none() -> Value {
    Value::Object(Map::new())
}

/// Several documents merge, as several files do.
pub fn parse(text: &str) -> Result<Value, SyntaxError> {
    fitout_yaml::read_all(text)?.into_iter().try_fold(none(), |merged, document| match document {
        Value::Null => Ok(merged),
        Value::Object(_) => Ok(merge(merged, document)),
        _ => Err(SyntaxError { line: 1, reason: "values are settings, such as `replicas: 2`".into() }),
    })
}

/// Maps merge, and anything else replaces. A null is kept: it tells Helm to remove a default.
pub fn merge(base: Value, over: Value) -> Value {
    match (base, over) {
        (Value::Object(mut base), Value::Object(over)) => {
            for (key, value) in over {
                let slot = base.entry(key).or_insert(Value::Null);
                *slot = merge(slot.take(), value);
            }
            Value::Object(base)
        }
        (_, over) => over,
    }
}

/// What the templates saw.
pub fn over_defaults(defaults: Value, overrides: &Value) -> Value {
    match (defaults, overrides) {
        (Value::Object(mut merged), Value::Object(overrides)) => {
            for (key, value) in overrides {
                match merged.get_mut(key) {
                    Some(_) if value.is_null() => drop(merged.shift_remove(key)),
                    Some(default) => *default = over_defaults(default.take(), value),
                    None => drop(merged.insert(key.clone(), value.clone())),
                }
            }
            Value::Object(merged)
        }
        (defaults, Value::Null) => defaults,
        (_, overrides) => overrides.clone(),
    }
}

/// Empty when there are none.
pub fn to_text(values: &Value) -> String {
    if values.as_object().is_none_or(Map::is_empty) { String::new() } else { fitout_yaml::to_text(values) }
}
