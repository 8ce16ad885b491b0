//! One setting of a chart.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "FieldKind")]
pub enum Kind {
    String,
    Number,
    Boolean,
    List,
    Map,
    /// Nothing says what it takes.
    Any,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ValueField")]
pub struct Field {
    #[serde(skip)]
    pub keys: Vec<String>,
    pub pointer: String,
    /// Its keys, for people.
    pub label: String,
    pub kind: Kind,
    /// As `values.yaml` has it. A schema's `default` is only a remark, which Helm never applies.
    #[serde(skip)]
    pub default: Value,
    /// As it would be typed; null if there is none.
    pub default_text: Option<String>,
    /// What the chart says it does when this is left empty.
    pub default_note: Option<String>,
    pub description: String,
    pub options: Vec<String>,
    /// The chart cannot be installed until it is set.
    pub required: bool,
    pub secret: bool,
}

impl Kind {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Any,
            Value::Bool(_) => Self::Boolean,
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::List,
            Value::Object(_) => Self::Map,
        }
    }

    /// From a type's name in a schema, a comment or `questions.yaml`.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "string" | "password" | "hostname" | "multiline" | "storageclass" => Self::String,
            "int" | "integer" | "number" | "float" => Self::Number,
            "bool" | "boolean" => Self::Boolean,
            "list" | "array" => Self::List,
            "object" | "map" | "dict" => Self::Map,
            _ => return None,
        })
    }
}

/// A value as a field shows it: text as it is, and anything else as YAML.
pub fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| fitout_yaml::to_text(value).trim_end().into(), Into::into)
}

pub fn is_empty(value: &Value) -> bool {
    value.is_null() || value == ""
}
