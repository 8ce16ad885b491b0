//! Whether the desktop shows tray icons at all. Stock GNOME does not, and making one succeeds all the same.

use std::time::Duration;

#[cfg(target_os = "linux")]
pub fn is_shown() -> bool {
    let has_watcher = || -> zbus::Result<bool> {
        let bus = zbus::blocking::fdo::DBusProxy::new(&zbus::blocking::Connection::session()?)?;
        Ok(bus.name_has_owner("org.kde.StatusNotifierWatcher".try_into()?)?)
    };
    has_watcher().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
pub fn is_shown() -> bool {
    true
}

/// At login, the panel may start after Fitout.
pub fn appears_soon() -> bool {
    (0..20).any(|_| {
        is_shown() || {
            std::thread::sleep(Duration::from_millis(250));
            false
        }
    })
}
