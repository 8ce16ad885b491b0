//! Node, and the UI's packages.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::paths;
use crate::process::{Run, announce};

const OLDEST_NODE: (u32, u32) = (20, 19);
const GET_NODE: &str = "Install Node 20.19 or later, with npm: https://nodejs.org/en/download";

pub fn require_node() -> Result<()> {
    let version = Command::new("node").arg("--version").read();
    let version = version.ok().with_context(|| format!("Node is not on PATH.\n{GET_NODE}"))?;
    ensure!(is_recent(&version), "Node {version} is too old.\n{GET_NODE}");
    Ok(())
}

fn is_recent(version: &str) -> bool {
    let mut numbers = version.trim_start_matches('v').split('.').map_while(|n| n.parse().ok());
    numbers.next().zip(numbers.next()).is_some_and(|version| version >= OLDEST_NODE)
}

/// npm, in `ui/`.
pub fn command() -> Result<Command> {
    // On Windows it is `npm.cmd`, which `Command` does not find by itself.
    let npm = which::which("npm").ok().with_context(|| format!("npm is not on PATH.\n{GET_NODE}"));
    let mut npm = Command::new(npm?);
    npm.current_dir(paths::ui());
    Ok(npm)
}

pub fn install() -> Result<()> {
    let lock = fs::read(paths::ui().join("package-lock.json"));
    let lock = lock.context("cannot read ui/package-lock.json")?;
    let installed = paths::ui().join("node_modules/.installed-lock.json");
    if fs::read(&installed).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    announce("Installing the UI's packages into ui/node_modules");
    command()?.args(["ci", "--no-audit", "--no-fund"]).run()?;
    Ok(fs::write(installed, lock)?)
}

#[cfg(test)]
mod tests {
    use super::is_recent;

    #[test]
    fn node_versions_compare_as_numbers() {
        assert!(is_recent("v20.19.0"));
        assert!(is_recent("v22.1.0"));
        assert!(!is_recent("v20.9.0"));
        assert!(!is_recent("unknown"));
    }
}
