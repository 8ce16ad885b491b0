//! What Terraform prints: one JSON message a line, with plain text from `init` and from early failures.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub summary: String,
    pub detail: String,
    pub address: Option<String>,
    pub place: Option<(PathBuf, u32)>,
    /// Told only by its look, so it may be another program's.
    is_plain: bool,
}

impl Diagnostic {
    fn from_json(json: &Value) -> Self {
        let text = |name: &str| json[name].as_str().map(String::from);
        let (file, line) = (json["range"]["filename"].as_str(), json["range"]["start"]["line"].as_u64());
        Self {
            summary: text("summary").unwrap_or_default(),
            detail: text("detail").unwrap_or_default(),
            address: text("address"),
            place: file.zip(line).map(|(file, line)| (file.into(), line as u32)),
            is_plain: false,
        }
    }

    pub fn headline(&self) -> String {
        let place = self.place.as_ref().map(|(file, line)| format!("{}:{line}", file.display()));
        let about: Vec<_> = self.address.iter().chain(&place).map(String::as_str).collect();
        let summary = self.summary.trim_end_matches('.');
        if about.is_empty() { format!("{summary}.") } else { format!("{summary} ({}).", about.join(", ")) }
    }

    /// Other mistakes in a `count` have the same summary.
    pub(crate) fn is_unknown_expansion(&self) -> bool {
        matches!(self.summary.as_str(), "Invalid count argument" | "Invalid for_each argument")
            && self.detail.contains("cannot be determined until apply")
    }

    pub(crate) fn missing_variable(&self) -> Option<&str> {
        self.detail.split('"').nth(1).filter(|_| self.summary == "No value for required variable")
    }

    pub(crate) fn asks_for_init(&self) -> bool {
        ["terraform init", "tofu init"].iter().any(|init| self.summary.contains(init) || self.detail.contains(init))
    }
}

/// What one command's output adds up to. Its exit code is lost on a process that did not start it, so none is used.
#[derive(Default)]
pub struct Outcome {
    pub errors: Vec<Diagnostic>,
    /// `plan` or `apply`, once Terraform has summed it up.
    pub summed_up: Option<String>,
    pub is_initialised: bool,
    /// Whether plain lines now continue the last error.
    is_in_plain_error: bool,
}

impl Outcome {
    pub fn hear(&mut self, message: &Value) {
        self.is_in_plain_error = false;
        match message["type"].as_str() {
            Some("diagnostic") if message["diagnostic"]["severity"] == "error" => {
                self.errors.push(Diagnostic::from_json(&message["diagnostic"]));
            }
            Some("change_summary") => {
                self.summed_up = message["changes"]["operation"].as_str().map(Into::into);
                self.errors.retain(|error| !error.is_plain);
            }
            _ => {}
        }
    }

    pub fn hear_plain(&mut self, line: &str) {
        self.is_initialised |= line.contains("successfully initialized");
        if let Some(summary) = line.strip_prefix("Error: ").or_else(|| line.strip_prefix("Error ").map(|_| line)) {
            self.errors.push(Diagnostic {
                summary: summary.into(),
                detail: String::new(),
                address: None,
                place: None,
                is_plain: true,
            });
            self.is_in_plain_error = true;
        } else if let Some(error) = self.errors.last_mut().filter(|_| self.is_in_plain_error) {
            error.detail += &format!("{line}\n");
        }
    }
}

/// Reads a growing file a whole line at a time.
pub struct Tail {
    file: File,
    unfinished: Vec<u8>,
}

impl Tail {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { file: File::open(path)?, unfinished: Vec::new() })
    }

    pub fn lines(&mut self, is_last: bool) -> Vec<String> {
        // Whatever could not be read now is read next time.
        self.file.read_to_end(&mut self.unfinished).ok();
        let whole = self.unfinished.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let taken: Vec<_> = self.unfinished.drain(..if is_last { self.unfinished.len() } else { whole }).collect();
        String::from_utf8_lossy(&taken).lines().map(Into::into).collect()
    }
}
