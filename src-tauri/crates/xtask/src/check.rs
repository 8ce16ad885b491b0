//! `test` and `journeys`. The quick checks come first.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs, iter, thread};

use anyhow::{Context, Result, ensure};

use crate::build::{self, PRODUCT, cargo};
use crate::paths;
use crate::process::{Run, announce};
use crate::setup::{self, npm};

/// Journeys mostly wait for pods and windows, so a second lab nearly halves their time.
#[cfg(target_os = "linux")]
const LABS: usize = 2;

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
    journeys(&[])?;
    #[cfg(target_os = "linux")]
    crate::cross::check()?;
    Ok(())
}

pub fn journeys(args: &[OsString]) -> Result<()> {
    let (files, options) = files_and_options(args)?;
    #[cfg(target_os = "linux")]
    {
        setup::for_journeys()?;
        build::product()?;
        let labs = (0..LABS.min(files.len())).map(|_| crate::lab::Lab::start()).collect::<Result<Vec<_>>>()?;
        run_journeys(labs.iter().map(|lab| || lab.command_in(&paths::root(), "node")), files, &options)
    }
    // Each journey reports itself as skipped.
    #[cfg(not(target_os = "linux"))]
    {
        npm::require_node()?;
        let node = || {
            let mut node = Command::new("node");
            node.current_dir(paths::root());
            node
        };
        run_journeys([node], files, &options)
    }
}

/// Each way to start Node takes the next file when it is free.
fn run_journeys(
    nodes: impl IntoIterator<Item = impl Fn() -> Command + Send>,
    files: Vec<OsString>,
    options: &[OsString],
) -> Result<()> {
    announce("Journeys");
    let (is_alone, waiting, failed) = (files.len() == 1, Mutex::new(files.into_iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().ok()?.next();
    let run = |mut node: Command, file: &OsString| {
        node.args(["--test", "--test-reporter=spec"]).args(options).arg(file).stderr(Stdio::inherit());
        // Reports that came at once would be mixed up.
        let output = node.stdout(if is_alone { Stdio::inherit() } else { Stdio::piped() }).output();
        let output = output.inspect_err(|cause| eprintln!("error: cannot start Node: {cause}")).ok()?;
        print!("{}\n{}\n", file.display(), String::from_utf8_lossy(&output.stdout));
        output.status.success().then_some(())
    };
    thread::scope(|threads| {
        for node in nodes {
            let (next, run, failed) = (&next, &run, &failed);
            threads.spawn(move || {
                let failures: Vec<_> = iter::from_fn(next).filter(|file| run(node(), file).is_none()).collect();
                failed.lock().map(|mut failed| failed.extend(failures)).ok();
            });
        }
    });
    let failed: Vec<_> = failed.into_inner()?.iter().map(|file| file.display().to_string()).collect();
    ensure!(failed.is_empty(), "journeys failed in {}", failed.join(", "));
    Ok(())
}

/// With no file named, every journey. The rest are options of `node --test`.
fn files_and_options(args: &[OsString]) -> Result<(Vec<OsString>, Vec<OsString>)> {
    let is_journey = |arg: &OsString| arg.to_string_lossy().ends_with(".test.js");
    let (mut files, options): (Vec<_>, Vec<_>) = args.iter().cloned().partition(is_journey);
    if files.is_empty() {
        for entry in fs::read_dir(paths::root().join("tests")).context("cannot list tests/")? {
            files.push(entry?.path().into());
        }
        files.retain(is_journey);
        files.sort();
    }
    Ok((files, options))
}
