//! What may be kept on disk about a cluster while its state is out of reach: how it is listed, and no credentials.

use serde::{Deserialize, Serialize};

use crate::{AuthKind, Cluster, Provider};

#[derive(Serialize, Deserialize)]
pub struct Remembered {
    name: String,
    provider: Provider,
    location: Option<String>,
    version: Option<String>,
    server: Option<String>,
    auth: AuthKind,
    address: String,
    id: Option<String>,
}

impl From<&Cluster> for Remembered {
    fn from(cluster: &Cluster) -> Self {
        Self {
            name: cluster.name.clone(),
            provider: cluster.provider,
            location: cluster.location.clone(),
            version: cluster.version.clone(),
            server: cluster.server().map(Into::into),
            auth: cluster.auth(),
            address: cluster.address.clone(),
            id: cluster.cloud_id.clone(),
        }
    }
}

impl From<Remembered> for Cluster {
    fn from(Remembered { name, provider, location, version, server, auth, address, id }: Remembered) -> Self {
        let cluster = Self {
            name,
            provider,
            location,
            version,
            address,
            cloud_id: id,
            remembered_auth: Some(auth),
            ..Self::default()
        };
        cluster.reached_at(server.as_deref(), None)
    }
}
