use std::fmt;
use std::path::{Path, PathBuf};

/// Something wrong in a stack file, or in a file that it names.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

/// Every fault that was found, so that one round of edits can mend them all. Never empty.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Faults(pub Vec<Fault>);

impl Fault {
    pub(crate) fn at(file: &Path, line: usize, message: impl ToString) -> Self {
        Self { file: file.into(), line: Some(line), message: message.to_string() }
    }

    pub(crate) fn of_file(file: &Path, message: impl ToString) -> Self {
        Self { file: file.into(), line: None, message: message.to_string() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let message = self.message.trim_end_matches('.');
        let stop = if message.ends_with('?') { "" } else { "." };
        match self.line {
            Some(line) => {
                let name = self.file.file_name().unwrap_or_default();
                write!(formatter, "{}, line {line}: {message}{stop}", name.display())
            }
            None => write!(formatter, "{}: {message}{stop}", self.file.display()),
        }
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

/// `value`, unless there are faults.
pub(crate) fn unless<T>(mut faults: Vec<Fault>, value: T) -> Result<T, Faults> {
    faults.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    faults.dedup();
    if faults.is_empty() { Ok(value) } else { Err(Faults(faults)) }
}

/// Offers the likest of `known` for a mistyped word, or else all of them.
pub(crate) fn suggestion(typed: &str, known: &[&str]) -> String {
    let likeness = |word: &&&str| strsim::jaro_winkler(&typed.to_lowercase(), &word.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|word| likeness(word) > 0.8) {
        Some(word) => format!("Did you mean “{word}”?"),
        None => format!("There are: {}.", known.join(", ")),
    }
}
