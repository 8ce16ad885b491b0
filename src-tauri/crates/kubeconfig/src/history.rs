//! What it takes to undo each recent write: one owner-only file a step, holding what the step removed and only
//! fingerprints of what it wrote.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use fitout_platform::files;
use fitout_yaml::{Document, Rewritten, Splice};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::merged::{name_of, text};
use crate::{Section, fingerprint};

const KEPT_STEPS: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub label: String,
    pub files: Vec<FileStep>,
}

#[derive(Serialize, Deserialize)]
pub struct FileStep {
    pub path: PathBuf,
    /// While the file is still as written, `reverse` restores it to the letter.
    written: String,
    reverse: Vec<Splice>,
    entries: Vec<EntryStep>,
    /// The file's `current-context` before and after.
    pub switch: Option<[String; 2]>,
}

#[derive(Serialize, Deserialize)]
struct EntryStep {
    section: Section,
    name: String,
    before: Option<Value>,
    after: Option<String>,
}

impl EntryStep {
    /// The entries of a section that came or changed, then those that went.
    fn between(section: Section, before: &Value, after: &Value) -> Vec<Self> {
        let (before, after) = (section.entries(before), section.entries(after));
        if before == after {
            return Vec::new();
        }
        let step = |name: &str, old: Option<&Value>, new: Option<&Value>| Self {
            section,
            name: name.into(),
            before: old.cloned(),
            after: new.map(fingerprint::of_value),
        };
        let mut unmatched: HashMap<_, _> = before.iter().map(|entry| (name_of(entry), entry)).collect();
        let mut steps = Vec::new();
        for new in after {
            let old = unmatched.remove(name_of(new));
            if old != Some(new) {
                steps.push(step(name_of(new), old, Some(new)));
            }
        }
        let gone = before.iter().filter(|old| unmatched.contains_key(name_of(old)));
        steps.extend(gone.map(|old| step(name_of(old), Some(old), None)));
        steps
    }
}

impl FileStep {
    pub fn new(path: &Path, before: &Value, after: &Value, rewritten: &Rewritten) -> Self {
        let entries = Section::ALL.into_iter().flat_map(|section| EntryStep::between(section, before, after)).collect();
        let switch = Some([current(before).to_owned(), current(after).to_owned()]).filter(|[from, to]| from != to);
        Self {
            path: path.into(),
            written: fingerprint::of_text(&rewritten.text),
            reverse: rewritten.reverse.clone(),
            entries,
            switch,
        }
    }

    /// The file's text as it was, if nobody has touched it since.
    pub fn original_text(&self, now: &Document) -> Option<String> {
        if fingerprint::of_text(now.text()) != self.written {
            return None;
        }
        fitout_yaml::splice(now.text(), &self.reverse).ok().map(|original| original.text)
    }

    /// Takes back this step's entries and no others. Fails with what somebody else has changed since.
    pub fn revert(&self, config: &mut Value) -> Result<(), String> {
        for EntryStep { section, name, before, after } in &self.entries {
            let position = section.entries(config).iter().position(|entry| name_of(entry) == name);
            let now = position.map(|index| fingerprint::of_value(&section.entries(config)[index]));
            if now == before.as_ref().map(fingerprint::of_value) {
                continue;
            }
            if now != *after {
                return Err(format!("the {} “{name}”", section.body()));
            }
            let entries = section.entries_mut(config);
            match (position, before.clone()) {
                (Some(index), Some(before)) => entries[index] = before,
                (Some(index), None) => drop(entries.remove(index)),
                (None, before) => entries.extend(before),
            }
        }
        match &self.switch {
            Some([from, to]) if current(config) == to => config["current-context"] = from.as_str().into(),
            // A later switch stands, and the rest of the step can still go.
            Some([from, _]) if current(config) != from && self.entries.is_empty() => {
                return Err("the current context".into());
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether reverting brings back this context or, given none, this `current-context`.
    pub fn restores(&self, context: Option<&str>, current: Option<&str>) -> bool {
        match context {
            Some(name) => self.entries.iter().any(|entry| entry.section == Section::Context && entry.name == name),
            None => self.switch.as_ref().is_some_and(|[from, _]| current == Some(from)),
        }
    }

    /// Whether the history holds the only copy of something.
    pub fn holds_data(&self) -> bool {
        self.entries.iter().any(|entry| entry.before.is_some())
    }
}

fn current(config: &Value) -> &str {
    text(&config["current-context"]).unwrap_or_default()
}

pub struct History {
    pub folder: PathBuf,
}

impl History {
    /// The caller must have the turn.
    pub fn push(&self, step: &Step) -> io::Result<()> {
        let numbers = self.numbers();
        let path = self.path(numbers.first().map_or(1, |newest| newest + 1));
        files::write_new_private(&path, &serde_json::to_vec(step)?)?;
        for &old in numbers.iter().skip(KEPT_STEPS - 1) {
            fs::remove_file(self.path(old))?;
        }
        Ok(())
    }

    /// The steps on these files, newest first. One that a crash cut short is passed over.
    pub fn steps<'a>(&'a self, files: &'a [PathBuf]) -> impl Iterator<Item = (PathBuf, Step)> + 'a {
        let read = |path: PathBuf| serde_json::from_slice::<Step>(&fs::read(&path).ok()?).ok().map(|step| (path, step));
        let steps = self.numbers().into_iter().filter_map(move |number| read(self.path(number)));
        steps.filter(|(_, step)| step.files.iter().all(|file| files.contains(&file.path)))
    }

    fn numbers(&self) -> Vec<u64> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut numbers: Vec<u64> =
            entries.filter_map(|entry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers
    }

    fn path(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.json"))
    }
}
