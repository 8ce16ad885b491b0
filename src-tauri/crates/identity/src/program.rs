//! Runs the user's own tools: `az`, `gcloud` and a profile's `credential_process`.

use std::io;
use std::process::{Output, Stdio};

use fitout_platform::process;
use tokio::process::Command;

use crate::error::clause;
use crate::{Error, Kind, Result};

pub fn named(name: &str, has_terminal: bool) -> Option<Command> {
    process::find_on_path(name).map(|program| process::helper(program, has_terminal))
}

/// Returns what it printed.
pub async fn run(name: &str, command: &mut Command) -> Result<String> {
    let printed = output(name, command).await?.stdout;
    Ok(String::from_utf8_lossy(&printed).trim_start_matches('\u{feff}').trim().into())
}

pub async fn output(name: &str, command: &mut Command) -> Result<Output> {
    // `Command::output` would also capture the prompts that are meant for a terminal.
    judge(name, async { command.stdout(Stdio::piped()).spawn()?.wait_with_output().await }.await)
}

pub async fn sign_in(name: &str, command: Command, has_terminal: bool) -> Result<()> {
    judge(name, process::run_sign_in(command, has_terminal).await).map(drop)
}

/// An error never holds standard output, since that may be a secret.
fn judge(name: &str, ended: io::Result<Output>) -> Result<Output> {
    let failed = |reason| Error::new(Kind::Program, reason);
    let output = ended.map_err(|cause| failed(format!("{name} does not start ({cause})")))?;
    if output.status.success() {
        return Ok(output);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(failed(match said.lines().find(|line| line.starts_with("ERROR")).unwrap_or(said.trim()) {
        "" => format!("{name} failed ({})", output.status),
        complaint => format!("{name} says: {}", clause(complaint)),
    }))
}

/// A value that becomes an argument or part of an address. `az` reads a file for one that begins with @.
pub fn plain<'a>(what: &str, value: &'a str) -> Result<&'a str> {
    let is_plain = value.starts_with(|c: char| c.is_alphanumeric() || "_(".contains(c))
        && value.chars().all(|c| c.is_alphanumeric() || "-_.()@+".contains(c));
    is_plain.then_some(value).ok_or_else(|| Error::new(Kind::Settings, format!("“{value}” is not a valid {what}")))
}
