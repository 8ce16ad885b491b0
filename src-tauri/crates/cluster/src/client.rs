//! Builds kube's client on Fitout's own route and credentials. kube's builder would run a plugin three times, blocking,
//! and refuses X.509 v1 client certificates, which kubectl takes (rustls/rustls#2364).

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use fitout_kubeconfig::Connection;
use http::header::AUTHORIZATION;
use http::{Request, StatusCode, Uri};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::rt::TokioTimer;
use kube::client::retry::RetryPolicy;
use kube::client::{Body, ConfigExt};
use kube::config::Kubeconfig;
use kube::{Client, Config};
use rustls::pki_types::ServerName;
use tower::retry::RetryLayer;
use tower::{BoxError, ServiceBuilder, ServiceExt, service_fn};

use crate::Cause;
use crate::certificate::ClientCertificate;
use crate::credentials::Renewing;
use crate::error::{Fault, classify};
use crate::route::Route;
use crate::waking::UntilSleep;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

/// Marks a request that wants the response itself, even to a refusal.
#[derive(Clone)]
pub struct AnyAnswer;

/// A context's settings, read and checked.
pub struct Settings {
    /// Without its proxy, client certificate and plugin, which are handled here.
    pub config: Config,
    proxy: Option<String>,
}

impl Settings {
    pub fn new(connection: &Connection) -> Result<Self, Fault> {
        for file in connection.files_in_use() {
            File::open(file).map_err(|cause| Fault::because(Cause::UnreadableFile(file.into()), &cause))?;
        }
        let mut plain = connection.clone();
        plain.user.0.retain(|key, _| key != "exec" && !key.starts_with("client-"));
        if !is_encrypted(connection) {
            plain.user = Default::default();
        }
        let kubeconfig = serde_json::from_value::<Kubeconfig>(plain.standalone("fitout"));
        let kubeconfig = kubeconfig.map_err(|_| Fault::settings("A field has the wrong type."))?;
        let config = Config::try_from(kubeconfig).map_err(Fault::settings)?;
        Ok(Self { config, proxy: connection.cluster.text("proxy-url").map(Into::into) })
    }

    pub fn route(&self, certificate: Option<&ClientCertificate>) -> Result<Route, Fault> {
        rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
        let mut tls = self.config.rustls_client_config().map_err(|error| classify(&error))?;
        if let Some(certificate) = certificate {
            tls.client_auth_cert_resolver = certificate.resolver(tls.crypto_provider())?;
        }
        Route::new(&self.config.cluster_url, self.proxy.as_deref(), tls)
    }

    /// The name that the server's certificate must hold.
    pub fn server_name(&self) -> Result<ServerName<'static>, Fault> {
        let name = self.config.tls_server_name.as_deref().filter(|name| !name.is_empty());
        ServerName::try_from(name.unwrap_or(host(&self.config.cluster_url)).to_owned()).map_err(Fault::settings)
    }

    /// An auth provider may run a command, so this can block.
    pub fn client(&self, route: Route, tokens: Option<Arc<Renewing>>) -> Result<Client, Fault> {
        let secured = HttpsConnectorBuilder::new().with_tls_config((*route.tls).clone()).https_or_http();
        let secured = secured.with_server_name_resolver(FixedServerNameResolver::new(self.server_name()?));
        let dial = service_fn(move |server| route.clone().dial(server));
        let secured = secured.enable_http1().wrap_connector(dial);
        let connector = service_fn(move |server: Uri| {
            let connecting = tokio::time::timeout(CONNECT_TIMEOUT, secured.clone().oneshot(server));
            Box::pin(async { connecting.await.map_err(|_| io::Error::from(io::ErrorKind::TimedOut))? })
        });
        let http = legacy::Builder::new(UntilSleep).pool_timer(TokioTimer::new()).build(connector);
        let send = service_fn(move |mut request: Request<Body>| {
            let (http, tokens) = (http.clone(), tokens.clone());
            async move {
                if let Some(tokens) = &tokens {
                    request.headers_mut().extend(tokens.current().await?.header.map(|header| (AUTHORIZATION, header)));
                }
                let takes_any = request.extensions().get::<AnyAnswer>().is_some();
                let response = http.request(request).await?;
                if response.status() == StatusCode::UNAUTHORIZED {
                    if let Some(tokens) = &tokens {
                        tokens.refused().await;
                    }
                    // kube goes by the code in the body, which a gateway's answer may lack.
                    if !takes_any {
                        return Err(Fault::from(Cause::Unauthorized).into());
                    }
                }
                Ok::<_, BoxError>(response)
            }
        });
        let service = ServiceBuilder::new()
            .layer(self.config.base_uri_layer())
            .layer(RetryLayer::new(RetryPolicy::server_retry()))
            .option_layer(self.config.auth_layer().map_err(|error| classify(&error))?)
            .layer(self.config.extra_headers_layer().map_err(|error| classify(&error))?)
            .service(send);
        Ok(Client::new(service, self.config.default_namespace.clone()))
    }
}

/// As with kubectl, credentials never travel in the clear.
pub fn is_encrypted(connection: &Connection) -> bool {
    connection.server().get(..8).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https://"))
}

pub fn host(address: &Uri) -> &str {
    address.host().unwrap_or_default().trim_matches(['[', ']'])
}
