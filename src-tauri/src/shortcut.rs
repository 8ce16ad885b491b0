//! The optional global shortcut, which opens the quick switcher.

use std::error::Error;

use fitout_app::Place;
use tauri::AppHandle;
use tauri_plugin_global_shortcut::{GlobalShortcutExt, ShortcutState};

use crate::{app_of, window};

#[derive(Default)]
pub struct Shortcut {
    wanted: Option<String>,
    /// The plugin is loaded on first use: it polls the keyboard, and fails to start on some desktops.
    is_loaded: bool,
}

impl Shortcut {
    pub fn update(&mut self, handle: &AppHandle) {
        let app = app_of(handle);
        let wanted = app.preferences().ok().and_then(|preferences| preferences.shortcut);
        if wanted != self.wanted {
            self.wanted = wanted;
            app.shortcut_was_registered(self.register(handle).err().map(|refusal| refusal.to_string()));
        }
    }

    fn register(&mut self, handle: &AppHandle) -> Result<(), Box<dyn Error>> {
        if !self.is_loaded {
            // macOS and Windows deliver shortcuts to the thread that asked for them.
            let (sender, loaded) = std::sync::mpsc::channel();
            let main = handle.clone();
            handle.run_on_main_thread(move || {
                drop(sender.send(main.plugin(tauri_plugin_global_shortcut::Builder::new().build())))
            })?;
            loaded.recv()??;
            self.is_loaded = true;
        }
        handle.global_shortcut().unregister_all()?;
        let Some(keys) = &self.wanted else { return Ok(()) };
        Ok(handle.global_shortcut().on_shortcut(keys.as_str(), |handle, _, event| {
            if event.state == ShortcutState::Pressed {
                let handle = handle.clone();
                std::thread::spawn(move || window::show(&handle, Some(Place::Switcher)));
            }
        })?)
    }
}
