//! What each cloud's resources, hosts and sign-in plugins look like. One file a cloud, each with one [`Cloud`].

mod aks;
mod eks;
mod gke;
mod other;
mod plugin;

use std::borrow::Cow;
use std::path::Path;

use fitout_kubeconfig::Block;
use serde_json::Value;

pub use self::gke::is_google_token;
pub use self::plugin::Plugin;
use crate::cluster::Rank;
use crate::{Cluster, Provider, SignIn};

type ReadResource = fn(&Value, &Path) -> Option<Cluster>;

struct Cloud {
    provider: Provider,
    resources: &'static [(&'static str, ReadResource)],
    /// An attribute that only the first of `resources` has, by which it is known in an output.
    telltale: &'static str,
    /// The location in one of this cloud's API server hosts, or nothing for any other host.
    location_in_host: fn(&str) -> Option<&str>,
    /// The cluster's name and its id as Fitout compares them, from one of this cloud's cluster ids.
    read_id: fn(&str) -> Option<(&str, String)>,
    /// Recognises the cloud's own plugins, and its short-lived tokens.
    sign_in: fn(&Block, &Cluster) -> Option<SignIn>,
}

/// Anything else is dropped, since approval could not say what it does.
const USER_KEYS: [&str; 12] = [
    "client-certificate",
    "client-certificate-data",
    "client-key",
    "client-key-data",
    "token",
    "tokenFile",
    "username",
    "password",
    "as",
    "as-groups",
    "exec",
    "auth-provider",
];

const CLOUDS: [Cloud; 3] = [aks::CLOUD, gke::CLOUD, eks::CLOUD];

fn reader(kind: &str) -> Option<ReadResource> {
    CLOUDS.iter().flat_map(|cloud| cloud.resources).find(|resource| resource.0 == kind).map(|resource| resource.1)
}

pub fn reads(kind: &str) -> bool {
    reader(kind).is_some() || other::holds_kubeconfig(kind)
}

pub fn from_resource(kind: &str, attributes: &Value, state: &Path) -> Option<Cluster> {
    reader(kind).map_or_else(|| other::cluster(kind, attributes, state), |read| read(attributes, state))
}

/// A whole cluster resource that was put in an output.
pub fn from_object(object: &Value, state: &Path) -> Option<Cluster> {
    let cloud = CLOUDS.iter().find(|cloud| object.get(cloud.telltale).is_some())?;
    cloud.resources[0].1(object, state)
        .filter(|cluster| cluster.server().is_some())
        .map(|cluster| Cluster { rank: Rank::Copy, ..cluster })
}

/// Fills in what the server's host name gives away.
pub fn identify(mut cluster: Cluster) -> Cluster {
    let host = cluster.host().unwrap_or_default();
    let name = host.split([':', '/']).next().unwrap_or_default();
    if let Some((cloud, location)) = CLOUDS.iter().find_map(|cloud| Some((cloud, (cloud.location_in_host)(name)?))) {
        cluster.provider = cloud.provider;
        cluster.location.get_or_insert(location.into());
    }
    if gke::has_public_certificate(name) {
        cluster.unused_ca = cluster.ca().map(String::from).or(cluster.unused_ca);
        cluster.endpoint.0.shift_remove("certificate-authority-data");
        cluster.publicly_trusted = true;
    }
    cluster
}

/// Takes the name and the id from a cloud's id for a cluster. Any other text changes nothing.
pub fn with_id(cluster: Cluster, text: &str) -> Cluster {
    let mut clouds = CLOUDS.iter().filter(|cloud| [Provider::Other, cloud.provider].contains(&cluster.provider));
    match clouds.find_map(|cloud| Some((cloud.provider, (cloud.read_id)(text)?))) {
        Some((provider, (name, id))) => Cluster { provider, name: name.into(), cloud_id: Some(id), ..cluster },
        None => cluster,
    }
}

/// Sets how the cluster signs in from a kubeconfig user, which may be empty.
pub fn with_user(mut cluster: Cluster, mut user: Block) -> Cluster {
    user.0.retain(|key, value| USER_KEYS.contains(&key.as_str()) && !value.is_null() && *value != "");
    let known = CLOUDS.iter().find_map(|cloud| (cloud.sign_in)(&user, &cluster));
    if let Some(SignIn::Aws(aws)) = known.as_ref().filter(|_| cluster.provider == Provider::Eks) {
        cluster.name.clone_from(&aws.cluster);
    }
    if known == Some(SignIn::Google) {
        cluster = gke::named_as_in_gcloud(cluster);
    }
    cluster.sign_in = known.or((!user.0.is_empty()).then_some(SignIn::Stored(user)));
    cluster
}

/// The value of a dynamically typed attribute, which state wraps with its type and older providers encode as JSON.
pub fn dynamic(attribute: &Value) -> Cow<'_, Value> {
    match attribute {
        Value::String(json) => Cow::Owned(serde_json::from_str(json).unwrap_or_default()),
        Value::Object(wrapper) if wrapper.len() == 2 && wrapper.contains_key("type") => {
            Cow::Borrowed(wrapper.get("value").unwrap_or(attribute))
        }
        _ => Cow::Borrowed(attribute),
    }
}

/// The first of these JSON pointers that leads to text.
pub fn text<'a>(attributes: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    pointers.iter().find_map(|pointer| attributes.pointer(pointer)?.as_str().filter(|text| !text.is_empty()))
}

fn owned(attributes: &Value, pointers: &[&str]) -> Option<String> {
    text(attributes, pointers).map(Into::into)
}

/// Flattened state spells booleans as text.
pub fn flag(attributes: &Value, pointer: &str) -> Option<bool> {
    let value = attributes.pointer(pointer)?;
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

fn environment(tags: &Value) -> Option<String> {
    let is_environment = |key: &str| ["env", "environment", "stage"].iter().any(|name| key.eq_ignore_ascii_case(name));
    tags.as_object()?.iter().find(|(key, _)| is_environment(key))?.1.as_str().map(Into::into)
}
