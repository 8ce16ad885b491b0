//! `test` and `journeys`. The quick checks come first.

use std::ffi::OsString;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::build::{self, PRODUCT, cargo};
use crate::paths;
use crate::process::{Run, announce};
use crate::setup::{self, npm};

pub fn everything() -> Result<()> {
    setup::for_building()?;
    // Any password is asked for now, and not after minutes of compiling.
    #[cfg(target_os = "linux")]
    setup::for_journeys()?;

    announce("Checking Rust formatting");
    cargo("fmt").args(["--all", "--check"]).run()?;
    for script in ["lint", "typecheck", "test"] {
        announce(format!("UI: {script}"));
        // In a terminal, a test runner would otherwise stay to watch for changes.
        npm::command()?.args(["run", script]).env("CI", "true").run()?;
    }
    build::ui()?;

    let selections = [&PRODUCT[..], &["--package", "xtask"]];
    announce("Clippy");
    for packages in selections {
        cargo("clippy").args(packages).args(["--all-targets", "--", "-D", "warnings"]).run()?;
    }
    announce("Rust tests");
    let corpus = env::var_os("FITOUT_CORPUS").map(|_| "--include-ignored");
    for packages in selections {
        cargo("test").args(packages).arg("--").args(corpus).run()?;
    }
    journeys(&[])
}

pub fn journeys(args: &[OsString]) -> Result<()> {
    let args = node_arguments(args)?;
    #[cfg(target_os = "linux")]
    {
        setup::for_journeys()?;
        build::product()?;
        let lab = crate::lab::Lab::start()?;
        run_journeys(lab.command_in(&paths::root(), "node"), &args)
    }
    // Each journey reports itself as skipped.
    #[cfg(not(target_os = "linux"))]
    {
        npm::require_node()?;
        let mut node = Command::new("node");
        node.current_dir(paths::root());
        run_journeys(node, &args)
    }
}

fn run_journeys(mut node: Command, args: &[OsString]) -> Result<()> {
    announce("Journeys");
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"]).args(args);
    ensure!(node.status().context("cannot start Node")?.success(), "a journey failed");
    Ok(())
}

/// Options, then files, the order that Node needs. With no file named, every journey.
fn node_arguments(args: &[OsString]) -> Result<Vec<OsString>> {
    let is_journey = |arg: &OsString| arg.to_string_lossy().ends_with(".test.js");
    let (mut files, options): (Vec<_>, Vec<_>) = args.iter().cloned().partition(is_journey);
    if files.is_empty() {
        for entry in fs::read_dir(paths::root().join("tests")).context("cannot list tests/")? {
            files.push(entry?.path().into());
        }
        files.retain(is_journey);
        files.sort();
    }
    Ok([options, files].concat())
}
