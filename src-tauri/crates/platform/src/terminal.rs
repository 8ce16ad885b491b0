//! Opens the user's terminal on a program.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::folders;

pub fn open(program: &Path, args: &[&str]) -> io::Result<()> {
    let mut terminal = command(program, args)?.current_dir(folders::home()).spawn()?;
    // Waited for, so that it leaves no zombie.
    std::thread::spawn(move || terminal.wait());
    Ok(())
}

#[cfg(all(unix, not(target_os = "macos")))]
fn command(program: &Path, args: &[&str]) -> io::Result<Command> {
    use crate::process;

    /// Each with what comes between its name and a program's own words.
    const TERMINALS: [(&str, &[&str]); 12] = [
        ("xdg-terminal-exec", &[]),
        ("x-terminal-emulator", &["-e"]),
        ("ptyxis", &["--new-window", "--"]),
        ("gnome-terminal", &["--"]),
        ("konsole", &["-e"]),
        ("xfce4-terminal", &["-x"]),
        ("kitty", &[]),
        ("alacritty", &["-e"]),
        ("wezterm", &["start", "--"]),
        ("ghostty", &["-e"]),
        ("foot", &[]),
        ("xterm", &["-e"]),
    ];
    let chosen = std::env::var("TERMINAL").ok();
    let mut names = chosen.as_deref().into_iter().chain(TERMINALS.map(|terminal| terminal.0));
    let path = names.find_map(process::find_on_path).ok_or_else(|| io::Error::other("none was found"))?;
    let lead = TERMINALS.iter().find(|terminal| path.ends_with(terminal.0)).map_or(&["-e"][..], |terminal| terminal.1);
    let mut command = process::command(path).into_std();
    command.args(lead).arg(program).args(args);
    Ok(command)
}

/// The app that opens `.command` files is the user's terminal. It inherits no environment, so the script carries it.
#[cfg(target_os = "macos")]
fn command(program: &Path, args: &[&str]) -> io::Result<Command> {
    use std::io::Write;
    use std::os::unix::fs::PermissionsExt;

    use crate::process::shell_word;

    let variables = ["KUBECONFIG", "FITOUT_HOME"]
        .into_iter()
        .filter_map(|name| Some(format!("{name}={}", std::env::var(name).ok()?)));
    let words = variables.chain([program.display().to_string()]).chain(args.iter().map(|&arg| arg.into()));
    let line = words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ");
    let mut script =
        tempfile::Builder::new().suffix(".command").permissions(PermissionsExt::from_mode(0o700)).tempfile()?;
    writeln!(script, "#!/bin/sh\nrm -- \"$0\"\nexec env {line}")?;
    let mut command = Command::new("open");
    command.arg(script.keep()?.1);
    Ok(command)
}

/// A new console opens in whichever terminal the user made the default.
#[cfg(windows)]
fn command(program: &Path, args: &[&str]) -> io::Result<Command> {
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_CONSOLE: u32 = 0x10;
    let mut command = Command::new(program);
    command.args(args).creation_flags(CREATE_NEW_CONSOLE);
    Ok(command)
}
