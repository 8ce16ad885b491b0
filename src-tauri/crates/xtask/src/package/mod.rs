//! `cargo xtask package`: this system's installers, each with the app, the CLI and Helm.

mod notices;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::build::{self, PRODUCT, cargo};
use crate::paths;
use crate::process::{Run, announce};
use crate::setup::{self, tools};

const CONFIG: &str = "src-tauri/package/tauri.conf.json";
const MOST_DEB_MB: u64 = 45;

pub fn run(wanted: &[OsString]) -> Result<()> {
    // An AppImage is left out unless asked for, as bundling one downloads its tools.
    let usual: &[&str] = match env::consts::OS {
        "macos" => &["dmg"],
        "windows" => &["nsis"],
        _ => &["deb", "rpm"],
    };
    let bundles = if wanted.is_empty() { usual.iter().map(OsString::from).collect() } else { wanted.to_vec() };
    setup::for_building()?;
    let helm = tools::pinned_helm()?;
    build::ui()?;
    announce("Building Fitout for release");
    cargo("build").args(PRODUCT).args(["--release", "--bins", "--locked"]).run()?;

    // The configuration names this folder, so it does not follow CARGO_TARGET_DIR.
    let (stage, release) = (paths::root().join("target/package"), paths::binaries().with_file_name("release"));
    if stage.exists() {
        fs::remove_dir_all(&stage)?;
    }
    fs::create_dir_all(&stage)?;
    let host = Command::new("rustc").args(["--print", "host-tuple"]).read()?;
    let cli = release.join("fitout").with_extension(env::consts::EXE_EXTENSION);
    for (name, program) in [("fitout", &cli), ("fitout-helm", &helm.program)] {
        fs::copy(program, stage.join(format!("{name}-{host}{}", env::consts::EXE_SUFFIX)))?;
    }
    // zsh runs its file in place of the first completion.
    for (shell, end) in [("bash", ""), ("zsh", "_clap_dynamic_completer_fitout \"$@\"\n"), ("fish", "")] {
        let script = Command::new(&cli).args(["completions", shell]).read()?;
        fs::write(stage.join(format!("completions.{shell}")), format!("{script}\n{end}"))?;
    }
    announce("Collecting third-party notices");
    fs::write(stage.join("THIRD-PARTY-NOTICES.txt"), notices::collect(&host, &helm.prefix)?)?;

    announce("Bundling");
    let mut tauri = Command::new("node");
    tauri.current_dir(paths::root()).arg(paths::ui().join("node_modules/@tauri-apps/cli/tauri.js"));
    tauri.args(["bundle", "--ci", "--config", CONFIG]);
    // The release workflow imports the certificate; macOS reads its own from APPLE_* variables.
    if let Ok(thumbprint) = env::var("WINDOWS_CERTIFICATE_THUMBPRINT") {
        tauri
            .arg("--config")
            .arg(serde_json::json!({"bundle": {"windows": {"certificateThumbprint": thumbprint}}}).to_string());
    }
    tauri.arg("--bundles").args(&bundles).run()?;
    bundles.iter().try_for_each(|kind| finish(&release.join("bundle").join(kind)))
}

fn finish(folder: &Path) -> Result<()> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    for installer in entries.flatten().map(|entry| entry.path()).filter(|path: &PathBuf| path.is_file()) {
        if folder.ends_with("deb") {
            compress_with_xz(&installer)?;
        }
        let mb = installer.metadata()?.len().div_ceil(1_000_000);
        println!("{} ({mb} MB)", installer.display());
        ensure!(mb <= MOST_DEB_MB || !folder.ends_with("deb"), "the .deb is over {MOST_DEB_MB} MB");
    }
    Ok(())
}

/// The bundler's gzip leaves it half as large again.
fn compress_with_xz(deb: &Path) -> Result<()> {
    announce("Compressing the .deb");
    let unpacked = deb.with_extension("unpacked");
    Command::new("dpkg-deb").arg("--raw-extract").arg(deb).arg(&unpacked).run()?;
    Command::new("dpkg-deb").args(["--root-owner-group", "-Zxz", "--build"]).arg(&unpacked).arg(deb).read()?;
    Ok(fs::remove_dir_all(unpacked)?)
}
