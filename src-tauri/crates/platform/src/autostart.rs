//! Starting at login. The system's own entry is the only record of the choice.

use std::{env, io};

use auto_launch::{AutoLaunch, AutoLaunchBuilder, MacOSLaunchMode, WindowsEnableMode};

/// Starts the app in the tray, with no window.
pub const TRAY_FLAG: &str = "--tray";

pub fn is_enabled() -> bool {
    entry().is_ok_and(|entry| entry.is_enabled().unwrap_or(false))
}

pub fn set(enabled: bool) -> io::Result<()> {
    let entry = entry()?;
    if enabled { entry.enable() } else { entry.disable() }.map_err(io::Error::other)
}

fn entry() -> io::Result<AutoLaunch> {
    // An AppImage runs from a folder that is gone by the next login.
    let program = crate::appimage::file().map_or_else(env::current_exe, Ok)?;
    // Outside macOS the path becomes part of a command line, which the library does not quote.
    let program =
        if cfg!(target_os = "macos") { program.display().to_string() } else { format!("\"{}\"", program.display()) };
    AutoLaunchBuilder::new()
        .set_app_name("Fitout")
        .set_app_path(&program)
        .set_args(&[TRAY_FLAG])
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(io::Error::other)
}
