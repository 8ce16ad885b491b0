//! `cargo xtask cross-check`: Clippy on the product for Windows and macOS, from Linux.
//!
//! Nothing is linked, so the C tools that build scripts call can be stand-ins that make empty files.

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use anyhow::Result;

use crate::build::{self, PRODUCT};
use crate::paths;
use crate::process::{Run, announce};
use crate::setup::{self, system, tools};

pub const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

const ARCHIVER: &str = r#"#!/bin/sh
for argument; do case $argument in -out:*) : > "${argument#-out:}" ;; esac; done
"#;

pub fn check() -> Result<()> {
    setup::for_building()?;
    system::install(&[system::CROSS])?;
    build::ui()?;
    let (toolchain, output) = (tools::cross_rust()?.join("bin"), paths::binaries().with_file_name("cross"));
    let archiver = output.join("archiver");
    fs::create_dir_all(&output)?;
    fs::write(&archiver, ARCHIVER)?;
    fs::set_permissions(&archiver, fs::Permissions::from_mode(0o755))?;
    // The system's own C compiler and linker come first, for the build scripts themselves.
    let path =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).chain([toolchain.clone()]).collect::<Vec<_>>();

    announce(format!("Clippy for {}", TARGETS.join(" and ")));
    let mut clippy = build::cargo_at(toolchain.join("cargo-clippy"), "clippy");
    clippy
        .env("CARGO", toolchain.join("cargo"))
        .env("RUSTC", toolchain.join("rustc"))
        .env("PATH", env::join_paths(path)?);
    clippy.env("CARGO_TARGET_DIR", output).env("AWS_LC_SYS_PREBUILT_NASM", "1").env("CARGO_INCREMENTAL", "0");
    clippy.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc").env_remove("RUSTUP_TOOLCHAIN");
    for target in TARGETS {
        let suffix = target.replace('-', "_");
        clippy
            .arg(format!("--target={target}"))
            .env(format!("CC_{suffix}"), "true")
            .env(format!("AR_{suffix}"), &archiver);
    }
    clippy.args(PRODUCT).args(["--locked", "--", "-D", "warnings"]).run()
}
