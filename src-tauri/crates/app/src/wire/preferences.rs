//! Commands on the app itself.

use crate::Preferences;

commands! { app;
    preferences() -> Preferences = app.preferences()?;
    set_start_at_login(enabled: bool) -> () = app.set_start_at_login(enabled)?;
    set_shortcut(shortcut: Option<String>) -> () = app.set_shortcut(shortcut)?;
    add_cli_to_path() -> String = app.add_cli_to_path()?;
    diagnostics() -> String = app.diagnostics().await;
    set_unsaved(unsaved: bool) -> () = app.set_unsaved(unsaved);
}
