//! Why a request failed, in the user's terms.

use std::io;

use fitout_identity::Kind;
use fitout_kubeconfig::Connection;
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
    #[error("its proxy, {0}, did not get through to it")]
    Proxy(String),
    #[error("{0}")]
    SignIn(Box<fitout_identity::Error>),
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
    #[error("the context's settings or credentials are not usable")]
    Settings,
}

type Source = dyn std::error::Error + 'static;

/// An [`Error`] that does not name its cluster yet. It can travel through kube's client.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct Fault {
    pub cause: Cause,
    pub detail: Option<String>,
}

impl Fault {
    pub fn settings(detail: impl ToString) -> Self {
        Self { cause: Cause::Settings, detail: Some(detail.to_string()) }
    }

    pub fn because(cause: Cause, error: &Source) -> Self {
        Self { cause, detail: chain(error).last().map(ToString::to_string) }
    }

    pub fn at(self, context: &str, connection: &Connection) -> Error {
        let detail = self.detail.filter(|detail| !detail.is_empty());
        Error { context: context.into(), server: connection.server().into(), cause: self.cause, detail }
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { cause, detail: None }
    }
}

impl From<fitout_identity::Error> for Fault {
    fn from(error: fitout_identity::Error) -> Self {
        match error.kind {
            // Like any plugin, it is not run again unasked.
            Kind::Program => Self { cause: Cause::PluginFailed("from its profile".into()), detail: Some(error.reason) },
            _ => Cause::SignIn(error.into()).into(),
        }
    }
}

fn chain(error: &Source) -> impl Iterator<Item = &Source> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// Never shows an auth provider's standard output, where its token would be.
pub(crate) fn classify(error: &kube::Error) -> Fault {
    if let Some(auth) = chain(error).find_map(|cause| cause.downcast_ref::<AuthError>()) {
        let failed = Cause::PluginFailed("an auth provider".into());
        return match auth {
            AuthError::AuthExecRun { out, .. } => {
                Fault { cause: failed, detail: Some(String::from_utf8_lossy(&out.stderr).trim().into()) }
            }
            AuthError::AuthExecParse(_) | AuthError::AuthExec(_) => failed.into(),
            other => Fault::settings(other),
        };
    }
    match error {
        kube::Error::Api(status) => {
            let message = status.message.trim_end_matches(['.', '\n']).to_owned();
            Fault::from(match status.code {
                403 => Cause::Forbidden(message),
                404 => Cause::NotFound(message),
                0 if message.is_empty() => Cause::Server("not what a Kubernetes API server sends".into()),
                code if message.is_empty() => Cause::Server(format!("HTTP {code}")),
                _ => Cause::Server(message),
            })
        }
        kube::Error::Service(_) | kube::Error::HyperError(_) | kube::Error::ReadEvents(_) => network_fault(error),
        kube::Error::SerdeError(_) => Cause::Server("not what a Kubernetes API server sends".into()).into(),
        _ => Fault::because(Cause::Settings, error),
    }
}

pub(crate) fn network_fault(error: &Source) -> Fault {
    if let Some(fault) = chain(error).find_map(|cause| cause.downcast_ref::<Fault>()) {
        return fault.clone();
    }
    let says = |words: &str| chain(error).any(|cause| cause.to_string().contains(words));
    let cause = match chain(error).filter_map(|cause| cause.downcast_ref::<io::Error>()).last().map(io::Error::kind) {
        _ if says("dns error") => Cause::UnknownHost,
        _ if says("invalid peer certificate") => Cause::Untrusted,
        Some(io::ErrorKind::ConnectionRefused) => Cause::Refused,
        Some(io::ErrorKind::NetworkUnreachable | io::ErrorKind::HostUnreachable) => Cause::NoRoute,
        Some(io::ErrorKind::TimedOut) => Cause::Timeout,
        _ => Cause::Network,
    };
    Fault::because(cause, error)
}
