//! What a chart's templates insist on, read without running them.

use std::sync::LazyLock;

use regex::Regex;

use super::comments::pattern;

static ACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{\{-?\s*(.*?)\}\}"));
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.Values\.([A-Za-z0-9_.]*[A-Za-z0-9_])"));
static REQUIRED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\brequired\s+"((?:[^"\\]|\\.)*)""#));

/// A `required "message" .Values.path`.
pub(super) struct Demand {
    pub keys: Vec<String>,
    pub message: String,
    /// It stands under no `if`, and no other value can stand in for it.
    pub is_certain: bool,
}

pub(super) fn demands(template: &str) -> Vec<Demand> {
    let (mut demands, mut depth) = (Vec::new(), 0_usize);
    if !template.contains("required") {
        return demands;
    }
    for action in ACTION.captures_iter(template).filter_map(|found| found.get(1)).map(|action| action.as_str()) {
        let first_word = action.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let required = REQUIRED.captures(action).filter(|_| !action.starts_with("/*"));
        if let Some((required, whole)) = required.as_ref().and_then(|found| Some((found, found.get(0)?))) {
            let values: Vec<_> = VALUE.captures_iter(action).collect();
            let argument = values.iter().find(|value| value.get(0).is_some_and(|value| value.start() > whole.end()));
            let is_piped = action[..whole.start()].trim_end().ends_with('|');
            demands.extend(if is_piped { values.first() } else { argument }.map(|value| Demand {
                keys: value[1].split('.').map(Into::into).collect(),
                message: required[1].replace("\\\"", "\""),
                is_certain: depth == 0 && values.len() == 1 && !action.replace("default \"\"", "").contains("default"),
            }));
        }
        match first_word {
            "if" | "with" | "range" | "define" | "block" => depth += 1,
            "end" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    demands
}
