//! Runs the user's own tools: `az`, `gcloud` and a profile's `credential_process`.

use std::process::Stdio;

use fitout_platform::process;
use tokio::process::Command;

use crate::error::clause;
use crate::{Error, Kind, Result};

pub fn named(name: &str, has_terminal: bool) -> Option<Command> {
    process::find_on_path(name).map(|program| process::helper(program, has_terminal))
}

/// Returns what it printed. An error never holds that, since it may be a secret.
pub async fn run(name: &str, command: &mut Command) -> Result<String> {
    let not_run = |cause| Error::new(Kind::Program, format!("{name} does not start ({cause})"));
    let output = command.stdout(Stdio::piped()).spawn().map_err(not_run)?.wait_with_output().await.map_err(not_run)?;
    let said = String::from_utf8_lossy(&output.stderr);
    let complaint = said.lines().find(|line| line.starts_with("ERROR")).unwrap_or(&said);
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim_start_matches('\u{feff}').trim().into()),
        false if said.trim().is_empty() => Err(Error::new(Kind::Program, format!("{name} failed ({})", output.status))),
        false => Err(Error::new(Kind::Program, format!("{name} says: {}", clause(complaint)))),
    }
}

/// A value that becomes an argument or part of an address. `az` reads a file for one that begins with @.
pub fn plain<'a>(what: &str, value: &'a str) -> Result<&'a str> {
    let is_plain = value.starts_with(|c: char| c.is_alphanumeric() || "_(".contains(c))
        && value.chars().all(|c| c.is_alphanumeric() || "-_.()@+".contains(c));
    is_plain.then_some(value).ok_or_else(|| Error::new(Kind::Settings, format!("“{value}” is not a valid {what}")))
}
