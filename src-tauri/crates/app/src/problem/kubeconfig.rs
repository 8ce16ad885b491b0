//! The next step for each error in reading or editing a kubeconfig.

use super::Problem;
use super::ProblemCode::{Conflict, Invalid, Kubeconfig, NotFound};

impl From<fitout_kubeconfig::Error> for Problem {
    fn from(error: fitout_kubeconfig::Error) -> Self {
        use fitout_kubeconfig::Error;
        let (code, hint) = match error {
            Error::Read { .. } => (Kubeconfig, "Check the file and its permissions."),
            Error::Invalid { .. } => (Kubeconfig, "Correct that line. Fitout changes nothing until then."),
            Error::Write { .. } => {
                (Kubeconfig, "The file is as it was. Check its permissions and the free space on its disk.")
            }
            Error::Unsafe { .. } => (Kubeconfig, "Make this change by hand, or write the shared part out in full."),
            Error::Locked { .. } => {
                (Conflict, "Try again. A lock that a killed program left is cleared after 30 seconds.")
            }
            Error::NoSuchContext(_) => (NotFound, "`fitout contexts` lists them."),
            Error::NameTaken(_) | Error::BadName => (Invalid, "Choose another name."),
            Error::Dangling { .. } => (Kubeconfig, "Add that entry, or remove the context."),
            Error::UndoConflict { is_kept: true, .. } => {
                (Conflict, "Take that change back first, or give this step up with `fitout undo --skip`.")
            }
            Error::UndoConflict { .. } => (Conflict, "The later change stays, and this step is off the list."),
            Error::NothingToUndo => return Self::new(NotFound, error),
        };
        Self::new(code, error).hint(hint)
    }
}
