//! A child that outlives Fitout, and that any later Fitout can follow through its output file.
//!
//! The child holds that file for as long as it lives, which tells it from another process that has taken its id.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub use crate::interrupt::interrupt;
use crate::{files, held, process};

/// For [`start`] and [`output`]. It has no process group of its own yet, since a group's leader cannot start a session.
pub fn command(program: &Path) -> Command {
    let mut command = if cfg!(unix) { process::outside_bundle(program) } else { process::command(program) };
    command.stdin(Stdio::null());
    command.into_std()
}

/// Sends both outputs to a new, owner-only file, since a pipe that lost its reader would kill the child. Returns its id.
pub fn start(mut command: Command, output: &Path) -> io::Result<u32> {
    files::write_new_private(output, b"")?;
    let file = File::options().append(true).open(output)?;
    held::hold(&file)?;
    command.stdout(file.try_clone()?).stderr(file);
    let mut child = spawn_without_terminal(command)?;
    let id = child.id();
    std::thread::spawn(move || child.wait());
    Ok(id)
}

/// For a short command whose output must not reach the disk.
pub fn output(mut command: Command) -> io::Result<Output> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    spawn_without_terminal(command)?.wait_with_output()
}

/// If anything in a background process group reads the terminal, the whole group is frozen, and deaf to an interrupt.
fn spawn_without_terminal(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    command.spawn()
}

pub fn is_running(output: &Path) -> bool {
    held::is_held(output) == Some(true)
}
