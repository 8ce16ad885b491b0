//! The one window. It exists only while it is open, since a web view is most of the app's memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

use fitout_app::{Event, Place};
use tauri::{AppHandle, Emitter, Manager, WebviewWindow, WebviewWindowBuilder};

const LABEL: &str = "main";
const EVENT: &str = "fitout";

/// Where to take a page that is still loading, and so hears no events.
#[derive(Default)]
pub struct Pending(Mutex<Option<Option<Place>>>);

fn pending(handle: &AppHandle) -> MutexGuard<'_, Option<Option<Place>>> {
    handle.state::<Pending>().inner().0.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn current(handle: &AppHandle) -> Option<WebviewWindow> {
    handle.get_webview_window(LABEL)
}

/// Not for the main thread once the event loop runs: on Windows, making a web view there deadlocks.
pub fn show(handle: &AppHandle, place: Option<Place>) -> tauri::Result<()> {
    let Some(window) = current(handle) else {
        *pending(handle) = Some(place);
        // Nothing of the page's reaches the disk, and no link in it leads anywhere.
        let builder = WebviewWindowBuilder::from_config(handle, &handle.config().app.windows[0])?.incognito(true);
        return builder
            .on_navigation(|url| {
                matches!(url.host_str(), Some("localhost" | "tauri.localhost")) && url.port().is_none()
            })
            .build()
            .map(drop);
    };
    match (pending(handle).as_mut(), place) {
        (Some(waiting), place @ Some(_)) => *waiting = place,
        (None, Some(place)) => emit(handle, &Event::Show { place }),
        (_, None) => {}
    }
    window.unminimize()?;
    window.show()?;
    window.set_focus()
}

/// The page subscribes to events before its first call.
pub fn is_listening(handle: &AppHandle) {
    if let Some(place) = pending(handle).take().flatten() {
        emit(handle, &Event::Show { place });
    }
}

pub fn emit(handle: &AppHandle, event: &Event) {
    handle.emit(EVENT, event).ok();
}
