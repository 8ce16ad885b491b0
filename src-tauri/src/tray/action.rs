//! What a tray item does. An item's id spells its action out, so a click on a menu that has since been redrawn still
//! does what its label said.

use std::sync::atomic::{AtomicBool, Ordering};

use fitout_app::{ConnectOptions, Place, Result};
use serde::{Deserialize, Serialize};
use tauri::AppHandle;

use crate::signals::{notify, report};
use crate::{app_of, lifecycle, restart, window};

/// A click flips an item's check mark whether or not the action works, so the menu is then drawn again.
static CLICKED: AtomicBool = AtomicBool::new(false);

pub fn was_clicked() -> bool {
    CLICKED.swap(false, Ordering::Relaxed)
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Use(String),
    SetNamespace { context: String, namespace: String },
    ListNamespaces(String),
    Terminal(String),
    Remove(String),
    ReturnIn(u32),
    Stay,
    Connect(String),
    Show(Option<Place>),
    Quit,
}

impl Action {
    pub fn id(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn clicked(handle: &AppHandle, id: &str) {
        let Ok(action) = serde_json::from_str::<Self>(id) else { return };
        let handle = handle.clone();
        std::thread::spawn(move || {
            let flips = matches!(action, Self::Use(_) | Self::SetNamespace { .. });
            CLICKED.fetch_or(flips, Ordering::Relaxed);
            if report(&handle, restart::not_during(|| action.run(&handle))).is_none() {
                CLICKED.fetch_or(flips, Ordering::Relaxed);
                app_of(&handle).files_changed();
            }
        });
    }

    fn run(self, handle: &AppHandle) -> Result<()> {
        let app = app_of(handle);
        match self {
            Self::Use(name) => app.use_context(&name)?,
            Self::SetNamespace { context, namespace } => app.set_namespace(&context, &namespace)?,
            Self::ListNamespaces(context) => {
                let count = tauri::async_runtime::block_on(app.namespaces(&context))?.len();
                notify(handle, &format!("{context} has {count} namespaces"), "They are now in the tray menu.");
            }
            Self::Terminal(name) => app.open_terminal(&name)?,
            Self::Remove(name) => {
                app.remove_contexts(std::slice::from_ref(&name))?;
                notify(handle, &format!("Removed {name} from your kubeconfig"), "The Contexts screen can undo this.");
            }
            Self::ReturnIn(minutes) => app.return_in(minutes)?,
            Self::Stay => app.cancel_return(),
            Self::Connect(id) => match app.connect(&app.watched(), Some(&id), &ConnectOptions::default()) {
                Ok(name) => {
                    notify(handle, &format!("Added {name} to your kubeconfig"), "The current context has not changed.")
                }
                // The window explains what is missing, or asks for approval.
                Err(_) => return Self::Show(Some(Place::Cluster { id })).run(handle),
            },
            Self::Show(place) => _ = window::show(handle, place),
            Self::Quit => lifecycle::quit_or_confirm(handle),
        }
        Ok(())
    }
}
