//! `cargo xtask`: everything a developer runs. Each command first installs what it lacks.

#[cfg(target_os = "linux")]
mod bench;
mod build;
mod check;
#[cfg(target_os = "linux")]
mod cross;
#[cfg(target_os = "linux")]
mod demo;
#[cfg(target_os = "linux")]
mod lab;
mod package;
mod paths;
mod process;
mod setup;

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::process::Run;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo                 Try Fitout on a throwaway local cluster (Linux)
  run [FOLDER…]        Build Fitout and start it on your own files
  test                 Run every check and test
  journeys [ARG…]      Run only the journeys; takes test files and options of `node --test`
  lab [-- COMMAND…]    Run a command, or a shell, beside a throwaway cluster (Linux)
  bench [JOB…]         Time a release build beside kubectl, Terraform and Helm (Linux)
  package [KIND…]      Build this system's installers: deb and rpm, dmg, or nsis; or appimage
  cross-check          Check the code for Windows and macOS (Linux)
  codegen              Rewrite ui/src/wire.ts from the Rust types
";

fn main() -> ExitCode {
    let mut args = env::args_os().skip(1).peekable();
    let command = args.next().unwrap_or_default();
    args.next_if(|arg| arg == "--");
    let args: Vec<_> = args.collect();

    dispatch(&command.to_string_lossy(), &args).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(command: &str, args: &[OsString]) -> Result<ExitCode> {
    match (command, args) {
        ("run", _) => run(args)?,
        ("test", []) => check::everything()?,
        ("journeys", _) => check::journeys(args)?,
        ("package", _) => package::run(args)?,
        #[cfg(target_os = "linux")]
        ("cross-check", []) => cross::check()?,
        ("codegen", []) => build::wire_types()?,
        #[cfg(target_os = "linux")]
        ("demo", []) => demo::run()?,
        #[cfg(target_os = "linux")]
        ("bench", _) => bench::run(args)?,
        #[cfg(target_os = "linux")]
        (bench::IN_LAB, _) => bench::run_in_lab(args)?,
        #[cfg(target_os = "linux")]
        ("lab", _) => return lab::visit(args),
        #[cfg(target_os = "linux")]
        (lab::node::COMMAND, [scratch, tools]) => lab::node::run(scratch.as_ref(), tools.as_ref())?,
        #[cfg(not(target_os = "linux"))]
        ("demo" | "lab" | "bench" | "cross-check", _) => anyhow::bail!(
            "`cargo xtask {command}` needs Linux.\n\
             `cargo xtask run` starts Fitout on your own Terraform folders and clusters."
        ),
        ("help" | "--help" | "-h", _) => print!("{USAGE}"),
        _ => {
            eprint!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn run(args: &[OsString]) -> Result<()> {
    let helm = setup::tools::helm()?;
    build::product()?;
    process::announce("Starting Fitout");
    let mut app = Command::new(paths::binary("fitout-desktop"));
    app.args(args).envs(helm.map(|helm| ("FITOUT_HELM", helm))).run()
}
