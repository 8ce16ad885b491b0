//! Clusters in outputs, which may have any name and any shape.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Map, Value};

use crate::cluster::Rank;
use crate::state::at;
use crate::{Cluster, Provider, embedded, providers};

pub fn clusters(address: &str, value: &Value, state: &Path) -> Vec<Cluster> {
    let found = match value {
        Value::String(text) => at(address, embedded::clusters(text, state)).collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| clusters(&format!("{address}[{index}]"), item, state))
            .collect(),
        Value::Object(map) if map.get("contexts").is_some_and(Value::is_array) => {
            at(address, embedded::clusters(&value.to_string(), state)).collect()
        }
        Value::Object(map) => match providers::from_object(value, state) {
            Some(cluster) => return at(address, [cluster]).collect(),
            None => map
                .iter()
                .flat_map(|(key, item)| clusters(&child(address, key), item, state))
                .chain(loose(address, map))
                .collect(),
        },
        _ => Vec::new(),
    };
    let is_admin =
        |cluster: &Cluster| cluster.address.split(|c: char| !c.is_alphanumeric()).any(|word| word == "admin");
    found.into_iter().map(|cluster| if is_admin(&cluster) { cluster.as_admin() } else { cluster }).collect()
}

fn child(address: &str, key: &str) -> String {
    let is_identifier = key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    if is_identifier { format!("{address}.{key}") } else { format!("{address}[{}]", Value::from(key)) }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Server,
    Ca,
    Certificate,
    Key,
    Token,
    Name,
    Location,
    Arn,
}

/// How the name of an output ends, longest first.
const ENDINGS: [(&str, Role); 22] = [
    ("certificate_authority_data", Role::Ca),
    ("certificate_authority", Role::Ca),
    ("ca_certificate", Role::Ca),
    ("ca_cert", Role::Ca),
    ("ca_data", Role::Ca),
    ("ca", Role::Ca),
    ("client_certificate", Role::Certificate),
    ("client_key", Role::Key),
    ("token", Role::Token),
    ("endpoint_dns", Role::Server),
    ("dns_endpoint", Role::Server),
    ("endpoint_url", Role::Server),
    ("server_url", Role::Server),
    ("endpoint", Role::Server),
    ("host", Role::Server),
    ("server", Role::Server),
    ("fqdn", Role::Server),
    ("name", Role::Name),
    ("location", Role::Location),
    ("region", Role::Location),
    ("zone", Role::Location),
    ("arn", Role::Arn),
];
const FILLER_WORDS: [&str; 5] = ["cluster", "kubernetes", "k8s", "kube", "api"];
const CLOUD_WORDS: [&str; 8] = ["", "eks", "aws", "gke", "gcp", "google", "aks", "azure"];

/// `blue_cluster_endpoint` is the server of `blue`.
fn role_of(key: &str) -> Option<(String, Role)> {
    let key = format!("_{}", key.to_lowercase().replace('-', "_"));
    let (rest, role) =
        ENDINGS.iter().find_map(|(ending, role)| Some((key.strip_suffix(ending)?.strip_suffix('_')?, *role)))?;
    let words: Vec<_> = rest.split('_').filter(|word| !word.is_empty() && !FILLER_WORDS.contains(word)).collect();
    Some((words.join("_"), role))
}

/// Puts together an endpoint, a CA and a name that are separate outputs.
fn loose(address: &str, outputs: &Map<String, Value>) -> Vec<Cluster> {
    let mut parts: HashMap<(String, Role), (&str, &str)> = HashMap::new();
    let names_a_cluster =
        |key: &str| key.to_lowercase().split(['_', '-']).any(|word| FILLER_WORDS[..4].contains(&word));
    for (key, text) in
        outputs.iter().filter_map(|(key, value)| Some((key, value.as_str().filter(|text| !text.is_empty())?)))
    {
        // Of `name` and `cluster_name`, the second is the cluster's.
        if let Some(role) = role_of(key).filter(|role| !parts.contains_key(role) || names_a_cluster(key)) {
            parts.insert(role, (key, text));
        }
    }
    let mut servers: Vec<_> = parts
        .iter()
        .filter(|((_, role), _)| *role == Role::Server)
        .map(|((owner, _), &(key, server))| {
            (key, owner, providers::identify(Cluster::default().reached_at(Some(server), None)))
        })
        .filter(|(key, owner, cluster)| {
            // Databases and caches have endpoints and CAs too.
            let has = |role| parts.contains_key(&((*owner).clone(), role));
            let is_named_so = names_a_cluster(key) || CLOUD_WORDS[1..].contains(&owner.as_str());
            let is_kubernetes =
                is_named_so || parts.get(&((*owner).clone(), Role::Ca)).is_some_and(|ca| names_a_cluster(ca.0));
            cluster.provider != Provider::Other || cluster.host().is_some() && has(Role::Ca) && is_kubernetes
        })
        .collect();
    servers.sort_by_key(|server| server.0);

    let is_alone = servers.len() == 1;
    let assemble = |(key, owner, mut cluster): (&str, &String, Cluster)| {
        let owners = || std::iter::once(owner.as_str()).chain(CLOUD_WORDS.into_iter().filter(|_| is_alone));
        let part = |role| owners().find_map(|owner| parts.get(&(owner.to_owned(), role))).map(|part| part.1);
        let name_in_arn = part(Role::Arn).and_then(|arn| Some(arn.split_once(":cluster/")?.1));
        cluster.name = name_in_arn.or(part(Role::Name)).unwrap_or_default().into();
        cluster.location = cluster.location.or(part(Role::Location).map(Into::into));
        let says_google = ["gke", "gcp"].iter().any(|word| owner.contains(word))
            || outputs.contains_key("project_id") && !key.contains("host");
        if cluster.provider == Provider::Other && says_google {
            cluster.provider = Provider::Gke;
        }
        let cluster = providers::identify(cluster.reached_at(None, part(Role::Ca)));
        let user = embedded::user_from_parts(part(Role::Certificate), part(Role::Key), part(Role::Token));
        let mut cluster = providers::with_user(cluster, user);
        if cluster.name.is_empty() {
            cluster.name = if owner.is_empty() { cluster.host().unwrap_or_default() } else { owner.clone() };
        }
        Cluster { address: child(address, key), rank: Rank::LooseOutputs, ..cluster }
    };
    servers.into_iter().map(assemble).collect()
}
