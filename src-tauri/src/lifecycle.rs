//! Starting, closing and quitting. The app is never left running unseen, and never ends a running install.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use fitout_app::{App, TRAY_FLAG};
use tauri::{AppHandle, Manager, RunEvent, Window, WindowEvent};

use crate::signals::{notify, report};
use crate::{app_of, restart, tray, window};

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
                confirm_discard(window.clone());
            }
        }
        WindowEvent::Destroyed => {
            app.leave_cluster(None);
            app.set_unsaved(false);
            if tray::is_shown() {
                restart::window_closed(handle);
            } else {
                quit(handle);
            }
        }
        _ => {}
    }
}

fn confirm_discard(window: Window) {
    use tauri_plugin_dialog::{DialogExt, MessageDialogButtons};
    let buttons = MessageDialogButtons::OkCancelCustom("Discard and quit".into(), "Keep editing".into());
    let question = window.dialog().message("The values that you typed have not been installed.").title("Quit Fitout?");
    question.buttons(buttons).parent(&window).show(move |discards| _ = discards.then(|| window.destroy()));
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

pub fn quit(handle: &AppHandle) {
    if !QUITS_WHEN_IDLE.swap(true, Ordering::Relaxed) && is_installing(&app_of(handle)) {
        notify(handle, "Fitout will quit when its installs end", "Stopping Helm now would leave a release half done.");
    }
    quit_if_asked(handle);
}

pub fn quit_if_asked(handle: &AppHandle) {
    if QUITS_WHEN_IDLE.load(Ordering::Relaxed) && !is_installing(&app_of(handle)) {
        handle.exit(0);
    }
}

fn is_installing(app: &App) -> bool {
    app.installs().iter().any(|install| install.is_running())
}
