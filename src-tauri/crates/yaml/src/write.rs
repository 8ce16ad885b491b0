//! Writes values as YAML in kubectl's style.

use serde_json::Value;

use crate::scalar;

/// A whole document, ending in a newline.
pub fn to_text(value: &Value) -> String {
    if is_block(value) { block(value, 0) + "\n" } else { inline(value) + "\n" }
}

pub(crate) fn is_block(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
        _ => false,
    }
}

/// The lines of a collection, the first without its indentation.
pub(crate) fn block(value: &Value, indent: usize) -> String {
    let lines: Vec<String> = match value {
        Value::Array(items) => items.iter().map(|item| entry(None, item, indent)).collect(),
        Value::Object(map) => map.iter().map(|(key, item)| entry(Some(key), item, indent)).collect(),
        scalar => vec![inline(scalar)],
    };
    lines.join(&format!("\n{:indent$}", ""))
}

/// A key with its value, or an item with its dash.
pub(crate) fn entry(key: Option<&str>, value: &Value, indent: usize) -> String {
    let lead = key.map_or("-".into(), |key| word(key) + ":");
    match value {
        _ if is_block(value) && key.is_some() => lead + &below(value, indent),
        _ if is_block(value) => format!("- {}", block(value, indent + 2)),
        Value::String(text) if fits_literal(text) => {
            let lines = text
                .lines()
                .map(|line| if line.is_empty() { "\n".into() } else { format!("\n{:indent$}  {line}", "") });
            format!("{lead} |{}{}", if text.ends_with('\n') { "" } else { "-" }, lines.collect::<String>())
        }
        _ => format!("{lead} {}", inline(value)),
    }
}

/// A collection on the lines below its key.
pub(crate) fn below(value: &Value, key_indent: usize) -> String {
    let indent = if value.is_array() { key_indent } else { key_indent + 2 };
    format!("\n{:indent$}{}", "", block(value, indent))
}

pub(crate) fn inline(value: &Value) -> String {
    value.as_str().map_or_else(|| to_json(value), word)
}

fn word(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| {
        c.is_alphanumeric() || "/_•".contains(c) || text.starts_with("--") && !text.starts_with("---")
    }) && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape)
        && scalar::other_than_text(text).is_none();
    if is_plain { text.into() } else { to_json(&text.into()) }
}

fn fits_literal(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        && text.strip_suffix('\n').unwrap_or(text) == text.trim_end()
        && !text.contains(|c| c != '\n' && needs_escape(c))
}

fn needs_escape(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders_text || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// JSON that is also YAML, which refuses or alters a few characters that JSON leaves raw.
pub fn to_json(value: &Value) -> String {
    let mut json = String::new();
    for c in value.to_string().chars() {
        if needs_escape(c) {
            json += &format!("\\u{:04x}", u32::from(c));
        } else {
            json.push(c);
        }
    }
    json
}
