//! Carries connections from this machine's loopback address to a pod behind a Service.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::{ListParams, Portforwarder};
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};

use crate::inspector::{items, text};
use crate::{Depth, Error, Inspector, Live, ObjectRef};

#[derive(Debug, thiserror::Error)]
pub enum ForwardError {
    #[error(transparent)]
    Cluster(#[from] Error),
    #[error("The Service {0} has no port {1} that leads to pods.")]
    NoSuchPort(String, u16),
    #[error("No pod behind the Service {0} is ready.")]
    NoPod(String),
    #[error("Cannot listen on this machine: {0}.")]
    Listen(#[from] std::io::Error),
}

pub struct Tunnel {
    listener: TcpListener,
    service: ObjectRef,
    port: u16,
    pub address: SocketAddr,
}

impl Inspector {
    /// Tries the way to a pod once, so that a refusal shows now rather than as a dropped connection.
    pub async fn open_tunnel(&self, namespace: &str, service: &str, port: u16) -> Result<Tunnel, ForwardError> {
        let service = ObjectRef::core("Service", namespace, service);
        self.reach(&service, port).await?.0.abort();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Tunnel { address: listener.local_addr()?, listener, service, port })
    }

    /// Until it is dropped. Each connection finds a pod anew, so the tunnel outlives a rollout.
    pub async fn serve_tunnel(&self, tunnel: &Tunnel) {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = tunnel.listener.accept() => match accepted {
                    Ok((local, _)) => connections.push(self.carry(tunnel, local)),
                    // Out of file handles, most likely.
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                },
                Some(_) = connections.next() => {}
            }
        }
    }

    async fn carry(&self, tunnel: &Tunnel, mut local: TcpStream) -> Option<()> {
        let (mut forwarder, port) = self.reach(&tunnel.service, tunnel.port).await.ok()?;
        let (mut remote, refusal) = (forwarder.take_stream(port)?, forwarder.take_error(port)?);
        tokio::select! {
            _ = tokio::io::copy_bidirectional(&mut local, &mut remote) => {}
            Some(_) = refusal => {}
        }
        forwarder.abort();
        Some(())
    }

    async fn reach(&self, service: &ObjectRef, port: u16) -> Result<(Portforwarder, u16), ForwardError> {
        let no_such_port = || ForwardError::NoSuchPort(service.name.clone(), port);
        let Live::Found(live) = self.read(service, Depth::Whole).await? else { return Err(no_such_port()) };
        let wanted = forwardable_ports(&live).find(|it| it["port"] == port).ok_or_else(no_such_port)?;
        let labels = live["spec"]["selector"].as_object().into_iter().flatten();
        let labels: Vec<_> = labels.map(|(key, value)| format!("{key}={}", text(value))).collect();
        let query = ListParams::default().labels(&labels.join(",")).fields("status.phase=Running").limit(50);
        let keep =
            |pod: Value| Some((text(&pod["metadata"]["name"]).to_owned(), port_in(&pod, &wanted["targetPort"])?));
        let pods = self.list(("v1", "Pod"), Some(&service.namespace), query, keep).await?;
        let (pod, port) = pods.first().ok_or_else(|| ForwardError::NoPod(service.name.clone()))?;
        let api = Api::<Pod>::namespaced(self.session.client(), &service.namespace);
        Ok((self.session.ask(api.portforward(pod, &[*port])).await?, *port))
    }
}

/// The TCP ports of a Service that selects pods.
pub fn forwardable_ports(service: &Value) -> impl Iterator<Item = &Value> {
    let selects = service["spec"]["selector"].as_object().is_some_and(|labels| !labels.is_empty());
    let is_tcp = |port: &Value| port["protocol"].as_str().is_none_or(|protocol| protocol == "TCP");
    items(&service["spec"]["ports"]).iter().filter(move |port| selects && is_tcp(port))
}

/// The number of a port that may be named, if the pod is ready.
fn port_in(pod: &Value, target: &Value) -> Option<u16> {
    let is_ready = items(&pod["status"]["conditions"]).iter().any(|it| it["type"] == "Ready" && it["status"] == "True");
    let mut ports = items(&pod["spec"]["containers"]).iter().flat_map(|container| items(&container["ports"]));
    let number = target.as_u64().or_else(|| ports.find(|port| port["name"] == *target)?["containerPort"].as_u64());
    number.filter(|_| is_ready && pod["metadata"]["deletionTimestamp"].is_null())?.try_into().ok()
}
