//! Turns a changed value into the smallest changes to its text, so that comments, order and quoting stay.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_saphyr::granit_parser::ScalarStyle;

use crate::document::{Document, Entry, Node, Shape};
use crate::write;

#[derive(Debug, thiserror::Error)]
#[error("the change would alter more than intended, as happens where YAML anchors share a part")]
pub struct UnsafeEdit;

/// Text to put in place of a range of bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

pub struct Rewritten {
    pub text: String,
    /// Applied to `text`, these give back the original.
    pub reverse: Vec<Splice>,
}

/// Applies splices that are in order and do not overlap.
pub fn splice(text: &str, splices: &[Splice]) -> Result<Rewritten, UnsafeEdit> {
    let mut result = Rewritten { text: String::with_capacity(text.len() + 1024), reverse: Vec::new() };
    let mut copied = 0;
    for Splice { range, text: replacement } in splices {
        result.text += text.get(copied..range.start).ok_or(UnsafeEdit)?;
        let start = result.text.len();
        result.text += replacement;
        let original = text.get(range.clone()).ok_or(UnsafeEdit)?;
        result.reverse.push(Splice { range: start..result.text.len(), text: original.into() });
        copied = range.end;
    }
    result.text += &text[copied..];
    Ok(result)
}

impl Document {
    /// The text changed to mean `wanted`. The result is read back, and refused unless it means exactly that.
    pub fn rewrite(&self, wanted: &Value) -> Result<Rewritten, UnsafeEdit> {
        let mut editor = Editor { text: &self.text, splices: Vec::new() };
        match &self.root {
            Some(root) if editor.patch(root, &self.value, wanted, false) => {}
            Some(root) if !root.span.is_empty() => editor.replace(root.span.clone(), write::block(wanted, 0)),
            Some(root) => editor.insert(editor.line_end(root.span.end), format!("\n{}", write::block(wanted, 0))),
            None if self.text.is_empty() || self.text.ends_with('\n') => {
                editor.insert(self.text.len(), write::to_text(wanted))
            }
            None => editor.insert(self.text.len(), format!("\n{}", write::to_text(wanted))),
        }
        let mut splices = editor.splices;
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        if self.text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
            splices.iter_mut().for_each(|splice| splice.text = splice.text.replace('\n', "\r\n"));
        }
        let Rewritten { text, reverse } = splice(&self.text, &splices)?;
        let check = Document::parse(text).map_err(|_| UnsafeEdit)?;
        if check.value == *wanted { Ok(Rewritten { text: check.text, reverse }) } else { Err(UnsafeEdit) }
    }
}

/// What becomes of a collection's entries: each old one with its old and new value (none if it goes), then the new ones.
struct Pairing<'v> {
    old: Vec<(&'v Value, Option<&'v Value>)>,
    added: Vec<(Option<&'v str>, &'v Value)>,
}

impl<'v> Pairing<'v> {
    fn of(entries: &[Entry], old: &'v Value, new: &'v Value) -> Option<Self> {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => {
                let keys: Vec<&str> = entries.iter().filter_map(|entry| entry.key.as_deref()).collect();
                let written: std::collections::HashSet<_> = keys.iter().copied().collect();
                // A merge key has no value of its own, and what it brings is overridden by adding a key.
                let paired = |key: &&str| {
                    old.get(*key).map_or((&Value::Null, Some(&Value::Null)), |value| (value, new.get(*key)))
                };
                let added =
                    new.iter().filter(|(key, value)| !written.contains(key.as_str()) && old.get(*key) != Some(value));
                Some(Self {
                    old: keys.iter().map(paired).collect(),
                    added: added.map(|(key, value)| (Some(key.as_str()), value)).collect(),
                })
            }
            (Value::Array(old), Value::Array(new)) => {
                let mut rest = new.as_slice();
                let paired = old.iter().enumerate().map(|(index, item)| {
                    let goes = rest.len() < old.len() - index && rest.first() != Some(item);
                    (item, if goes { None } else { rest.split_off_first() })
                });
                Some(Self { old: paired.collect(), added: rest.iter().map(|item| (None, item)).collect() })
            }
            _ => None,
        }
    }
}

struct Editor<'a> {
    text: &'a str,
    splices: Vec<Splice>,
}

