//! Building the UI and the binaries.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs, io};

use anyhow::{Context, Result};

use crate::paths;
use crate::process::{Run, announce};
use crate::setup::{self, npm};

/// The one selection of packages, hence of features, that every command builds. It leaves xtask out
/// because Windows cannot replace a running program.
pub const PRODUCT: [&str; 3] = ["--workspace", "--exclude", "xtask"];

pub fn cargo(subcommand: &str) -> Command {
    cargo_at(env::var_os("CARGO").unwrap_or("cargo".into()), subcommand)
}

pub fn cargo_at(program: impl AsRef<OsStr>, subcommand: &str) -> Command {
    let mut cargo = Command::new(program);
    cargo.current_dir(paths::root()).arg(subcommand);
    // `cargo run` describes xtask in these. Build scripts that watch them would rerun each time a
    // developer switches between xtask and plain Cargo.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

pub fn product() -> Result<()> {
    setup::for_building()?;
    ui()?;
    announce("Building Fitout (the first build takes several minutes)");
    cargo("build").args(PRODUCT).run()
}

/// Leaves a current `ui/dist` alone: rewriting it would rebuild the desktop binary that embeds it.
pub fn ui() -> Result<()> {
    let edited = last_edit(&paths::ui()).context("cannot read ui/")?;
    let built = fs::metadata(paths::ui().join("dist/index.html")).and_then(|file| file.modified());
    if built.is_ok_and(|built| built > edited) {
        return Ok(());
    }
    announce("Building the UI");
    npm::command()?.args(["run", "build"]).run()
}

/// The time of the latest change among the sources in `folder`.
fn last_edit(folder: &Path) -> io::Result<SystemTime> {
    let mut latest = SystemTime::UNIX_EPOCH;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name() == "node_modules" || entry.file_name() == "dist" {
            continue;
        }
        // A folder's own time counts too: it is the only trace of a deleted file.
        let metadata = entry.metadata()?;
        latest = latest.max(metadata.modified()?);
        if metadata.is_dir() {
            latest = latest.max(last_edit(&entry.path())?);
        }
    }
    Ok(latest)
}

pub fn wire_types() -> Result<()> {
    setup::for_compiling()?;
    announce("Writing ui/src/wire.ts");
    cargo("test").args(PRODUCT).arg("wire_types_are_current").env("FITOUT_UPDATE_WIRE", "1").run()
}
