//! A release's overrides, with their secrets masked and put back.

pub use fitout_values::overrides::*;
use serde_json::Value;

use crate::secrets::MASK;
use crate::{Error, Secrets};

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
