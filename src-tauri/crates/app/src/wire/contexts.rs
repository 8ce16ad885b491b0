//! Commands on the kubeconfig.

use std::path::PathBuf;

use crate::{Clutter, Contexts};

commands! { app;
    contexts() -> Contexts = app.contexts(&app.watched());
    recent_contexts() -> Vec<String> = app.recent_contexts();
    use_context(name: String) -> () = app.use_context(&name)?;
    rename_context(name: String, to: String) -> () = app.rename_context(&name, &to)?;
    set_namespace(name: String, namespace: String) -> () = app.set_namespace(&name, &namespace)?;
    remove_contexts(names: Vec<String>) -> () = app.remove_contexts(&names)?;
    set_production(name: String, production: bool) -> () = app.set_production(&name, production)?;
    import_file(path: PathBuf) -> Vec<String> = app.import_file(&path)?;
    import_text(text: String) -> Vec<String> = app.import_text(&text)?;
    export_context(name: String, path: PathBuf) -> () = app.export_context_to(&name, &path)?;
    clutter() -> Vec<Clutter> = app.clutter(&app.watched())?;
    tidy(entries: Vec<Clutter>) -> () = app.tidy(&entries)?;
    undo() -> String = app.undo()?;
    open_terminal(name: String) -> () = app.open_terminal(&name)?;
    return_in(minutes: u32) -> () = app.return_in(minutes)?;
    cancel_return() -> () = app.cancel_return();
}
