//! The next step for each error of the other crates.

use super::Problem;
use super::ProblemCode::{
    Cancelled, Chart, Conflict, Forbidden, HelmMissing, Incomplete, Install, Invalid, Kubeconfig, NotFound, Source,
    State, Unauthorized, Unreachable, Values,
};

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

impl From<fitout_cluster::Error> for Problem {
    fn from(error: fitout_cluster::Error) -> Self {
        use fitout_cluster::Cause;
        let (code, hint) = match error.cause {
            Cause::UnknownHost => {
                (Unreachable, "The cluster may have been destroyed, or be private and need your VPN.")
            }
            Cause::Refused => (Unreachable, "Check that the cluster is running, and any tunnel to it."),
            Cause::NoRoute | Cause::Timeout | Cause::Network => {
                (Unreachable, "Check your network or VPN, and that the cluster allows your address.")
            }
            Cause::Untrusted => (
                Unreachable,
                "If the cluster was re-created, connect to it again. Otherwise check for a proxy in between.",
            ),
            Cause::Server(_) => (Unreachable, "Try again in a moment."),
            Cause::Unauthorized => (Unauthorized, "Sign in again, with an identity that the cluster knows."),
            Cause::PluginMissing(_) => (Unauthorized, "Install it, or put it on PATH."),
            Cause::PluginFailed(_) => (Unauthorized, "Sign in with your cloud's CLI, then try again."),
            Cause::Forbidden(_) => {
                (Forbidden, "Ask for that permission, or set the context's namespace to one that you may use.")
            }
            Cause::NotFound(_) => (NotFound, "Check the context's server address."),
            Cause::UnreadableFile(_) => (Kubeconfig, "Put the file back, or correct its path in the kubeconfig."),
            Cause::OldCertificate => (Kubeconfig, "Have the certificate issued again as version 3, or use a token."),
            Cause::Settings => {
                (Kubeconfig, "Check the context's certificates and keys, or connect to the cluster again.")
            }
        };
        Self { detail: error.detail.clone(), ..Self::new(code, &error).hint(hint) }
    }
}

impl From<fitout_helm::Error> for Problem {
    fn from(error: fitout_helm::Error) -> Self {
        use fitout_helm::{Error, FailureKind};
        let (code, hint) = match &error {
            Error::Cluster(cause) => return cause.clone().into(),
            Error::Values(cause) => return Self { line: u32::try_from(cause.line).ok(), ..Self::new(Values, &error) },
            Error::BadName { .. } => return Self::new(Invalid, error),
            Error::Failed(failure) => {
                let code = match failure.kind {
                    FailureKind::Chart | FailureKind::MissingKind => Chart,
                    FailureKind::Values => Values,
                    FailureKind::Unreachable => Unreachable,
                    FailureKind::Forbidden => Forbidden,
                    FailureKind::Conflict => Conflict,
                    FailureKind::Cancelled => Cancelled,
                    FailureKind::NotReady | FailureKind::Other => Install,
                };
                let detail = Some(failure.detail.clone()).filter(|detail| !detail.is_empty());
                return Self { detail, ..Self::new(code, &error).hint(failure.hint) };
            }
            Error::HelmMissing | Error::HelmTooOld { .. } | Error::Run { .. } => (
                HelmMissing,
                "Install Helm 4 (https://helm.sh/docs/intro/install/) on PATH, or name it in FITOUT_HELM.",
            ),
            Error::Read { .. } => (Chart, "Check the path and its permissions."),
            Error::NotAChart { .. } => {
                (Chart, "Choose the folder that holds Chart.yaml, or a .tgz that Helm packaged.")
            }
            Error::PasswordInUrl => {
                (Chart, "Add the repository with `helm repo add --password-stdin`, and use its name.")
            }
            Error::NoSuchRelease { .. } => (NotFound, "Check its name and namespace."),
            Error::BadRecord { .. } => (Install, "An earlier revision may still be readable."),
            Error::StillMasked(_) => (Values, "Type the secret in place of the dots."),
        };
        Self::new(code, error).hint(hint)
    }
}
