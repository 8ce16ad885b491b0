//! The next step for each error in getting credentials.

use super::Problem;
use super::ProblemCode::Incomplete;

impl From<fitout_cloud::Error> for Problem {
    fn from(error: fitout_cloud::Error) -> Self {
        use fitout_cloud::Error;
        let hint = match error {
            Error::Incomplete { .. } => "Finish the apply, or add an output with what is missing.",
            Error::OnlyAdmin(_) => "Connect with admin credentials (`--admin`), or output the user kubeconfig too.",
            Error::NoAdmin(_) => "Connect without them.",
            Error::Malformed(_) | Error::Unencrypted(_) => "Check where this state came from.",
        };
        Self::new(Incomplete, error).hint(hint)
    }
}
