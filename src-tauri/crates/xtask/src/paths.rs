//! Where the checkout and its build products are.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Read once: after a rebuild replaces the file, Linux reports the old name as deleted.
static XTASK: LazyLock<PathBuf> = LazyLock::new(|| env::current_exe().expect("a running program has a path"));

pub fn xtask() -> &'static Path {
    &XTASK
}

pub fn root() -> PathBuf {
    // Cargo's value at run time stays right when checkouts share a target folder.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).ancestors().nth(3).expect("xtask is in src-tauri/crates").to_owned()
}

pub fn ui() -> PathBuf {
    root().join("ui")
}

/// The folder of debug binaries. Taking it from our own path honours `CARGO_TARGET_DIR`.
pub fn binaries() -> &'static Path {
    xtask().parent().expect("a program is in a folder")
}

pub fn binary(name: &str) -> PathBuf {
    binaries().join(name).with_extension(env::consts::EXE_EXTENSION)
}

pub fn tools() -> PathBuf {
    binaries().with_file_name("tools")
}