impl Editor<'_> {
    /// Changes a node where it stands; false if it has to be replaced whole.
    fn patch(&mut self, node: &Node, old: &Value, new: &Value, in_flow: bool) -> bool {
        if old == new {
            return true;
        }
        match &node.shape {
            Shape::Collection { flow, entries } => {
                let Some(pairing) = Pairing::of(entries, old, new) else { return false };
                let Some(last_kept) = pairing.old.iter().rposition(|(_, new)| new.is_some()) else { return false };
                if *flow {
                    self.patch_flow(entries, pairing, last_kept)
                } else {
                    self.patch_block(entries, pairing)
                }
                true
            }
            Shape::Scalar(style) if !node.span.is_empty() && !write::is_block(new) => {
                let text = match (style, new.as_str()) {
                    (ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }, _) => return false,
                    (ScalarStyle::SingleQuoted { .. }, Some(text)) if write::inline(new) == text => {
                        format!("'{}'", text.replace('\'', "''"))
                    }
                    (ScalarStyle::Plain { .. }, _) if !in_flow => write::inline(new),
                    _ => write::to_json(new),
                };
                self.replace(node.span.clone(), text);
                true
            }
            _ => false,
        }
    }

    fn patch_block(&mut self, entries: &[Entry], pairing: Pairing) {
        let indent = self.column(entries[0].start);
        for (entry, (old, new)) in entries.iter().zip(pairing.old) {
            match new {
                None => self.remove_lines(entry.start, entry.node.span.end),
                Some(new) if self.patch(&entry.node, old, new, false) => {}
                Some(new) => self.replace_value(entry, new, indent),
            }
        }
        let end = self.line_end(entries[entries.len() - 1].node.span.end);
        for (key, value) in pairing.added {
            self.insert(end, format!("\n{:indent$}{}", "", write::entry(key, value, indent)));
        }
    }

    fn replace_value(&mut self, entry: &Entry, new: &Value, indent: usize) {
        let span = &entry.node.span;
        if matches!(entry.node.shape, Shape::Collection { flow: false, .. }) && self.starts_line(span.start) {
            self.remove_lines(span.start, span.end);
        } else {
            self.replace(entry.after_indicator..span.end, String::new());
        }
        if write::is_block(new) {
            let lines = match entry.key {
                Some(_) => write::below(new, indent),
                None => format!("\n{:indent$}  {}", "", write::block(new, indent + 2)),
            };
            self.insert(self.line_end(span.end), lines);
        } else {
            self.insert(entry.after_indicator, format!(" {}", write::inline(new)));
        }
    }

    fn patch_flow(&mut self, entries: &[Entry], pairing: Pairing, last_kept: usize) {
        for (index, (entry, (old, new))) in entries.iter().zip(pairing.old).enumerate() {
            match new {
                None if index < last_kept => self.replace(entry.start..entries[index + 1].start, String::new()),
                None => self.replace(entries[index - 1].node.span.end..entry.node.span.end, String::new()),
                Some(new) if self.patch(&entry.node, old, new, true) => {}
                Some(new) => self.replace(entry.node.span.clone(), write::to_json(new)),
            }
        }
        let last = &entries[entries.len() - 1];
        let gap = if self.starts_line(last.start) {
            format!("\n{}", &self.text[self.line_start(last.start)..last.start])
        } else {
            " ".into()
        };
        for (key, value) in pairing.added {
            let key = key.map_or(String::new(), |key| write::to_json(&key.into()) + ": ");
            self.insert(last.node.span.end, format!(",{gap}{key}{}", write::to_json(value)));
        }
    }

    /// Takes the newline before the lines, so that an insertion at the end of any line stays valid.
    fn remove_lines(&mut self, start: usize, end: usize) {
        let before = self.text[..self.line_start(start)].strip_suffix('\n').filter(|_| self.starts_line(start));
        let from = before.map_or(start, |before| before.strip_suffix('\r').unwrap_or(before).len());
        self.replace(from..self.line_end(end), String::new());
    }

    fn replace(&mut self, range: Range<usize>, text: String) {
        self.splices.push(Splice { range, text });
    }

    fn insert(&mut self, at: usize, text: String) {
        self.replace(at..at, text);
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |length| offset + length)
    }

    fn column(&self, offset: usize) -> usize {
        offset - self.line_start(offset)
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.text[..offset].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n')
    }
}
