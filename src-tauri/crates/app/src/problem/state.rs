//! The next step for each error in reading state.

use super::Problem;
use super::ProblemCode::{Source, State, Unauthorized, Unreachable};

impl From<&fitout_terraform::Error> for Problem {
    fn from(error: &fitout_terraform::Error) -> Self {
        use fitout_terraform::Cause;
        let (code, hint) = match error.cause {
            Cause::Missing => (Source, "Check the path, and that its drive is mounted."),
            Cause::TooManyFolders(_) => (Source, "Add the folders that hold Terraform code instead."),
            Cause::Io(_) => (State, "Check the file and its permissions."),
            Cause::Empty | Cause::Truncated { .. } | Cause::Syntax(_) | Cause::Unexpected { .. }
                if error.path.extension().is_some_and(|extension| extension == "tfstate") =>
            {
                (
                    State,
                    "If a run was killed or a merge went wrong, the .backup file beside it holds the state from before.",
                )
            }
            Cause::Empty
            | Cause::Truncated { .. }
            | Cause::Syntax(_)
            | Cause::Unexpected { .. }
            | Cause::Unrecognised => {
                (State, "Give a state file, a Terraform folder, or what `terraform output -json` prints.")
            }
            Cause::Encrypted { .. } => (State, "Add its module's folder instead, so that `tofu` can read it."),
            Cause::Version(_) => (State, "Save the outputs with `output -json`, and add that file instead."),
        };
        Self::new(code, error).hint(hint)
    }
}

impl From<&fitout_backend::Error> for Problem {
    fn from(error: &fitout_backend::Error) -> Self {
        use fitout_backend::Cause;
        let (code, hint) = match error.cause {
            Cause::SignedOut { hint, .. } => (Unauthorized, hint),
            Cause::Denied => (Unauthorized, "Sign in again, as an identity that may read this state."),
            Cause::Missing => (State, "Check the address, or run `terraform init` again if the backend has changed."),
            Cause::Unreachable(_) => (Unreachable, "Check your network or VPN."),
            Cause::Settings(_) => return Self::new(State, error),
            Cause::NoProgram(_) => (State, "Install it, or put it on PATH."),
            Cause::Program { .. } => (State, "Check that `state pull` works in that folder, in a terminal."),
        };
        Self::new(code, error).hint(hint)
    }
}
