//! A client for one context.

use std::sync::Arc;
use std::time::Duration;

use fitout_kubeconfig::Connection;
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ListParams;
use kube::{Api, Client};
use tokio::time::timeout;

use crate::certificate::ClientCertificate;
use crate::client::{Settings, is_encrypted};
use crate::credentials::Renewing;
use crate::error::{Fault, classify};
use crate::{Cause, Error, Subject};

pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// Long enough to sign in through a browser.
const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(180);

/// Whether a sign-in plugin may talk to the user.
#[derive(Clone, Copy, PartialEq)]
pub enum Prompts {
    OnTerminal,
    Never,
}

#[derive(Clone)]
pub struct Session {
    client: Client,
    context: String,
    connection: Connection,
    certificate: Option<Subject>,
}

impl Session {
    /// Gets the context's credentials, and does not contact its cluster.
    pub async fn open(context: &str, connection: Connection, prompts: Prompts) -> Result<Self, Error> {
        let (client, certificate) =
            connect(&connection, prompts).await.map_err(|fault| fault.at(context, &connection))?;
        Ok(Self { client, context: context.into(), connection, certificate })
    }

    /// The client certificate that it signs in with.
    pub fn certificate(&self) -> Option<&Subject> {
        self.certificate.as_ref()
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// False once a client certificate from a plugin has run out.
    pub fn is_valid(&self) -> bool {
        self.client.valid_until().is_none_or(|until| k8s_openapi::jiff::Timestamp::now() < until)
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// Awaits a request, with a time limit and an error that names this cluster.
    pub async fn ask<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
        let fault = match timeout(REQUEST_TIMEOUT, request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => classify(&error),
            Err(_) => Cause::Timeout.into(),
        };
        Err(fault.at(&self.context, &self.connection))
    }

    pub async fn version(&self) -> Result<String, Error> {
        Ok(self.ask(self.client.apiserver_version()).await?.git_version.trim_start_matches('v').into())
    }

    pub async fn namespaces(&self) -> Result<Vec<String>, Error> {
        let list = self.ask(Api::<Namespace>::all(self.client()).list_metadata(&ListParams::default())).await?;
        Ok(list.items.into_iter().filter_map(|namespace| namespace.metadata.name).collect())
    }

    /// A user who may not look is taken to have been given a namespace that exists.
    pub async fn lacks_namespace(&self, name: &str) -> Result<bool, Error> {
        match self.ask(Api::<Namespace>::all(self.client()).get_metadata_opt(name)).await {
            Err(Error { cause: Cause::Forbidden(_), .. }) => Ok(false),
            answer => answer.map(|namespace| namespace.is_none()),
        }
    }
}

async fn connect(connection: &Connection, prompts: Prompts) -> Result<(Client, Option<Subject>), Fault> {
    let settings = Settings::new(connection)?;
    let mut certificate = ClientCertificate::of(&connection.user)?;
    let mut tokens = Renewing::of(connection, prompts).filter(|_| is_encrypted(connection)).map(Arc::new);
    let unfinished =
        |program: &str| Fault { cause: Cause::PluginFailed(program.into()), detail: Some("It did not finish.".into()) };
    let mut valid_until = None;
    if let Some(plugin) = tokens.clone() {
        let issued = timeout(SIGN_IN_TIMEOUT, plugin.current()).await.map_err(|_| unfinished(plugin.program()))??;
        valid_until = issued.certificate.is_some().then_some(issued.until);
        tokens.take_if(|_| issued.header.is_none());
        certificate = issued.certificate;
    }
    let route = settings.route(certificate.as_ref())?;
    let client = timeout(SIGN_IN_TIMEOUT, tokio::task::spawn_blocking(move || settings.client(route, tokens))).await;
    let client = client.ok().and_then(Result::ok).ok_or_else(|| unfinished("an auth provider"))??;
    Ok((client.with_valid_until(valid_until), certificate.and_then(|certificate| certificate.subject())))
}
