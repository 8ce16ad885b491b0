//! Child processes.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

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
    send(child, rustix::process::Signal::INT);
    #[cfg(not(unix))]
    child.start_kill().ok();
}

/// Hears Ctrl-C, and the signal with which CI ends a job. From its creation on, neither ends the process, and neither
/// is missed between two waits.
pub struct StopRequests {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
    #[cfg(windows)]
    ctrl_c: tokio::signal::windows::CtrlC,
}

impl StopRequests {
    #[cfg(unix)]
    pub fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?] })
    }

    #[cfg(windows)]
    pub fn listen() -> io::Result<Self> {
        Ok(Self { ctrl_c: tokio::signal::windows::ctrl_c()? })
    }

    pub async fn next(&mut self) {
        #[cfg(unix)]
        {
            let [interrupt, terminate] = &mut self.signals;
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        }
        #[cfg(windows)]
        self.ctrl_c.recv().await;
    }
}

/// Runs a program that takes over the terminal, and outlives it: Ctrl-C is the program's own affair, and a closed
/// terminal is passed on.
pub async fn attend(program: std::process::Command) -> io::Result<ExitStatus> {
    let _ignored = StopRequests::listen()?;
    let mut child = Command::from(program).spawn()?;
    #[cfg(unix)]
    {
        let mut hangup = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?;
        tokio::select! {
            status = child.wait() => return status,
            _ = hangup.recv() => send(&child, rustix::process::Signal::HUP),
        }
    }
    child.wait().await
}

#[cfg(unix)]
fn send(child: &Child, signal: rustix::process::Signal) {
    if let Some(pid) = child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        rustix::process::kill_process(pid, signal).ok();
    }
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
