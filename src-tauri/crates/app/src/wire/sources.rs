//! Commands on watched state.

use std::path::PathBuf;

use crate::Source;

commands! { app;
    sources() -> Vec<Source> = app.sources()?;
    add_source(path: PathBuf) -> PathBuf = app.add_source(&path)?;
    remove_source(path: PathBuf) -> () = app.remove_source(&path)?;
    set_remote(id: PathBuf, enabled: bool) -> () = app.set_remote(&id, enabled)?;
    check_sources() -> () = app.check_sources_as_asked();
}
