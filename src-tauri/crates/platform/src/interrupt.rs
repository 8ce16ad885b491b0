//! Asks a child to stop as Ctrl-C would, so that Helm records its failure and Terraform saves its state.

use std::io;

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
    let mut powershell = crate::process::command("powershell").into_std();
    powershell.args(["-NoProfile", "-NonInteractive", "-Command", &script]).env("FITOUT_IMPORTS", imports);
    powershell.output()?.status.success().then_some(()).ok_or_else(|| io::Error::other("its console took no Ctrl-C"))
}
