//! Puts the CLI on PATH where no installer does: from a Mac's app bundle, or an AppImage.

use std::io;

use crate::process;

pub fn has_cli() -> bool {
    process::find_on_path("fitout").is_some()
}

fn beside_app() -> io::Result<std::path::PathBuf> {
    process::find_beside("fitout").ok_or_else(|| io::Error::other("it is not installed beside the app"))
}

/// Returns the folder that now has it. The system asks for an administrator's password.
#[cfg(target_os = "macos")]
pub fn add_cli() -> io::Result<String> {
    let program = beside_app()?;
    if program.starts_with("/Volumes") || program.iter().any(|folder| folder == "AppTranslocation") {
        return Err(io::Error::other("Fitout has yet to be moved to Applications"));
    }
    let script = "on run argv\ndo shell script \"mkdir -p /usr/local/bin && ln -sf \" & quoted form of item 1 of argv \
                  & \" /usr/local/bin/fitout\" with administrator privileges\nend run";
    let output = process::command("osascript").into_std().args(["-e", script]).arg(program).output()?;
    let refused = || io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    output.status.success().then(|| "/usr/local/bin".into()).ok_or_else(refused)
}

/// Returns the folder that now has it.
#[cfg(all(unix, not(target_os = "macos")))]
pub fn add_cli() -> io::Result<String> {
    // An AppImage's own folder is gone when it ends.
    let program = if crate::appimage::file().is_some() { crate::plugin::install()? } else { beside_app()? };
    let folder = crate::folders::home().join(".local/bin");
    if std::fs::read_link(folder.join("fitout")).ok() != Some(program.clone()) {
        std::fs::create_dir_all(&folder)?;
        std::os::unix::fs::symlink(program, folder.join("fitout"))?;
    }
    Ok(folder.display().to_string())
}

#[cfg(windows)]
pub fn add_cli() -> io::Result<String> {
    let program = beside_app()?;
    Err(io::Error::other(format!("its installer does that; or add the folder of {} yourself", program.display())))
}
