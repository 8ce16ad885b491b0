//! The menu bar and the Dock. It compiles on every system, so that all of them check it.

use tauri::menu::{AboutMetadata, Menu, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Wry};

use crate::lifecycle;

const QUIT: &str = "menu-bar-quit";

/// The standard Quit ends the process at once, and with it a running install. Without Edit, ⌘C and ⌘V do nothing.
pub fn menu_bar(handle: &AppHandle) -> tauri::Result<Menu<Wry>> {
    handle.on_menu_event(|handle, event| {
        if event.id == QUIT {
            let handle = handle.clone();
            std::thread::spawn(move || lifecycle::quit_or_confirm(&handle));
        }
    });
    let about = AboutMetadata { version: Some(env!("CARGO_PKG_VERSION").into()), ..AboutMetadata::default() };
    let quit = MenuItem::with_id(handle, QUIT, "Quit Fitout", true, Some("Cmd+Q"))?;
    let menu = |title| SubmenuBuilder::new(handle, title);
    Menu::with_items(
        handle,
        &[
            &menu("Fitout").about(Some(about)).separator().hide().hide_others().separator().item(&quit).build()?,
            &menu("Edit").undo().redo().separator().cut().copy().paste().select_all().build()?,
            &menu("Window").minimize().maximize().fullscreen().separator().close_window().build()?,
        ],
    )
}

/// With no window, Fitout lives in the menu bar alone.
pub fn show_in_dock(_handle: &AppHandle, _is_shown: bool) {
    #[cfg(target_os = "macos")]
    _handle.set_dock_visibility(_is_shown).ok();
}
