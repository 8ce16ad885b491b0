//! What a cloud says of a cluster now. It is asked only on request.

use fitout_identity::{Error, Identity, Kind};
use fitout_kubeconfig::Block;
use fitout_terraform::{Cluster, Provider, SignIn};

use crate::{Exposure, aks, eks, gke};

#[derive(Clone, Debug, Default)]
pub struct Live {
    /// Such as "stopped", unless it is running.
    pub trouble: Option<String>,
    /// Its server and CA, as in a kubeconfig.
    pub endpoint: Block,
    pub exposure: Exposure,
    pub(crate) sign_in: Option<SignIn>,
    pub(crate) admissions: Option<eks::Admissions>,
}

pub fn is_askable(cluster: &Cluster) -> bool {
    cluster.provider != Provider::Other && cluster.cloud_id.is_some()
}

pub async fn ask(cluster: &Cluster, identity: &Identity) -> Result<Live, Error> {
    let unknown = || Error::new(Kind::Settings, "nothing says which of its cloud's clusters this is");
    let id = cluster.cloud_id.as_deref().ok_or_else(unknown)?;
    // It becomes part of an address that gets the user's token.
    let is_plain = |part: &str| part != ".." && part.chars().all(|c| c.is_alphanumeric() || "-_.:()".contains(c));
    if !id.split('/').all(is_plain) {
        return Err(unknown());
    }
    let live = match identity {
        Identity::Eks(identity) => Box::pin(eks::ask(id, identity)).await,
        Identity::Aks(identity) => Box::pin(aks::ask(id, identity)).await,
        Identity::Gke(identity) => Box::pin(gke::ask(id, identity)).await,
    };
    live.map_err(|error| identity.with_next_step(error))
}

impl Live {
    /// The cloud's present word for an endpoint: the same way in if it still has that, or else its main one.
    pub fn endpoint_for(&self, known: &Block) -> &Block {
        let others = self.exposure.endpoints.iter().map(|other| &other.cluster);
        [&self.endpoint].into_iter().chain(others).find(|ours| is_same_server(ours, known)).unwrap_or(&self.endpoint)
    }

    /// What is out of date in `known`: "address", "CA certificate" or nothing.
    pub fn outdates(&self, known: &Block) -> Option<&'static str> {
        let now = self.endpoint_for(known);
        let differ = |key| known.text(key).zip(now.text(key)).is_some_and(|(known, now)| known != now);
        match differ("server") && !is_same_server(known, now) {
            true => Some("address"),
            false => differ("certificate-authority-data").then_some("CA certificate"),
        }
    }

    /// The cluster with its gaps filled. What state does say stays.
    pub fn fill(&self, cluster: &Cluster) -> Cluster {
        let mut filled = cluster.clone();
        if cluster.missing().iter().any(|what| ["endpoint", "CA certificate"].contains(what)) {
            filled.endpoint.0.extend(self.endpoint_for(&cluster.endpoint).0.clone());
        }
        filled.sign_in = filled.sign_in.or_else(|| self.sign_in.clone());
        filled
    }
}

pub(crate) fn is_same_server(one: &Block, other: &Block) -> bool {
    let url = |block: &Block| url::Url::parse(block.text("server")?).ok();
    url(one).is_some() && url(one) == url(other)
}

pub(crate) fn endpoint(server: Option<&str>, ca: Option<&str>) -> Block {
    let mut block = Block::default();
    if let Some(server) = server {
        block.set("server", format!("https://{}", server.trim_start_matches("https://")));
    }
    if let Some(ca) = ca {
        block.set("certificate-authority-data", ca);
    }
    block
}
