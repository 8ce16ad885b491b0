//! Starting afresh in the tray after the window has closed.
//!
//! WebKitGTK never ends its network process or unloads the graphics drivers, which doubles what the tray costs. The
//! web views of Windows and macOS give their memory back by themselves.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use tauri::AppHandle;

use crate::{app_of, tray, window};

/// Lets the last notifications get out.
const QUIET: Duration = Duration::from_secs(2);

static IS_WANTED: AtomicBool = AtomicBool::new(false);
static WORK: RwLock<()> = RwLock::new(());

pub fn window_closed(handle: &AppHandle) {
    IS_WANTED.store(cfg!(target_os = "linux"), Ordering::Relaxed);
    // Wakes the relay, which does the waiting.
    app_of(handle).files_changed();
}

/// How long nothing must happen before `attempt` is worth calling.
pub fn wait(handle: &AppHandle) -> Duration {
    let is_due = IS_WANTED.load(Ordering::Relaxed) && window::current(handle).is_none();
    if is_due { QUIET } else { Duration::MAX }
}

/// Runs work that a restart must not cut short.
pub fn not_during<T>(work: impl FnOnce() -> T) -> T {
    let _held = WORK.read().unwrap_or_else(PoisonError::into_inner);
    work()
}

/// Returns only if something would be lost, or the program is no longer there.
pub fn attempt(handle: &AppHandle) {
    let Ok(_alone) = WORK.try_write() else { return };
    let app = app_of(handle);
    if window::current(handle).is_none() && app.is_at_rest() && tray::is_shown() {
        IS_WANTED.store(false, Ordering::Relaxed);
        app.clean_up();
        #[cfg(target_os = "linux")]
        if let Ok(program) = std::env::current_exe() {
            use std::os::unix::process::CommandExt;
            _ = std::process::Command::new(program).arg(fitout_app::TRAY_FLAG).exec();
        }
    }
}

/// The process keeps its children across a restart, and each would stay a zombie once it ends.
pub fn adopt_children() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, WaitOptions, waitpid};
        let children = std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
        for child in children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)) {
            std::thread::spawn(move || waitpid(Some(child), WaitOptions::empty()));
        }
    }
}
