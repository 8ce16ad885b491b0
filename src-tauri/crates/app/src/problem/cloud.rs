//! The next step for each error in getting credentials.

use fitout_identity::Kind;

use super::Problem;
use super::ProblemCode::{Conflict, Incomplete, Invalid, NotFound, Settings, SignedOut, Unauthorized, Unreachable};

impl From<fitout_cloud::Error> for Problem {
    fn from(error: fitout_cloud::Error) -> Self {
        use fitout_cloud::Error;
        let hint = match error {
            Error::Choice(_) => return Self::new(Invalid, error),
            Error::NoFolder(_) => return Self::new(Settings, error).hint("Set FITOUT_HOME."),
            Error::Incomplete { is_askable: true, .. } => {
                "Finish the apply, or ask its cloud for the rest (`--ask-cloud`)."
            }
            Error::Incomplete { .. } => "Finish the apply, or add an output with what is missing.",
            Error::OnlyAdmin(_) => "Connect with admin credentials (`--admin`), or output the user kubeconfig too.",
            Error::NoAdmin(_) => "Connect without them.",
            Error::Malformed(_) | Error::Unencrypted(_) => "Check where this state came from.",
        };
        Self::new(Incomplete, error).hint(hint)
    }
}

impl Problem {
    /// `what` could not be done, such as "Cannot sign in".
    pub fn of_identity(what: &str, error: fitout_identity::Error) -> Self {
        let (code, hint) = match error.kind {
            Kind::SignedOut => (SignedOut, "Try again."),
            Kind::NeedsCode => (SignedOut, "Enter its code in the window, or in a terminal."),
            Kind::Settings | Kind::Program => (Unauthorized, "Correct that, or use another identity."),
            Kind::Refused => (Unauthorized, "Check that this identity is the right one, and may do that."),
            Kind::NotFound => (NotFound, "If it was deleted outside Terraform, state is out of date."),
            Kind::Unreachable => (Unreachable, "Check your network and proxy, then try again."),
            Kind::Busy => (Conflict, "Try again when it has ended."),
        };
        Self::new(code, format!("{what}: {error}.")).hint(error.hint.as_deref().unwrap_or(hint))
    }
}
