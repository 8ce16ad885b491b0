//! The next step for each error in talking to a cluster.

use super::Problem;
use super::ProblemCode::{Forbidden, Kubeconfig, NotFound, SignedOut, Unauthorized, Unreachable};

impl From<fitout_cluster::Error> for Problem {
    fn from(error: fitout_cluster::Error) -> Self {
        use fitout_cluster::Cause;
        let (code, hint) = match &error.cause {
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
            Cause::Proxy(_) => {
                (Unreachable, "Check that the proxy or tunnel is running, and that it may reach the cluster.")
            }
            Cause::SignIn(cause) => (
                match cause.kind {
                    _ if cause.is_cured_by_login() => SignedOut,
                    fitout_identity::Kind::Unreachable => Unreachable,
                    _ => Unauthorized,
                },
                cause.hint.as_deref().unwrap_or("The connection check, or `fitout doctor`, says more."),
            ),
            Cause::Server(_) => (Unreachable, "Try again in a moment."),
            Cause::Unauthorized => (Unauthorized, "The connection check, or `fitout doctor`, says why."),
            Cause::PluginMissing(_) => (Unauthorized, "Install it, or put it on PATH."),
            Cause::PluginFailed(_) => (Unauthorized, "Sign in with your cloud's CLI, then try again."),
            Cause::Forbidden(_) => {
                (Forbidden, "Ask for that permission, or set the context's namespace to one that you may use.")
            }
            Cause::NotFound(_) => (NotFound, "Check the context's server address."),
            Cause::UnreadableFile(_) => (Kubeconfig, "Put the file back, or correct its path in the kubeconfig."),
            Cause::Settings => {
                (Kubeconfig, "Check the context's certificates and keys, or connect to the cluster again.")
            }
        };
        Self { detail: error.detail.clone(), ..Self::new(code, &error).hint(hint) }
    }
}
