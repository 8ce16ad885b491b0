//! How two revisions differ, line by line.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use ts_rs::TS;

use crate::manifest::{compare, objects};
use crate::{Change, MASK, Record, Secrets, values};

const CONTEXT_LINES: usize = 3;
/// After this, a diff is still right but no longer the shortest.
const EFFORT: Duration = Duration::from_secs(1);

/// The values, or one object.
#[derive(Clone, Debug, Serialize, TS)]
pub struct DiffSection {
    pub title: String,
    pub change: Change,
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct DiffLine {
    pub sign: Sign,
    /// In the newer text, or in the older for a line that was removed.
    pub number: Option<u32>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
pub enum Sign {
    #[serde(rename = " ")]
    Same,
    #[serde(rename = "+")]
    Added,
    #[serde(rename = "-")]
    Removed,
    /// Stands for unchanged lines that are left out.
    #[serde(rename = "…")]
    Gap,
}

/// Only what differs: the overrides first, then objects and hooks. With no `secrets`, nothing is masked.
pub fn diff(before: &Record, after: &Record, secrets: Option<&Secrets>) -> Vec<DiffSection> {
    let [old, mut new] =
        [&before.config, &after.config].map(|it| secrets.map_or_else(|| it.clone(), |secrets| secrets.mask_values(it)));
    flag_changes(&mut new, &after.config, &before.config);
    let lines = diff_lines(&values::to_text(&old), &values::to_text(&new));
    let overrides = (!lines.is_empty()).then(|| DiffSection { title: "Values".into(), change: Change::Update, lines });

    let [old, new] = [before, after].map(|record| objects(record, |_| true));
    let changes = compare(old, new, &after.namespace, |_| true, secrets).into_iter();
    let sections = changes.filter(|object| object.change != Change::Unchanged).map(|object| DiffSection {
        title: format!("{} {}{}", object.kind, object.name, if object.hooks.is_empty() { "" } else { " (hook)" }),
        change: object.change,
        lines: diff_lines(&object.before, &object.after),
    });
    overrides.into_iter().chain(sections).collect()
}

/// Two masks look alike, whatever they hide.
fn flag_changes(masked: &mut Value, now: &Value, before: &Value) {
    match masked {
        Value::Object(map) => map.iter_mut().for_each(|(key, item)| flag_changes(item, &now[key], &before[key])),
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(at, it)| flag_changes(it, &now[at], &before[at]))
        }
        Value::String(text) if text == MASK && !before.is_null() && now != before => *text += " (changed)",
        _ => {}
    }
}

pub(crate) fn diff_lines(before: &str, after: &str) -> Vec<DiffLine> {
    let (diff, mut lines) = (TextDiff::configure().timeout(EFFORT).diff_lines(before, after), Vec::new());
    for group in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push(DiffLine { sign: Sign::Gap, number: None, text: String::new() });
        }
        lines.extend(group.iter().flat_map(|operation| diff.iter_changes(operation)).map(|line| DiffLine {
            sign: match line.tag() {
                ChangeTag::Equal => Sign::Same,
                ChangeTag::Insert => Sign::Added,
                ChangeTag::Delete => Sign::Removed,
            },
            number: line.new_index().or(line.old_index()).and_then(|index| u32::try_from(index + 1).ok()),
            text: line.value().trim_end_matches(['\r', '\n']).into(),
        }));
    }
    lines
}
