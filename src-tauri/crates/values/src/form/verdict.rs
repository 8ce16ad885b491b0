//! What a chart makes of a set of values: its schemas, the keys that it does not know, and which field an error means.

use std::sync::OnceLock;

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::Form;
use crate::{keys_of, overrides, pointer_to};

/// One chart's share of the values.
pub(super) struct Unit {
    pointer: String,
    /// For it and each chart above it, the values that can switch it off. The first that is set decides.
    conditions: Vec<Vec<String>>,
    schema: Value,
    /// Absent where the schema refers to other files, which are not fetched. Helm then checks it at the review.
    validator: OnceLock<Option<Validator>>,
}

impl Unit {
    pub fn new(prefix: &[String], conditions: &[Vec<String>], schema: &Value) -> Self {
        Self {
            pointer: pointer_to(prefix),
            conditions: conditions.into(),
            schema: schema.clone(),
            validator: OnceLock::new(),
        }
    }

    pub fn is_enabled(&self, values: &Value) -> bool {
        let decides = |pointers: &Vec<String>| pointers.iter().find_map(|pointer| values.pointer(pointer)?.as_bool());
        self.conditions.iter().all(|pointers| decides(pointers) != Some(false))
    }

    fn validator(&self) -> Option<&Validator> {
        self.schema.as_object()?;
        self.validator.get_or_init(|| jsonschema::options().offline().build(&self.schema).ok()).as_ref()
    }
}

impl Form {
    /// Each with the pointer of its value, which no message quotes.
    pub(crate) fn schema_errors(&self, given: &Value) -> Vec<(String, String)> {
        let (values, mut errors) = (overrides::over_defaults(without_nulls(&self.defaults), given), Vec::new());
        for unit in self.units.iter().filter(|unit| unit.is_enabled(&values)) {
            let Some((validator, own)) = unit.validator().zip(values.pointer(&unit.pointer)) else { continue };
            for error in validator.iter_errors(own) {
                let at = format!("{}{}", unit.pointer, error.instance_path().as_str());
                match error.kind() {
                    ValidationErrorKind::Required { property } => {
                        errors.push((
                            at + &pointer_to(&[property.as_str().unwrap_or_default()]),
                            "The chart requires this".into(),
                        ));
                    }
                    ValidationErrorKind::AdditionalProperties { unexpected } => errors.extend(
                        unexpected
                            .iter()
                            .map(|key| (at.clone() + &pointer_to(&[key]), "The chart's schema has no such key".into())),
                    ),
                    _ => errors.push((at, error.masked_with("This").to_string())),
                }
            }
        }
        errors
    }

    /// For a key that the chart does not read: the setting that may have been meant, if any.
    ///
    /// Templates often pass a whole map on, so below the top only a slip of a key or two counts.
    pub(crate) fn unknown(&self, keys: &[String]) -> Option<Option<Vec<String>>> {
        let (key, parent) = keys.split_last()?;
        let siblings = self.groups.get(&pointer_to(parent))?;
        let is_top = parent.is_empty();
        if siblings.contains(key)
            || self.words.contains(key)
            || is_top && (["global", "tags"].contains(&&**key) || key.starts_with(['.', '_']) || key.starts_with("x-"))
        {
            return None;
        }
        let typed = key.to_lowercase();
        let score = |known: &String| {
            let known = known.to_lowercase();
            let is_slip = strsim::damerau_levenshtein(&typed, &known) <= if typed.len() > 5 { 2 } else { 1 };
            Some(strsim::jaro_winkler(&typed, &known)).filter(|score| is_slip || is_top && *score >= 0.85)
        };
        let near = siblings.iter().filter_map(|known| Some((score(known)?, known))).max_by(|a, b| a.0.total_cmp(&b.0));
        let near = near.map(|(_, known)| [parent, std::slice::from_ref(known)].concat());
        // As `--set` would take it, or one level too high.
        let elsewhere = || {
            let meant = self.fields.iter().filter(|field| field.label == *key || field.keys.last() == Some(key));
            meant.min_by_key(|field| field.keys.len()).map(|field| field.keys.clone())
        };
        if is_top { Some(elsewhere().or(near)) } else { near.map(Some) }
    }

    /// The pointer of the value that one of Helm's errors is about.
    pub fn blame(&self, error: &str) -> Option<String> {
        let demanded =
            self.demands.iter().filter(|demand| !demand.message.is_empty() && error.contains(&demand.message));
        let demanded = demanded.max_by_key(|demand| demand.message.len()).map(|demand| pointer_to(&demand.keys));
        let in_schema = || {
            let (pointer, reason) = error.split_once("- at '")?.1.split_once("': ")?;
            let key = ["missing property '", "missing properties '", "additional properties '"]
                .iter()
                .find_map(|lead| reason.strip_prefix(lead));
            let pointer = pointer.to_owned() + &pointer_to(&Vec::from_iter(key.and_then(|key| key.split('\'').next())));
            // A subchart's errors are below its own key.
            let placed = self.units.iter().map(|unit| unit.pointer.clone() + &pointer);
            placed.clone().find(|pointer| self.takes(&keys_of(pointer))).or(Some(pointer))
        };
        let named = || {
            let words =
                error.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).map(|word| word.trim_matches('.'));
            let is_path = |word: &&str| word.contains(|c: char| c == '.' || c.is_uppercase());
            let pointers =
                words.filter(is_path).map(|word| format!("/{}", word.trim_start_matches("Values.").replace('.', "/")));
            pointers.into_iter().find(|pointer| self.field(pointer).is_some())
        };
        demanded.or_else(in_schema).or_else(named)
    }
}

/// Helm drops a default of null before it validates.
fn without_nulls(defaults: &Value) -> Value {
    let Some(map) = defaults.as_object() else { return defaults.clone() };
    map.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), without_nulls(value))).collect()
}
