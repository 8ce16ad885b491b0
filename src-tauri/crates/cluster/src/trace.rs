//! Follows the way to an API server a step at a time, to tell which step fails. It sends no request and no token.

use std::net::IpAddr;
use std::time::Duration;

use fitout_kubeconfig::Connection;
use hyper_util::rt::TokioIo;
use jiff::Timestamp;
use rustls::CertificateError;
use rustls::pki_types::UnixTime;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsConnector;

use crate::Cause;
use crate::certificate::ClientCertificate;
use crate::client::{Settings, host, is_encrypted};
use crate::error::{Fault, network_fault};
use crate::route::shown;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub struct Trace {
    /// The first host on the way: the proxy's, if there is one.
    pub host: String,
    pub port: u16,
    pub proxy: Option<String>,
    pub addresses: Vec<IpAddr>,
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    UnknownHost,
    Refused,
    /// No route, or silence.
    NoAnswer,
    /// In the proxy's or the library's words.
    Proxy(String),
    Handshake(String),
    OtherAuthority,
    OtherName,
    ExpiredAt(Timestamp),
    NotValidUntil(Timestamp),
}

/// Takes five seconds at most.
pub async fn trace(connection: &Connection) -> Trace {
    let mut trace = Trace::default();
    trace.obstacle = follow(connection, &mut trace).await.err();
    trace
}

async fn follow(connection: &Connection, trace: &mut Trace) -> Result<(), Obstacle> {
    let deadline = Instant::now() + PATIENCE;
    let unusable = |fault: Fault| Obstacle::Handshake(fault.detail.unwrap_or_else(|| fault.cause.to_string()));
    let settings = Settings::new(connection).map_err(unusable)?;
    let route =
        settings.route(ClientCertificate::of(&connection.user).map_err(unusable)?.as_ref()).map_err(unusable)?;
    let server = &settings.config.cluster_url;
    let first = route.proxy().unwrap_or(server);
    trace.host = host(first).into();
    trace.port = first.port_u16().unwrap_or(if first.scheme_str() == Some("https") { 443 } else { 80 });
    trace.proxy = route.proxy().map(shown);

    let found = timeout_at(deadline, tokio::net::lookup_host((trace.host.clone(), trace.port))).await;
    trace.addresses = found.ok().and_then(Result::ok).ok_or(Obstacle::UnknownHost)?.map(|found| found.ip()).collect();

    let stream = timeout_at(deadline, route.clone().dial(server.clone())).await.map_err(|_| Obstacle::NoAnswer)?;
    let stream = stream.map_err(|error| match network_fault(&*error) {
        Fault { cause: Cause::Refused, .. } => Obstacle::Refused,
        Fault { cause: Cause::Proxy(_), detail } => Obstacle::Proxy(detail.unwrap_or_default()),
        _ => Obstacle::NoAnswer,
    })?;
    if !is_encrypted(connection) {
        return Ok(());
    }
    let handshake =
        TlsConnector::from(route.tls).connect(settings.server_name().map_err(unusable)?, TokioIo::new(stream));
    let secured = timeout_at(deadline, handshake).await.map_err(|_| Obstacle::Handshake("it fell silent".into()))?;
    secured.map(drop).map_err(|error| match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(fault)) => judged(fault),
        _ => Obstacle::Handshake(error.to_string()),
    })
}

fn judged(fault: &CertificateError) -> Obstacle {
    let time = |time: &UnixTime| Timestamp::from_second(time.as_secs().cast_signed()).unwrap_or(Timestamp::MAX);
    match fault {
        // Each cluster's CA has the same name, so another cluster's shows as a bad signature.
        CertificateError::UnknownIssuer
        | CertificateError::BadSignature
        | CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => Obstacle::OtherAuthority,
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => Obstacle::OtherName,
        CertificateError::ExpiredContext { not_after, .. } => Obstacle::ExpiredAt(time(not_after)),
        CertificateError::NotValidYetContext { not_before, .. } => Obstacle::NotValidUntil(time(not_before)),
        other => Obstacle::Handshake(other.to_string()),
    }
}
