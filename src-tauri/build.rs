use std::path::Path;
use std::process::Command;

fn main() {
    // `cargo install --git` has no xtask to build the UI that the binary embeds.
    if !Path::new("ui/dist/index.html").exists() {
        if !Path::new("ui/node_modules").exists() {
            npm(&["ci", "--no-audit", "--no-fund"]);
        }
        npm(&["run", "build"]);
    }
    tauri_build::build();
}

fn npm(args: &[&str]) {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    // Cargo reads a build script's standard output as instructions.
    let status = npm.args(args).current_dir("ui").stdout(std::io::stderr()).status();
    let status = status.expect("Fitout's window is built with Node 20.19 or later, and npm is not on PATH");
    assert!(status.success(), "`npm {}` failed in ui/", args.join(" "));
}
