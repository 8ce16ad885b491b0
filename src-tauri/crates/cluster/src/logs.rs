//! What containers have written.

use futures::AsyncReadExt;
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::LogParams;

use crate::{Error, Inspector};

/// What a kubelet sends in place of a log that it has already cleared away.
const NO_LOG: &str = "unable to retrieve container logs for ";

impl Inspector {
    /// A log need not be UTF-8.
    pub(crate) async fn read_log(&self, pods: &Api<Pod>, pod: &str, query: &LogParams) -> Result<String, Error> {
        let mut bytes = Vec::new();
        let read = async {
            let stream = pods.log_stream(pod, query).await?;
            Box::pin(stream).read_to_end(&mut bytes).await.map_err(kube::Error::ReadEvents)
        };
        self.session.ask(read).await?;
        Ok(if bytes.starts_with(NO_LOG.as_bytes()) { String::new() } else { String::from_utf8_lossy(&bytes).into() })
    }
}
