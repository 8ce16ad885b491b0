//! The clusters that the user has opened: one client for each context.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use fitout_cluster::Session;
use fitout_helm::Releases;
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Event, Result, lock};

#[derive(Debug, Serialize, TS)]
pub struct ServerInfo {
    pub version: String,
}

/// Locked while its client is being built, so that requests made at once run the sign-in plugin once.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Releases>>>>;

#[derive(Default)]
pub(crate) struct OpenClusters {
    slots: Mutex<HashMap<String, Slot>>,
    namespaces: Mutex<HashMap<String, Vec<String>>>,
}

impl App {
    pub(crate) async fn cluster(&self, context: &str) -> Result<Arc<Releases>> {
        let connection = self.kubeconfig.read()?.context(context)?.connection()?;
        let slot = lock(&self.clusters.slots).entry(context.into()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(open) =
            slot.as_ref().filter(|open| *open.session.connection() == connection && open.session.is_valid())
        {
            return Ok(open.clone());
        }
        Ok(slot.insert(Arc::new(Releases::new(Session::open(context, connection, self.prompts).await?))).clone())
    }

    pub async fn server_info(&self, context: &str) -> Result<ServerInfo> {
        Ok(ServerInfo { version: self.cluster(context).await?.session.version().await? })
    }

    pub async fn namespaces(&self, context: &str) -> Result<Vec<String>> {
        let namespaces = self.cluster(context).await?.session.namespaces().await?;
        if lock(&self.clusters.namespaces).insert(context.into(), namespaces.clone()).as_ref() != Some(&namespaces) {
            self.stale(Event::Contexts);
        }
        Ok(namespaces)
    }

    /// As last listed. The tray shows these, since it asks no cluster by itself.
    pub fn known_namespaces(&self, context: &str) -> Vec<String> {
        lock(&self.clusters.namespaces).get(context).cloned().unwrap_or_default()
    }

    /// Drops the client of a context, or of all, so that the next request signs in anew.
    pub(crate) fn close_cluster(&self, context: Option<&str>) {
        lock(&self.clusters.slots).retain(|open, _| context.is_some_and(|closed| closed != open));
    }

    /// Where a command goes when it names no namespace.
    pub fn default_namespace(&self, context: &str) -> Result<String> {
        Ok(self.kubeconfig.read()?.context(context)?.namespace().unwrap_or("default").into())
    }
}
