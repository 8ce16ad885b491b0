use std::io;
use std::path::PathBuf;

use fitout_yaml::{SyntaxError, UnsafeEdit};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot read {}: {cause}.", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is not a valid kubeconfig: {cause}.", path.display())]
    Invalid { path: PathBuf, cause: SyntaxError },
    #[error("Cannot write {}: {cause}.", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("Fitout left {} as it is: {cause}.", path.display())]
    Unsafe { path: PathBuf, cause: UnsafeEdit },
    #[error("Another program is changing the kubeconfig: {} exists.", lock.display())]
    Locked { lock: PathBuf },
    #[error("There is no context named “{0}”.")]
    NoSuchContext(String),
    #[error("A context named “{0}” already exists.")]
    NameTaken(String),
    #[error("A context's name cannot be empty, begin or end with a space, or hold control characters.")]
    BadName,
    #[error("Context “{context}” uses the {kind} “{name}”, which the kubeconfig does not define.")]
    Dangling { context: String, kind: &'static str, name: String },
    #[error("There is nothing to undo.")]
    NothingToUndo,
    #[error("Cannot undo “{step}”: {what} has been changed since.")]
    UndoConflict { step: String, what: String, is_kept: bool },
}
