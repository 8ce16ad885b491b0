//! Whether the server's spelling of a value means what the chart's does.

use serde_json::Value;

/// Whether `live` has all that `wanted` sets. It may have more, which are defaults.
pub fn holds(wanted: &Value, live: &Value) -> bool {
    match (wanted, live) {
        (Value::Null, _) => true,
        (_, Value::Null) => is_blank(wanted),
        (Value::Object(wanted), Value::Object(_)) => wanted.iter().all(|(key, value)| holds(value, &live[key])),
        (Value::Array(wanted), Value::Array(live)) => {
            wanted.len() == live.len() && wanted.iter().zip(live).all(|(wanted, live)| holds(wanted, live))
        }
        (Value::Number(wanted), Value::Number(live)) => wanted.as_f64() == live.as_f64(),
        _ => wanted == live,
    }
}

pub fn has_zero(blank: &Value) -> bool {
    blank.is_boolean() || blank.is_number() || blank.as_object().is_some_and(|map| map.values().any(has_zero))
}

/// The server leaves these out.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(is_set) => !is_set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.values().all(is_blank),
    }
}
