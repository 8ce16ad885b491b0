//! The one window. It exists only while it is open, since a web view is most of the app's memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use fitout_app::{Event, Place};
use tauri::{AppHandle, Emitter, Manager, WebviewWindow, WebviewWindowBuilder};

use crate::{app_of, macos, restart};

const LABEL: &str = "main";
const EVENT: &str = "fitout";

/// The window is on the screen only because the quick switcher is.
static IS_FOR_SWITCHER: AtomicBool = AtomicBool::new(false);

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
    // Two quick clicks must not both find that there is no window.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);

    macos::show_in_dock(handle, true);
    let window = current(handle);
    let was_closed = !window.as_ref().is_some_and(|window| window.is_visible().unwrap_or(true));
    if was_closed || place != Some(Place::Switcher) {
        IS_FOR_SWITCHER.store(place == Some(Place::Switcher), Ordering::Relaxed);
    }
    let Some(window) = window else {
        *pending(handle) = Some(place);
        let window = restart::not_during(|| create(handle))?;
        window.show()?;
        return window.set_focus();
    };
    emit(handle, &Event::Visibility { visible: true });
    match (pending(handle).as_mut(), place) {
        (Some(waiting), place @ Some(_)) => *waiting = place,
        (None, Some(place)) => emit(handle, &Event::Show { place }),
        (_, None) => {}
    }
    window.unminimize()?;
    window.show()?;
    window.set_focus()
}

fn create(handle: &AppHandle) -> tauri::Result<WebviewWindow> {
    // Nothing of the page's reaches the disk. WebDriver cannot attach to a private view, and brings a session of its own.
    let is_private = std::env::var_os("TAURI_WEBVIEW_AUTOMATION").is_none();
    WebviewWindowBuilder::from_config(handle, &handle.config().app.windows[0])?
        // Tauri hears its events only once it is built, and would miss a close that came sooner.
        .visible(false)
        .incognito(is_private)
        .on_navigation(|url| matches!(url.host_str(), Some("localhost" | "tauri.localhost")) && url.port().is_none())
        .build()
}

/// Keeps the page, and with it the draft that it holds.
pub fn hide(handle: &AppHandle) {
    emit(handle, &Event::Visibility { visible: false });
    current(handle).map(|window| window.hide());
    app_of(handle).leave_cluster(None);
}

#[tauri::command]
pub fn switcher_closed(window: WebviewWindow) {
    if IS_FOR_SWITCHER.swap(false, Ordering::Relaxed) {
        window.close().ok();
    }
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
