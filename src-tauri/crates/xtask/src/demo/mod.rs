//! `demo`: the whole journey on a throwaway cluster, in the window or else through the CLI.

mod screen;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::lab::Lab;
use crate::process::{Run, announce};
use crate::{build, paths, setup};

const CLI_JOURNEY: &[&str] = &[
    "fitout clusters .",
    "fitout connect . --use",
    "fitout contexts",
    "kubectl get nodes",
    "fitout install hello ./charts/hello -n hello --yes",
    "fitout releases",
    "fitout release history hello -n hello",
    "kubectl get pods -n hello",
];

pub fn run() -> Result<()> {
    // Any password is asked for now, and not after minutes of compiling.
    setup::npm::require_node()?;
    setup::for_lab()?;
    build::product()?;

    let lab = Lab::start()?;
    let demo = Demo { workspace: lab.scratch().join("home/infra"), lab };
    let example = paths::root().join("tests/example");
    Command::new("cp").arg("-R").args([&example, &demo.workspace]).run()?;
    announce(format!("Applying the example workspace in {}", demo.workspace.display()));
    demo.command("terraform").args(["init", "-input=false", "-no-color"]).read()?;
    demo.command("terraform").args(["apply", "-auto-approve", "-input=false", "-no-color"]).read()?;

    match screen::find(demo.lab.scratch()) {
        Ok(variables) => demo.in_window(variables),
        Err(reason) => {
            announce(format!("{reason:#}, so here is the journey on the command line"));
            demo.in_terminal()
        }
    }
}

struct Demo {
    lab: Lab,
    workspace: PathBuf,
}

impl Demo {
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.lab.command_in(&self.workspace, program);
        command.env("FITOUT_HOME", self.lab.scratch().join("home/fitout"));
        command
    }

    fn in_terminal(&self) -> Result<()> {
        for line in CLI_JOURNEY {
            println!("\n$ {line}");
            let mut words = line.split(' ');
            let status = self.command(words.next().expect("a program")).args(words).status()?;
            ensure!(status.success(), "`{line}` failed ({status})");
        }
        Ok(())
    }

    fn in_window(&self, screen: screen::Variables) -> Result<()> {
        let shell = self.lab.scratch().join("shell");
        write_script(&shell, &self.command("bash"))?;
        announce("Opening Fitout");
        println!(
            "
Terraform has made a cluster named harbour. Things to try:

  1. Select harbour and connect. It appears in the tray's menu.
  2. Install the chart in {workspace}/charts/hello
  3. Open the release: its pods are real.
  4. In another terminal, run {shell} for a shell in the lab. There:
       kubectl get pods --all-namespaces
       terraform apply -var name=dockyard     # the window follows

Your own kubeconfig and settings are not touched. To end the demo and remove its files,
press Ctrl-C here or quit from the tray.",
            workspace = self.workspace.display(),
            shell = shell.display(),
        );
        let mut app = self.command(paths::binary("fitout-desktop"));
        let status = app.arg(&self.workspace).envs(screen).status()?;
        ensure!(status.success(), "Fitout ended unexpectedly ({status})");
        Ok(())
    }
}

/// Saves a command, with its changes to the environment, as a script that passes on arguments.
fn write_script(file: &Path, command: &Command) -> Result<()> {
    let quote = |word: &OsStr| format!("'{}'", word.to_string_lossy().replace('\'', r"'\''"));
    let mut script = String::from("#!/bin/sh\n");
    for (name, value) in command.get_envs() {
        script += &match value {
            Some(value) => format!("export {}={}\n", name.display(), quote(value)),
            None => format!("unset {}\n", quote(name)),
        };
    }
    let words = [command.get_program()].into_iter().chain(command.get_args());
    script += &format!("exec {} \"$@\"\n", words.map(quote).collect::<Vec<_>>().join(" "));
    fs::write(file, script).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(fs::set_permissions(file, fs::Permissions::from_mode(0o700))?)
}
