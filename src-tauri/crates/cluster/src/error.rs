//! Why a request failed, in the user's terms.

use std::error::Error as _;
use std::io;

use kube::client::AuthError;

#[derive(Clone, Debug, thiserror::Error)]
#[error("Cannot use “{context}” at {server}: {cause}.")]
pub struct Error {
    pub context: String,
    pub server: String,
    pub cause: Cause,
    /// The words of the library or plugin that failed.
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("its host name does not resolve")]
    UnknownHost,
    #[error("the connection was refused")]
    Refused,
    #[error("there is no route to it")]
    NoRoute,
    #[error("it did not answer in time")]
    Timeout,
    #[error("its certificate does not match the context's CA or host name, or has expired")]
    Untrusted,
    #[error("the connection failed")]
    Network,
    #[error("it rejected the credentials")]
    Unauthorized,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("it answered with an error ({0})")]
    Server(String),
    #[error("its sign-in command, {0}, is not installed")]
    PluginMissing(String),
    #[error("its sign-in command, {0}, gave no credentials")]
    PluginFailed(String),
    #[error("it needs the file {0}, which cannot be read")]
    UnreadableFile(String),
    #[error("its client certificate is of X.509 version 1, which Fitout cannot send")]
    OldCertificate,
    #[error("the context's settings or credentials are not usable")]
    Settings,
}

/// Never shows a plugin's standard output, where its token would be.
pub(crate) fn classify(error: &kube::Error, plugin: &str) -> (Cause, Option<String>) {
    let chain: Vec<&(dyn std::error::Error + 'static)> =
        std::iter::successors(error.source(), |&cause| cause.source()).collect();
    if let Some(auth) = chain.iter().find_map(|cause| cause.downcast_ref::<AuthError>()) {
        return match auth {
            AuthError::AuthExecStart(error) if error.kind() == io::ErrorKind::NotFound => {
                (Cause::PluginMissing(plugin.into()), None)
            }
            AuthError::AuthExecRun { out, .. } => {
                (Cause::PluginFailed(plugin.into()), Some(String::from_utf8_lossy(&out.stderr).trim().into()))
            }
            AuthError::AuthExecParse(_) | AuthError::AuthExec(_) | AuthError::ExecPluginFailed => {
                (Cause::PluginFailed(plugin.into()), None)
            }
            other => (Cause::Settings, Some(other.to_string())),
        };
    }
    let cause = match error {
        kube::Error::Api(status) => {
            let message = status.message.trim_end_matches(['.', '\n']).to_owned();
            let cause = match status.code {
                401 => Cause::Unauthorized,
                403 => Cause::Forbidden(message),
                404 => Cause::NotFound(message),
                code if message.is_empty() => Cause::Server(format!("HTTP {code}")),
                _ => Cause::Server(message),
            };
            return (cause, None);
        }
        kube::Error::Service(_) | kube::Error::HyperError(_) | kube::Error::ReadEvents(_) => network_cause(&chain),
        kube::Error::SerdeError(_) => return (Cause::Server("not what a Kubernetes API server sends".into()), None),
        _ if chain.iter().any(|cause| cause.to_string().contains("UnsupportedCertVersion")) => {
            return (Cause::OldCertificate, None);
        }
        _ => Cause::Settings,
    };
    (cause, Some(chain.last().map_or_else(|| error.to_string(), ToString::to_string)))
}

fn network_cause(chain: &[&(dyn std::error::Error + 'static)]) -> Cause {
    let says = |words: &str| chain.iter().any(|cause| cause.to_string().contains(words));
    match chain.iter().rev().find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind) {
        _ if says("dns error") => Cause::UnknownHost,
        _ if says("invalid peer certificate") => Cause::Untrusted,
        Some(io::ErrorKind::ConnectionRefused) => Cause::Refused,
        Some(io::ErrorKind::NetworkUnreachable | io::ErrorKind::HostUnreachable) => Cause::NoRoute,
        Some(io::ErrorKind::TimedOut) => Cause::Timeout,
        _ => Cause::Network,
    }
}
