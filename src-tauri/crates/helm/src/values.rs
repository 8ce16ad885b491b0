//! A release's overrides: read as Helm reads them, and always sent whole.

use fitout_yaml::SyntaxError;
use serde_json::{Map, Value};

use crate::secrets::MASK;
use crate::{Error, Secrets};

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
pub(crate) fn over_defaults(defaults: Value, overrides: &Value) -> Value {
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

/// Puts the installed secrets back where the user left their masks.
pub fn unmask(values: &mut Value, installed: &Value, secrets: &Secrets) -> Result<(), Error> {
    restore(values, installed, &secrets.mask_values(installed))
        .map_err(|path| Error::StillMasked(path.trim_start_matches('.').into()))
}

/// Fails with the path of a mask that stands for nothing.
fn restore(value: &mut Value, installed: &Value, shown: &Value) -> Result<(), String> {
    match value {
        Value::String(text) if text == MASK && shown == MASK => *value = installed.clone(),
        Value::String(text) if text.contains(MASK) && installed != text => return Err(String::new()),
        Value::Object(map) => {
            for (key, item) in map {
                restore(item, &installed[key], &shown[key]).map_err(|path| format!(".{key}{path}"))?;
            }
        }
        Value::Array(items) => {
            let shown_items = shown.as_array().map_or(&[][..], Vec::as_slice);
            let is_unchanged = shown_items == items;
            for (index, item) in items.iter_mut().enumerate() {
                let at = if is_unchanged { Some(index) } else { former_place(item, shown_items) };
                let (installed, shown) = at.map_or((&Value::Null, &Value::Null), |at| (&installed[at], &shown[at]));
                restore(item, installed, shown).map_err(|path| format!("[{index}]{path}"))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Items may have moved, so one is known by its name or its content, and only if no other is alike.
fn former_place(item: &Value, shown: &[Value]) -> Option<usize> {
    let is_like = |old: &Value| if item["name"].is_string() { old["name"] == item["name"] } else { old == item };
    let first = shown.iter().position(is_like);
    first.filter(|_| first == shown.iter().rposition(is_like))
}
