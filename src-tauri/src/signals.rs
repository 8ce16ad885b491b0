//! Passes what the app has to say on to the window, the tray and the desktop's notifications.

use std::sync::mpsc::{Receiver, RecvTimeoutError};

use fitout_app::{Event, Notice, Signal};
use tauri::AppHandle;
use tauri_plugin_notification::{ActionPerformed, NotificationExt};

use crate::shortcut::Shortcut;
use crate::tray::Tray;
use crate::{restart, window};

const PLACE: &str = "place";

pub fn relay(handle: AppHandle, signals: Receiver<Signal>) {
    follow_clicks(&handle);
    std::thread::spawn(move || {
        let (mut tray, mut shortcut) = (Tray::default(), Shortcut::default());
        tray.update(&handle, &[Event::Contexts, Event::Sources]);
        shortcut.update(&handle);
        loop {
            let first = match signals.recv_timeout(restart::wait(&handle)) {
                Ok(signal) => signal,
                Err(RecvTimeoutError::Timeout) => {
                    restart::attempt(&handle);
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let mut stale = Vec::new();
            for signal in [first].into_iter().chain(signals.try_iter()) {
                match signal {
                    Signal::Notice(notice) => show(&handle, notice),
                    Signal::Stale(event) if !stale.contains(&event) => stale.push(event),
                    Signal::Stale(_) => {}
                }
            }
            stale.iter().for_each(|event| window::emit(&handle, event));
            tray.update(&handle, &stale);
            if stale.contains(&Event::Preferences) {
                shortcut.update(&handle);
            }
        }
    });
}

pub fn notify(handle: &AppHandle, title: &str, body: &str) {
    show(handle, Notice { title: title.into(), body: body.into(), place: None });
}

fn show(handle: &AppHandle, Notice { title, body, place }: Notice) {
    // Linux desktops read the body as markup.
    let body = match cfg!(target_os = "linux") {
        true => body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => body,
    };
    handle.notification().builder().title(title).body(body).extra(PLACE, place).show().ok();
}

/// A click on a notification opens the window, at the notification's place if it has one.
fn follow_clicks(handle: &AppHandle) {
    let own = handle.clone();
    let open = move |click: &ActionPerformed| {
        let place = click.notification().and_then(|it| serde_json::from_value(it.extra().get(PLACE)?.clone()).ok());
        window::show(&own, place).ok();
    };
    handle.notification().on_action(open).ok();
}

/// For work that has no window to fail in.
pub fn report<T>(handle: &AppHandle, result: fitout_app::Result<T>) -> Option<T> {
    let tell = |problem: fitout_app::Problem| {
        notify(handle, "Fitout", format!("{} {}", problem.message, problem.hint.unwrap_or_default()).trim_end())
    };
    result.map_err(tell).ok()
}
