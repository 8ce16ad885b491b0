//! Kubeconfigs and their parts, held as text in state.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use fitout_kubeconfig::{Block, Kubeconfig};

use crate::{Cluster, providers};

const CLUSTER_KEYS: [&str; 5] =
    ["server", "certificate-authority", "certificate-authority-data", "tls-server-name", "proxy-url"];

/// The clusters in a kubeconfig, plain or base64, its current one first. Any other text has none.
pub fn clusters(text: &str, state: &Path) -> Vec<Cluster> {
    let decoded = decode(text);
    let text = decoded.as_deref().unwrap_or(text);
    let Some(config) = text.contains("contexts").then(|| Kubeconfig::parse(text, state).ok()).flatten() else {
        return Vec::new();
    };
    let mut contexts = config.contexts();
    contexts.sort_by_key(|context| config.current() != Some(context.name));
    let cluster = |context: &fitout_kubeconfig::Context| {
        let connection = context.connection().ok().filter(|connection| !connection.server().is_empty())?;
        let mut endpoint = connection.cluster;
        // Checks are never switched off: a kubeconfig that skips them counts as lacking its CA.
        let skips_checks = endpoint.get("insecure-skip-tls-verify").is_some_and(|skips| *skips == true);
        endpoint.0.retain(|key, value| {
            CLUSTER_KEYS.contains(&key.as_str()) && value.as_str().is_some_and(|text| !text.is_empty())
        });
        let name = Some(context.cluster_name())
            .filter(|name| !matches!(*name, "kubernetes" | "default" | "cluster" | "local"));
        let name = name.unwrap_or(context.name).into();
        let cluster = Cluster {
            name,
            endpoint,
            publicly_trusted: !skips_checks,
            namespace: connection.namespace,
            ..Cluster::default()
        };
        let cluster = providers::with_id(providers::identify(cluster), context.cluster_name());
        let cluster = providers::with_user(cluster, connection.user);
        Some(if context.user_name().starts_with("clusterAdmin_") { cluster.as_admin() } else { cluster })
    };
    contexts.iter().filter_map(cluster).collect()
}

pub fn user_from_parts(certificate: Option<&str>, key: Option<&str>, token: Option<&str>) -> Block {
    let mut user = Block::default();
    if let Some((certificate, key)) = certificate.and_then(pem_as_base64).zip(key.and_then(pem_as_base64)) {
        user.set("client-certificate-data", certificate);
        user.set("client-key-data", key);
    } else if let Some(token) = token {
        user.set("token", token);
    }
    user
}

/// Providers and modules give PEM either plain or encoded.
pub fn pem_as_base64(text: &str) -> Option<String> {
    match text.contains("-----BEGIN ") {
        true => Some(BASE64_STANDARD.encode(text)),
        false => BASE64_STANDARD.decode(text.trim()).is_ok().then(|| text.trim().into()),
    }
}

fn decode(text: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(text.trim()).ok()?).ok()
}

impl Cluster {
    pub(crate) fn as_admin(&self) -> Self {
        Self { sign_in: None, admin: self.admin.clone().or(self.sign_in.clone()), ..self.clone() }
    }
}
