//! Starting, closing and quitting. The app is never left running unseen, and never ends a running install.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fitout_app::{App, TRAY_FLAG};
use tauri::{AppHandle, Manager, RunEvent, Window, WindowEvent};

use crate::signals::{notify, report};
use crate::{app_of, macos, restart, tray, window};

static QUITS_WHEN_IDLE: AtomicBool = AtomicBool::new(false);

/// For the first launch and for each later one. Arguments are folders to watch.
pub fn launched(handle: &AppHandle, args: Vec<String>, folder: &Path) {
    let (handle, folder) = (handle.clone(), folder.to_owned());
    std::thread::spawn(move || {
        QUITS_WHEN_IDLE.store(false, Ordering::Relaxed);
        for path in args.iter().skip(1).filter(|arg| !arg.starts_with('-')) {
            report(&handle, app_of(&handle).add_source(&folder.join(path)));
        }
        if !(args.iter().any(|arg| arg == TRAY_FLAG) && tray::appears_soon()) {
            window::show(&handle, None).unwrap_or_else(|cause| {
                eprintln!("error: Cannot open the window: {cause}.");
                handle.exit(1);
            });
        }
    });
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    let (handle, app) = (window.app_handle(), app_of(window.app_handle()));
    match event {
        WindowEvent::Focused(true) => app.check_sources_now(),
        WindowEvent::CloseRequested { api, .. } if app.has_unsaved() => {
            api.prevent_close();
            if tray::is_shown() {
                window::hide(handle);
            } else {
                confirm_quit(handle);
            }
        }
        WindowEvent::Destroyed => {
            app.leave_cluster(None);
            app.set_unsaved(false);
            if tray::is_shown() {
                macos::show_in_dock(handle, false);
                restart::window_closed(handle);
            } else {
                quit(handle);
            }
        }
        _ => {}
    }
}

/// For Quit in the tray. A hidden window may hold a draft that the user has forgotten.
pub fn quit_or_confirm(handle: &AppHandle) {
    let app = app_of(handle);
    if app.has_unsaved() && !is_installing(&app) && window::show(handle, None).is_ok() {
        confirm_quit(handle);
    } else {
        quit(handle);
    }
}

fn confirm_quit(handle: &AppHandle) {
    use tauri_plugin_dialog::{DialogExt, MessageDialogButtons};
    let Some(window) = window::current(handle) else { return quit(handle) };
    let buttons = MessageDialogButtons::OkCancelCustom("Quit".into(), "Keep editing".into());
    let question =
        window.dialog().message("Your draft is saved, but any secrets that you typed are not.").title("Quit Fitout?");
    question.buttons(buttons).parent(&window).show(move |discards| {
        if discards {
            window.destroy().ok();
            quit(window.app_handle());
        }
    });
}

pub fn on_run_event(handle: &AppHandle, event: RunEvent) {
    match event {
        // With no code, it is only that the last window closed.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        RunEvent::Exit => app_of(handle).clean_up(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => launched(handle, Vec::new(), Path::new("")),
        _ => {}
    }
}

fn quit(handle: &AppHandle) {
    if !is_installing(&app_of(handle)) {
        return handle.exit(0);
    }
    if QUITS_WHEN_IDLE.swap(true, Ordering::Relaxed) {
        return;
    }
    notify(handle, "Fitout will quit when its installs end", "Stopping Helm now would leave a release half done.");
    let handle = handle.clone();
    std::thread::spawn(move || {
        restart::not_during(|| {
            // Idle on two looks in a row, so that the notification of the outcome gets out.
            let mut was_idle = false;
            while QUITS_WHEN_IDLE.load(Ordering::Relaxed) {
                let is_idle = !is_installing(&app_of(&handle));
                if was_idle && is_idle {
                    return handle.exit(0);
                }
                was_idle = is_idle;
                std::thread::sleep(Duration::from_secs(1));
            }
        })
    });
}

fn is_installing(app: &App) -> bool {
    app.installs().iter().any(|install| install.is_running()) || app.stack_runs().iter().any(|run| run.is_changing())
}
