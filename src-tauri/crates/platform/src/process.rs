//! Child processes.

use std::env;
use std::ffi::OsStr;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{ExitStatus, Output, Stdio};

use tokio::process::{Child, Command};

use crate::appimage;

/// A command with no console window and no input. It has its own process group, so Ctrl-C reaches only Fitout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = outside_bundle(program);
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

pub(crate) fn outside_bundle(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, value) in appimage::variables_to_restore() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

/// A program that gives credentials, and ends with whatever waits for it. With a terminal it may prompt there;
/// without, what it says is captured.
pub fn helper(program: impl AsRef<OsStr>, has_terminal: bool) -> Command {
    let mut helper = if has_terminal { outside_bundle(program) } else { command(program) };
    helper.stderr(if has_terminal { Stdio::inherit() } else { Stdio::piped() }).kill_on_drop(true);
    helper
}

/// A [`helper`] from a line for the system's shell, which the user's own settings hold.
pub fn helper_line(line: &str, has_terminal: bool) -> Command {
    let mut shell = helper(if cfg!(windows) { "cmd.exe" } else { "/bin/sh" }, has_terminal);
    #[cfg(windows)]
    shell.raw_arg(format!("/S /C \"{line}\""));
    #[cfg(not(windows))]
    shell.args(["-c", line]);
    shell
}

/// Runs a [`helper`] that may open a browser. That inherits its outputs and outlives it, so they are not pipes.
pub async fn run_sign_in(mut helper: Command, has_terminal: bool) -> io::Result<Output> {
    let mut said = tempfile::tempfile()?;
    if !has_terminal {
        helper.stderr(said.try_clone()?);
    }
    let status = Launcher(helper.stdout(Stdio::null()).spawn()?).0.wait().await?;
    let mut stderr = Vec::new();
    said.rewind()?;
    said.read_to_end(&mut stderr)?;
    Ok(Output { status, stdout: Vec::new(), stderr })
}

/// `az` is a script that waits for Python, which would go on with a cancelled sign-in if only the script were ended.
struct Launcher(Child);

#[cfg(unix)]
impl Drop for Launcher {
    fn drop(&mut self) {
        if let Some(group) = pid_of(&self.0) {
            rustix::process::kill_process_group(group, rustix::process::Signal::TERM).ok();
        }
    }
}

pub fn open_in_browser(url: &str) -> io::Result<()> {
    if appimage::file().is_none() {
        return open::that_detached(url);
    }
    // The library would pass the AppImage's variables on.
    let mut opener = command("xdg-open").into_std().arg(url).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::spawn(move || opener.wait());
    Ok(())
}

/// Asks a child to stop, as Ctrl-C would. Holding it meanwhile keeps its id from passing to another process.
pub async fn interrupt(child: &mut Child) -> io::Result<()> {
    let Some(id) = child.id() else { return Ok(()) };
    tokio::task::spawn_blocking(move || crate::interrupt::interrupt(id)).await?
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
            _ = hangup.recv() => {
                pid_of(&child).map(|pid| rustix::process::kill_process(pid, rustix::process::Signal::HUP));
            }
        }
    }
    child.wait().await
}

/// Nothing once it has been waited for.
#[cfg(unix)]
fn pid_of(child: &Child) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(child.id()?.cast_signed())
}

pub fn find_on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

/// A program installed beside this one.
pub fn find_beside(name: &str) -> Option<PathBuf> {
    // On macOS this program's own name may be that of a link on PATH.
    let program = dunce::canonicalize(env::current_exe().ok()?)
        .ok()?
        .with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX));
    program.is_file().then_some(program)
}

/// A word as a POSIX shell needs it, for commands that are shown to be copied.
pub fn shell_word(word: &str) -> String {
    let is_safe = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c));
    if is_safe { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
