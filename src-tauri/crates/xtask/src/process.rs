//! Running other programs, with failures that name the command.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Heads the output of the next step.
pub fn announce(step: impl Display) {
    if io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none() {
        eprintln!("\x1b[1m==> {step}\x1b[0m");
    } else {
        eprintln!("==> {step}");
    }
}

pub trait Run {
    /// Runs to the end, showing the output.
    fn run(&mut self) -> Result<()>;
    /// Runs to the end and returns standard output. A failure carries standard error.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start `{}`", describe(self)))?;
        ensure!(status.success(), "`{}` failed ({status})", describe(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::piped()).output();
        let output = output.with_context(|| format!("cannot start `{}`", describe(self)))?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{}` failed: {}", describe(self), said.trim());
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
