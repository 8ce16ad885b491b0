//! Takes typed fields from the maps of a stack file, and notes each fault with its line.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use fitout_yaml::Document;
use serde_json::Value;

use crate::Fault;
use crate::error::suggestion;

/// Keys that begin so are the user's own, as a place for YAML anchors.
const OWN_KEYS: &str = "x-";

#[derive(Clone)]
pub struct Fields<'a> {
    file: &'a Path,
    document: &'a Document,
    faults: &'a RefCell<Vec<Fault>>,
    pub pointer: String,
    map: &'a Value,
}

impl<'a> Fields<'a> {
    pub fn root(file: &'a Path, document: &'a Document, faults: &'a RefCell<Vec<Fault>>) -> Self {
        Self { file, document, faults, pointer: String::new(), map: document.value() }
    }

    pub fn line(&self, key: &str) -> usize {
        self.document.line_of(&format!("{}/{key}", self.pointer))
    }

    pub fn fault(&self, key: &str, message: impl ToString) {
        self.faults.borrow_mut().push(Fault::at(self.file, self.line(key), message));
    }

    pub fn allow_only(&self, known: &[&str]) {
        let keys = self.map.as_object().into_iter().flat_map(|map| map.keys());
        for key in keys.filter(|key| !known.contains(&key.as_str()) && !key.starts_with(OWN_KEYS)) {
            self.fault(key, format!("Unknown key “{key}”. {}", suggestion(key, known)));
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.map.get(key).filter(|value| !value.is_null())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.checked_text(key, key, self.get(key)?)
    }

    pub fn required(&self, key: &str) -> Option<String> {
        if self.get(key).is_none() {
            self.fault(key, format!("“{key}” is missing."));
        }
        self.text(key)
    }

    /// A list of texts, each with its line. One text alone is a list of one.
    pub fn texts(&self, key: &str) -> Vec<(String, usize)> {
        let items = self.get(key).map_or(&[][..], |value| match value {
            Value::Array(items) => items,
            one => std::slice::from_ref(one),
        });
        let item = |(index, value)| {
            let at = format!("{key}/{index}");
            Some((self.checked_text(key, &at, value)?, self.line(&at)))
        };
        items.iter().enumerate().filter_map(item).collect()
    }

    pub fn maps(&self, key: &str) -> Vec<Self> {
        let items = self.get(key).map(Value::as_array);
        if items == Some(None) {
            self.fault(key, format!("“{key}” is a list: begin each entry with `- name:`."));
        }
        let entry = |(index, map): (usize, &'a Value)| {
            let at = format!("{key}/{index}");
            if !map.is_object() {
                self.fault(&at, format!("An entry of “{key}” begins with `- name:`."));
            }
            map.is_object().then(|| Self { pointer: format!("{}/{at}", self.pointer), map, ..self.clone() })
        };
        items.flatten().into_iter().flatten().enumerate().filter_map(entry).collect()
    }

    pub fn duration(&self, key: &str) -> Option<Duration> {
        let parsed = self.get(key)?.as_str().and_then(|text| text.parse::<jiff::SignedDuration>().ok());
        let duration = parsed.and_then(|parsed| Duration::try_from(parsed).ok());
        let duration = duration.filter(|duration| (1..=24 * 3600).contains(&duration.as_secs()));
        if duration.is_none() {
            self.fault(key, format!("“{key}” is a duration such as 90s or 10m, of a day at most."));
        }
        duration
    }

    fn checked_text(&self, key: &str, at: &str, value: &Value) -> Option<String> {
        let fault = match value {
            Value::String(text) if text.trim().is_empty() => "is empty",
            Value::String(text) if text.contains(char::is_control) => "holds a line break or a control character",
            Value::String(text) if crate::inputs::has_reference(text) => {
                "holds a reference, which works only in values and manifests"
            }
            Value::String(text) => return Some(text.clone()),
            Value::Number(_) => "reads as a number, and 1.10 would be 1.1. Put it in quotes",
            Value::Bool(_) => "reads as true or false. Put it in quotes",
            _ => "must be text",
        };
        self.fault(at, format!("“{key}” {fault}."));
        None
    }
}
