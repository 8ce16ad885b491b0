//! Reads one kubeconfig file, and refuses what kubectl would refuse.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;

use fitout_platform::files;
use fitout_yaml::{Document, SyntaxError};
use serde_json::Value;

use crate::{Error, Section};

pub const LIMIT_MB: u64 = 64;

/// A missing file reads as an empty one.
pub fn load(path: &Path) -> Result<Document, Error> {
    let text = match files::read_text(path, LIMIT_MB) {
        Ok(text) => text,
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => String::new(),
        Err(cause) => return Err(Error::Read { path: path.into(), cause }),
    };
    parse(text).map_err(|cause| Error::Invalid { path: path.into(), cause })
}

pub fn parse(text: String) -> Result<Document, SyntaxError> {
    let document = Document::parse(text)?;
    match check(document.value()) {
        Ok(()) => Ok(document),
        Err((pointer, reason)) => Err(SyntaxError { line: document.line_of(&pointer), reason }),
    }
}

/// Takes off what `terraform output` prints around a string: a heredoc, or quotes.
pub fn unwrap_terraform_output(text: &str) -> String {
    let trimmed = text.trim();
    let heredoc = || {
        let (marker, rest) = trimmed.strip_prefix("<<")?.split_once('\n')?;
        // The blank first line keeps line numbers right.
        Some(format!("\n{}", rest.strip_suffix(marker.trim())?))
    };
    heredoc().or_else(|| serde_json::from_str(trimmed).ok()).unwrap_or_else(|| text.into())
}

/// On failure: where, as a JSON pointer, and why.
fn check(config: &Value) -> Result<(), (String, String)> {
    let require = |holds: bool, pointer: &str, reason: &str| {
        if holds { Ok(()) } else { Err((pointer.to_owned(), reason.to_owned())) }
    };
    let text = |value: &Value, pointer: &str| {
        require(value.is_null() || value.is_string(), pointer, "this name must be in quotes")
    };
    require(config.is_null() || config.is_object(), "", "it must be a map of clusters, contexts and users")?;
    require(
        config["kind"].as_str().is_none_or(|kind| kind.is_empty() || kind == "Config"),
        "/kind",
        "its kind must be Config",
    )?;
    text(&config["current-context"], "/current-context")?;
    for section in Section::ALL {
        let (list, body) = (section.list(), section.body());
        require(config[list].is_null() || config[list].is_array(), &format!("/{list}"), "this must be a list")?;
        let mut names = HashSet::new();
        for (index, entry) in config[list].as_array().into_iter().flatten().enumerate() {
            let at = format!("/{list}/{index}");
            require(
                entry.is_object() && (entry[body].is_null() || entry[body].is_object()),
                &at,
                "this entry must be a map",
            )?;
            text(&entry["name"], &format!("{at}/name"))?;
            if !names.insert(entry["name"].as_str()) {
                return Err((format!("{at}/name"), format!("a second {body} is named {}", entry["name"])));
            }
            if section == Section::Context {
                for key in ["cluster", "user", "namespace"] {
                    text(&entry[body][key], &format!("{at}/{body}/{key}"))?;
                }
            }
        }
    }
    Ok(())
}
