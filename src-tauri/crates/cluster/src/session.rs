//! A client for one context.

use std::fs::File;
use std::time::Duration;

use fitout_kubeconfig::Connection;
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ListParams;
use kube::config::{ExecInteractiveMode, Kubeconfig};
use kube::{Api, Client, Config};
use tokio::time::timeout;

use crate::error::classify;
use crate::{Cause, Error};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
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
}

impl Session {
    /// Runs the context's sign-in plugin, if it has one, and contacts nothing else.
    pub async fn open(context: &str, connection: Connection, prompts: Prompts) -> Result<Self, Error> {
        let fail = |(cause, detail)| failure(context, &connection, cause, detail);
        for file in connection.files_in_use() {
            File::open(file).map_err(|cause| fail((Cause::UnreadableFile(file.into()), Some(cause.to_string()))))?;
        }
        let kubeconfig = serde_json::from_value::<Kubeconfig>(connection.standalone(context));
        let kubeconfig = kubeconfig.map_err(|_| fail((Cause::Settings, Some("A field has the wrong type.".into()))))?;
        let mut config =
            Config::try_from(kubeconfig).map_err(|error| fail((Cause::Settings, Some(error.to_string()))))?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        if let Some(exec) = config.auth_info.exec.as_mut().filter(|_| prompts == Prompts::Never) {
            exec.interactive_mode = Some(ExecInteractiveMode::Never);
        }
        if config.cluster_url.scheme_str() == Some("http") {
            // As with kubectl, credentials never travel in the clear.
            config.auth_info = Default::default();
        }
        match timeout(SIGN_IN_TIMEOUT, tokio::task::spawn_blocking(|| Client::try_from(config))).await {
            Ok(Ok(Ok(client))) => Ok(Self { client, context: context.into(), connection }),
            Ok(Ok(Err(error))) => Err(fail(classify(&error, plugin(&connection)))),
            _ => Err(fail((Cause::PluginFailed(plugin(&connection).into()), Some("It did not finish.".into())))),
        }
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
        let (cause, detail) = match timeout(REQUEST_TIMEOUT, request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => classify(&error, plugin(&self.connection)),
            Err(_) => (Cause::Timeout, None),
        };
        Err(failure(&self.context, &self.connection, cause, detail))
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

fn plugin(connection: &Connection) -> &str {
    connection.user.get("exec").and_then(|exec| exec["command"].as_str()).unwrap_or("an auth provider")
}

fn failure(context: &str, connection: &Connection, cause: Cause, detail: Option<String>) -> Error {
    Error {
        context: context.into(),
        server: connection.server().into(),
        cause,
        detail: detail.filter(|detail| !detail.is_empty()),
    }
}
