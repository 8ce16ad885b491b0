//! The way from the lab to the user's display and session bus.
//!
//! Sockets that are files can be reached from any network namespace; abstract and TCP sockets
//! cannot. The lab also moves `HOME` and `XDG_RUNTIME_DIR`, so what is found through those is
//! spelled out here.

use std::ffi::OsString;
use std::net::Shutdown;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::{env, io, thread};

use anyhow::{Result, bail};

pub type Variables = Vec<(&'static str, OsString)>;

/// The variables that put a window on the user's screen, or the reason that there is none.
pub fn find(scratch: &Path) -> Result<Variables> {
    let mut variables = Variables::new();
    let runtime = PathBuf::from(variable("XDG_RUNTIME_DIR").unwrap_or_default());

    let wayland = variable("WAYLAND_DISPLAY").map(|name| runtime.join(name));
    if let Some(socket) = wayland.filter(|socket| socket.exists()) {
        variables.push(("WAYLAND_DISPLAY", socket.into()));
    }
    let display = variable("DISPLAY");
    if let Some(display) = display.as_deref().filter(|d| x11_socket(d).is_some_and(|s| s.exists())) {
        variables.push(("DISPLAY", display.into()));
        let default = || env::home_dir().map(|home| home.join(".Xauthority").into());
        let authority = env::var_os("XAUTHORITY").or_else(default);
        variables.extend(authority.map(|file| ("XAUTHORITY", file)));
    }
    if variables.is_empty() {
        match display {
            Some(display) => bail!("Display {display} has no socket file that the lab can reach"),
            None => bail!("There is no display"),
        }
    }

    match session_bus(&runtime, scratch)? {
        Some(address) => variables.push(("DBUS_SESSION_BUS_ADDRESS", address.into())),
        None => eprintln!("warning: no D-Bus session, so no tray icon and no notifications"),
    }
    // These choose the theme and icons.
    for name in ["XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "XDG_DATA_DIRS"] {
        variables.extend(env::var_os(name).map(|value| (name, value)));
    }
    Ok(variables)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The socket file of a local display. One forwarded by SSH has a host name, and no file.
fn x11_socket(display: &str) -> Option<PathBuf> {
    let (host, number) = display.rsplit_once(':')?;
    let number = number.split('.').next()?;
    matches!(host, "" | "unix").then(|| format!("/tmp/.X11-unix/X{number}").into())
}

fn session_bus(runtime: &Path, scratch: &Path) -> Result<Option<String>> {
    let at = |socket: &Path| format!("unix:path={}", socket.display());
    let Some(address) = variable("DBUS_SESSION_BUS_ADDRESS") else {
        let socket = runtime.join("bus");
        return Ok(socket.exists().then(|| at(&socket)));
    };
    let Some(name) = address.split([':', ',', ';']).find_map(|part| part.strip_prefix("abstract=")) else {
        return Ok(Some(address));
    };
    let socket = scratch.join("bus");
    relay(UnixListener::bind(&socket)?, SocketAddr::from_abstract_name(name)?);
    Ok(Some(at(&socket)))
}

/// Joins each client of `listener` to `bus`, for as long as xtask runs.
fn relay(listener: UnixListener, bus: SocketAddr) {
    fn pump(mut from: &UnixStream, mut to: &UnixStream) {
        // Either way it ends, the other side learns of it by the shutdown.
        let _ = io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Both);
    }
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(bus) = UnixStream::connect_addr(&bus) else { continue };
            thread::spawn(move || {
                thread::scope(|scope| {
                    scope.spawn(|| pump(&client, &bus));
                    pump(&bus, &client);
                });
            });
        }
    });
}

#[cfg(test)]
mod tests {
    use super::x11_socket;

    #[test]
    fn only_a_local_display_has_a_socket_file() {
        assert_eq!(x11_socket(":1.0"), Some("/tmp/.X11-unix/X1".into()));
        assert_eq!(x11_socket("unix:0"), Some("/tmp/.X11-unix/X0".into()));
        assert_eq!(x11_socket("localhost:10.0"), None);
    }
}
