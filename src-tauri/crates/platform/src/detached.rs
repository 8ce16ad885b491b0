//! A child that outlives Fitout, and that any later Fitout can follow through its output file.
//!
//! The child holds that file for as long as it lives, which tells it from another process that has taken its id.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::{files, process};

/// For [`start`] and [`output`]. It has no process group of its own yet, since a group's leader cannot start a session.
pub fn command(program: &Path) -> Command {
    let mut command = if cfg!(unix) { process::outside_bundle(program) } else { process::command(program) };
    command.stdin(Stdio::null());
    command.into_std()
}

/// Sends both outputs to a new, owner-only file, since a pipe that lost its reader would kill the child. Returns its id.
pub fn start(mut command: Command, output: &Path) -> io::Result<u32> {
    files::write_new_private(output, b"")?;
    let mut options = File::options();
    #[cfg(windows)]
    {
        const FILE_SHARE_READ: u32 = 1;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_READ);
    }
    let file = options.append(true).open(output)?;
    #[cfg(unix)]
    file.lock()?;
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
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match File::options().append(true).read(true).open(output) {
        Ok(file) => cfg!(unix) && matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)),
        Err(cause) => cfg!(windows) && cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION),
    }
}

/// Sends what Ctrl-C would, once, and never ends the process by force.
#[cfg(unix)]
pub fn interrupt(id: u32) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    let id = i32::try_from(id).ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(kill_process(id, Signal::INT)?)
}

/// Only a process on the child's own hidden console can send it Ctrl-C, so a PowerShell joins that console to do so.
#[cfg(windows)]
pub fn interrupt(id: u32) -> io::Result<()> {
    let calls = [
        "FreeConsole()",
        "AttachConsole(uint id)",
        "SetConsoleCtrlHandler(IntPtr handler, bool add)",
        "GenerateConsoleCtrlEvent(uint kind, uint group)",
    ];
    let imports = calls.map(|call| format!("[DllImport(\"kernel32\")] public static extern bool {call};")).concat();
    let script = format!(
        "$c = Add-Type -Name Console -PassThru -MemberDefinition $env:FITOUT_IMPORTS; [void]$c::FreeConsole(); \
         $sent = $c::AttachConsole({id}) -and $c::SetConsoleCtrlHandler([IntPtr]::Zero, $true) -and \
         $c::GenerateConsoleCtrlEvent(0, 0); [Environment]::Exit([int](-not $sent))"
    );
    let mut powershell = process::command("powershell").into_std();
    powershell.args(["-NoProfile", "-NonInteractive", "-Command", &script]).env("FITOUT_IMPORTS", imports);
    powershell.output()?.status.success().then_some(()).ok_or_else(|| io::Error::other("its console took no Ctrl-C"))
}
