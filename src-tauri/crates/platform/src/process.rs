//! Child processes.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::{env, io};

use tokio::process::{Child, Command};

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

/// An AppImage points variables at its own libraries, which breaks Python tools such as `az` and `gcloud`.
pub(crate) fn outside_bundle(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let Some(bundle) = env::var_os("APPDIR").filter(|_| env::var_os("APPIMAGE").is_some()) else { return command };
    for name in ["LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PERLLIB"] {
        let list = env::var_os(name).unwrap_or_default();
        let own = env::split_paths(&list).filter(|path| !path.starts_with(&bundle) && !path.as_os_str().is_empty());
        match env::join_paths(own) {
            Ok(own) if !own.is_empty() => command.env(name, own),
            _ => command.env_remove(name),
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

pub fn open_in_browser(url: &str) -> io::Result<()> {
    open::that_detached(url)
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
