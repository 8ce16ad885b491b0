//! Why a run could not start, or did not succeed.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use crate::Diagnostic;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("Fitout is already running Terraform in {}.", .0.display())]
    Busy(PathBuf),
    #[error("{0} is not on PATH.")]
    NoProgram(String),
    #[error("There is no workspace “{name}” here.")]
    NoWorkspace { name: String, program: String },
    #[error("That is no longer what the run is waiting for.")]
    Outdated,
    #[error("Cannot {doing}: {cause}.")]
    Io { doing: &'static str, cause: Arc<io::Error> },
    /// The first error leads.
    #[error("{}", .0.first().map(Diagnostic::headline).unwrap_or_default())]
    Reported(Vec<Diagnostic>),
    #[error("{} No first stage gets past that.", .0.first().map(Diagnostic::headline).unwrap_or_default())]
    NoStages(Vec<Diagnostic>),
    #[error("The {step} ended without a result.")]
    Vanished { step: &'static str, last_lines: String },
    #[error("The saved plan cannot be read.")]
    UnreadablePlan(String),
}

impl Error {
    pub(crate) fn doing(doing: &'static str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { doing, cause: Arc::new(cause) }
    }
}
