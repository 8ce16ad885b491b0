//! Ports of a release's Services, forwarded to this machine for as long as their cluster is open.

use fitout_cluster::ForwardError;
use serde::Serialize;
use ts_rs::TS;

use super::{ReleaseId, Task};
use crate::{App, Problem, ProblemCode, Result, lock};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Forward {
    pub service: String,
    pub port: u16,
    /// On 127.0.0.1.
    pub local: u16,
}

pub(super) struct Forwarding {
    pub id: ReleaseId,
    forward: Forward,
    _task: Task,
}

impl App {
    pub async fn start_forward(&self, id: &ReleaseId, service: String, port: u16) -> Result<Forward> {
        let opened = self.opened(id).await?;
        let known = opened.ports.iter().find(|it| it.service == service && it.port == port);
        let namespace = &known.ok_or_else(|| ForwardError::NoSuchPort(service.clone(), port))?.namespace;
        let cluster = opened.cluster.clone();
        let tunnel = cluster.inspector.open_tunnel(namespace, &service, port).await?;
        let forward = Forward { service, port, local: tunnel.address.port() };
        let task = Task::spawn(async move { cluster.inspector.serve_tunnel(&tunnel).await });
        let mut view = lock(&self.in_view);
        // The cluster may have been left meanwhile, and then nothing would show this forward or end it.
        if view.context.as_ref() == Some(&id.context) {
            view.forwards.insert(forward.local, Forwarding { id: id.clone(), forward: forward.clone(), _task: task });
        }
        Ok(forward)
    }

    pub fn forwards(&self, id: &ReleaseId) -> Vec<Forward> {
        lock(&self.in_view).forwards.values().filter(|it| it.id == *id).map(|it| it.forward.clone()).collect()
    }

    pub fn stop_forward(&self, local: u16) {
        lock(&self.in_view).forwards.remove(&local);
    }
}

impl From<ForwardError> for Problem {
    fn from(error: ForwardError) -> Self {
        match error {
            ForwardError::Cluster(cause) => cause.into(),
            ForwardError::NoPod(_) => Self::new(ProblemCode::NotFound, error).hint("Try again once one is."),
            ForwardError::NoSuchPort(..) => Self::new(ProblemCode::NotFound, error),
            ForwardError::Listen(_) => Self::new(ProblemCode::Internal, error),
        }
    }
}
