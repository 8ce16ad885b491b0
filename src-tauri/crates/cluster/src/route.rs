//! The way to an API server: straight there, or through the proxy that kubectl would use.

use std::sync::Arc;
use std::time::Duration;

use fitout_identity::variable;
use http::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower::{BoxError, ServiceExt};

use crate::Cause;
use crate::error::Fault;

/// Notices a log whose connection was lost, as when a VPN drops.
const KEEPALIVE: Duration = Duration::from_secs(15);
const KEEPALIVE_PROBES: u32 = 3;
/// kubectl never takes these through a proxy from the environment.
const LOCAL: &str = "localhost,127.0.0.0/8,::1";

pub type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;

#[derive(Clone)]
pub struct Route {
    proxy: Option<Intercept>,
    pub tls: Arc<ClientConfig>,
}

/// Whether kubectl and Fitout can both use this as a cluster's `proxy-url`.
pub fn is_proxy(url: &str) -> bool {
    let has_scheme = ["http://", "https://", "socks5://"].iter().any(|scheme| url.starts_with(scheme));
    has_scheme && url.parse::<Uri>().is_ok_and(|url| url.host().is_some_and(|host| !host.is_empty()))
}

impl Route {
    /// The cluster's own proxy is used whatever `NO_PROXY` says.
    pub fn new(server: &Uri, own_proxy: Option<&str>, tls: ClientConfig) -> Result<Self, Fault> {
        let matcher = match own_proxy {
            Some(url) => Matcher::builder().all(url),
            None => Matcher::builder()
                .https(variable(&["HTTPS_PROXY", "https_proxy"]).unwrap_or_default())
                .no(format!("{LOCAL},{}", variable(&["NO_PROXY", "no_proxy"]).unwrap_or_default())),
        };
        let proxy = matcher
            .build_strict()
            .map_err(|_| Fault::settings("Its proxy is not an http, https or socks5 address."))?;
        let proxy = proxy.intercept(server);
        Ok(Self { proxy, tls: Arc::new(tls) })
    }

    /// Without its password.
    pub fn proxy(&self) -> Option<&Uri> {
        self.proxy.as_ref().map(Intercept::uri)
    }

    pub async fn dial(self, server: Uri) -> Result<Stream, BoxError> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_keepalive(Some(KEEPALIVE));
        tcp.set_keepalive_interval(Some(KEEPALIVE));
        tcp.set_keepalive_retries(Some(KEEPALIVE_PROBES));
        let Some(proxy) = self.proxy else { return Ok(tcp.oneshot(server).await?.into()) };
        let address = proxy.uri().clone();
        let stream: Result<Stream, BoxError> = if address.scheme_str().is_some_and(|scheme| scheme.starts_with("socks"))
        {
            let socks = SocksV5::new(address, tcp);
            let socks =
                proxy.raw_auth().into_iter().fold(socks, |socks, (user, key)| socks.with_auth(user.into(), key.into()));
            socks.oneshot(server).await.map(Into::into).map_err(Into::into)
        } else {
            let tunnel = Tunnel::new(address, HttpsConnector::from((tcp, self.tls)));
            let tunnel = proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth);
            tunnel.oneshot(server).await.map_err(Into::into)
        };
        stream.map_err(|error| Fault::because(Cause::Proxy(shown(proxy.uri())), &*error).into())
    }
}

pub fn shown(proxy: &Uri) -> String {
    proxy.to_string().trim_end_matches('/').into()
}
