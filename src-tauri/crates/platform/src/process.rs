//! Child processes.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// A command with no console window and no input. It has its own process group, so Ctrl-C reaches only Fitout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(CREATE_NO_WINDOW);
    }
    command
}

/// Asks a child to stop, as Ctrl-C would. On Windows, where a child without a console hears none, it is ended.
pub fn interrupt(child: &mut Child) {
    #[cfg(unix)]
    if let Some(pid) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        rustix::process::kill_process(pid, rustix::process::Signal::INT).ok();
    }
    #[cfg(not(unix))]
    child.start_kill().ok();
}

pub fn find_on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

/// A program installed beside this one.
pub fn find_beside(name: &str) -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    program.is_file().then_some(program)
}

/// A word as a POSIX shell needs it, for commands that are shown to be copied.
pub fn shell_word(word: &str) -> String {
    let is_safe = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c));
    if is_safe { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
