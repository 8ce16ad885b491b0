//! The form's edits, made in the user's own YAML so that its comments and order stay.

use fitout_yaml::{Document, SyntaxError};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Form, Kind, keys_of, overrides};

/// Templates print a number of this size as `1e+06`, which ruins an account id.
const EXPONENT_FROM: i64 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "action", rename_all = "lowercase")]
#[ts(rename = "ValueEdit")]
pub enum Edit {
    /// What was typed in a field of this kind.
    Set {
        pointer: String,
        text: String,
        kind: Kind,
    },
    /// Use the default: the override goes.
    Reset {
        pointer: String,
    },
    /// Remove the default: the override is null.
    Remove {
        pointer: String,
    },
    Move {
        from: String,
        to: String,
    },
    /// Bind one key of a map or, with no key, one more item of a list.
    #[serde(rename = "bind-inside")]
    BindInside {
        pointer: String,
        key: Option<String>,
        reference: String,
    },
    /// Change one reference in a text for another.
    Rebind {
        pointer: String,
        from: String,
        to: String,
    },
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error("Your values are not valid YAML, at {0}.")]
    Document(SyntaxError),
    #[error("This is not valid YAML: {}.", .0.reason)]
    Typed(SyntaxError),
    #[error("This takes {0}.")]
    WrongKind(&'static str),
    #[error("Your values set {0} to something that has no keys.")]
    NotAMap(String),
    #[error("An anchor or a second document shares this value, so change it in the YAML.")]
    Shared,
}

impl Form {
    pub fn edit(&self, text: &str, edit: &Edit) -> Result<String, EditError> {
        change(text, |values| match edit {
            Edit::Set { pointer, text, kind } => {
                let default = self.defaults.pointer(pointer).unwrap_or(&Value::Null);
                match read_typed(text, *kind)?.filter(|value| value != default && !(default.is_null() && value == "")) {
                    Some(value) => set(values, pointer, difference(default, value)),
                    None => reset(values, pointer),
                }
            }
            Edit::Reset { pointer } => reset(values, pointer),
            Edit::Remove { pointer } => set(values, pointer, Value::Null),
            Edit::Move { from, to } => {
                let Some(moved) = values.pointer(from).cloned() else { return Ok(()) };
                set(values, to, overrides::merge(values.pointer(to).cloned().unwrap_or_default(), moved))?;
                reset(values, from)
            }
            Edit::BindInside { pointer, key: Some(key), reference } => {
                set(values, &(pointer.clone() + &crate::pointer_to(&[key])), reference.as_str().into())
            }
            Edit::BindInside { pointer, key: None, reference } => {
                let items = values.pointer(pointer).or(self.defaults.pointer(pointer)).and_then(Value::as_array);
                let items = items.into_iter().flatten().cloned().chain([reference.as_str().into()]).collect();
                set(values, pointer, items)
            }
            Edit::Rebind { pointer, from, to } => {
                if let Some(Value::String(text)) = values.pointer_mut(pointer) {
                    *text = text.replace(from, to);
                }
                Ok(())
            }
        })
    }
}

pub(crate) fn change(
    text: &str,
    change: impl FnOnce(&mut Value) -> Result<(), EditError>,
) -> Result<String, EditError> {
    let before = overrides::parse(text).map_err(EditError::Document)?;
    let mut wanted = before.clone();
    change(&mut wanted)?;
    if wanted == before {
        return Ok(text.into());
    }
    let document = Document::parse(text.into()).map_err(EditError::Document)?;
    let edited = match document.places().first() {
        // An empty map has no block form, so all that stays is the comments.
        Some(_) if wanted == overrides::none() => {
            let texts = document
                .places()
                .into_iter()
                .filter(|place| before.pointer(&crate::pointer_to(&place.keys)).is_some_and(Value::is_string));
            let bare = texts.rev().fold(text.to_owned(), |mut text, place| {
                text.replace_range(place.value, "");
                text
            });
            bare.split_inclusive('\n').filter(|line| line.trim_start().starts_with('#')).collect()
        }
        _ => document.rewrite(&wanted).map_err(|_| EditError::Shared)?.text,
    };
    if overrides::parse(&edited).as_ref() == Ok(&wanted) { Ok(edited) } else { Err(EditError::Shared) }
}

/// The override that turns `default` into `wanted`. Helm merges maps, so a key that is to go must be null.
fn difference(default: &Value, wanted: Value) -> Value {
    let (Value::Object(default), Value::Object(wanted)) = (default, &wanted) else { return wanted };
    let changed = wanted.iter().filter(|(key, value)| default.get(*key) != Some(value));
    let changed =
        changed.map(|(key, value)| (key.clone(), difference(default.get(key).unwrap_or(&Value::Null), value.clone())));
    changed
        .chain(default.keys().filter(|key| !wanted.contains_key(*key)).map(|key| (key.clone(), Value::Null)))
        .collect()
}

/// Nothing where the field was cleared. Text is never taken for a number unless it would be written back the same.
fn read_typed(text: &str, kind: Kind) -> Result<Option<Value>, EditError> {
    let is_reference = text.trim().starts_with("${") && text.trim().ends_with('}') && !text.trim().contains('\n');
    Ok(match kind {
        Kind::String => Some(text.into()),
        _ if text.trim().is_empty() => None,
        _ if is_reference => Some(text.trim().into()),
        Kind::List | Kind::Map => {
            let value = Document::parse(text.into()).map_err(EditError::Typed)?.into_value();
            if Kind::of(&value) != kind {
                return Err(EditError::WrongKind(if kind == Kind::List {
                    "a list, such as [a, b]"
                } else {
                    "a map, such as {key: value}"
                }));
            }
            Some(value)
        }
        Kind::Number | Kind::Boolean | Kind::Any => {
            let is_exact = |value: &Value| match value {
                Value::Number(number) => {
                    kind == Kind::Number
                        || number.as_i64().is_some_and(|whole| whole.abs() < EXPONENT_FROM && whole.to_string() == text)
                }
                Value::Bool(_) => true,
                Value::Array(_) | Value::Object(_) => kind == Kind::Any,
                _ => false,
            };
            Some(serde_json::from_str(text).ok().filter(is_exact).unwrap_or(text.into()))
        }
    })
}

pub(crate) fn set(values: &mut Value, pointer: &str, value: Value) -> Result<(), EditError> {
    let keys = keys_of(pointer);
    let slot = keys.iter().enumerate().try_fold(values, |parent, (depth, key)| match parent {
        Value::Null | Value::Object(_) => Ok(&mut parent[key]),
        _ => Err(EditError::NotAMap(crate::dotted(&keys[..depth]))),
    })?;
    *slot = value;
    Ok(())
}

fn reset(values: &mut Value, pointer: &str) -> Result<(), EditError> {
    unset(values, pointer);
    Ok(())
}

/// The maps that this empties go too.
pub(crate) fn unset(values: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, _) = pointer.rsplit_once('/')?;
    let map = values.pointer_mut(parent)?.as_object_mut()?;
    let removed = map.shift_remove(&keys_of(pointer).pop()?)?;
    if map.is_empty() {
        unset(values, parent);
    }
    Some(removed)
}
