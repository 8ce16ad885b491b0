//! Reads one file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use fitout_platform::files;
use serde_json::Value;

use crate::cluster::Rank;
use crate::formats::{self, Backend, Resource};
use crate::{Cause, Cluster, Error, embedded, merge, outputs, providers};

pub const LIMIT_MB: u64 = 512;

#[derive(Debug, Default, PartialEq)]
pub struct State {
    pub clusters: Vec<Cluster>,
    /// Set when the file is `.terraform/terraform.tfstate`, which only says where the state is.
    pub backend: Option<Backend>,
    /// Rises with each write, so that a change to any output or attribute is heard.
    pub serial: Option<u64>,
    /// Set for state that no file holds in the clear, since `Facts` cannot read it again.
    pub text: Option<Text>,
}

#[derive(Clone, PartialEq)]
pub struct Text(pub Arc<str>);

/// It holds credentials.
impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} bytes", self.0.len())
    }
}

/// Reads state, what `terraform output -json` or `show -json` printed, or a kubeconfig.
pub fn read(path: &Path) -> Result<State, Error> {
    let state =
        files::read_text(path, LIMIT_MB).map_err(|error| Cause::from(&error)).and_then(|text| parse(&text, path));
    let mut state = state.map_err(|cause| Error { path: path.into(), cause })?;
    if !path.is_file() {
        state.clusters.iter_mut().for_each(|cluster| cluster.is_in_state = false);
    }
    Ok(state)
}

/// Relative paths in the text start from the folder of `path`.
pub fn parse(text: &str, path: &Path) -> Result<State, Cause> {
    if text.trim_start().is_empty() {
        return Err(Cause::Empty);
    }
    let mut seen = Vec::new();
    let contents = formats::read(text, is_wanted, &mut |resource| {
        seen.extend(owned_if(resource.is_managed, in_resource(&resource, path)))
    });
    let contents = match contents {
        Ok(contents) => contents,
        Err(cause @ (Cause::Syntax(_) | Cause::Unrecognised)) => {
            let address = path.file_name().unwrap_or_default().to_string_lossy();
            let clusters = merge::distinct(at(&address, embedded::clusters(text, path)).collect());
            return if clusters.is_empty() { Err(cause) } else { Ok(State { clusters, ..State::default() }) };
        }
        Err(cause) => return Err(cause),
    };
    seen.extend(owned_if(true, outputs::clusters("output", &contents.outputs, path)));
    let mut clusters = merge::distinct(seen);
    for cluster in &mut clusters {
        cluster.is_in_state = !contents.is_printout;
        if contents.is_printout {
            (cluster.rank, cluster.is_owned) = (cluster.rank.max(Rank::Copy), false);
        }
    }
    Ok(State { clusters, backend: contents.backend, serial: contents.serial, text: None })
}

fn owned_if(is_owned: bool, clusters: Vec<Cluster>) -> impl Iterator<Item = Cluster> {
    clusters.into_iter().map(move |cluster| Cluster { is_owned, ..cluster })
}

fn is_wanted(kind: &str) -> bool {
    matches!(kind, "terraform_remote_state" | "local_file" | "local_sensitive_file") || providers::reads(kind)
}

fn in_resource(resource: &Resource, path: &Path) -> Vec<Cluster> {
    let Resource { address, attributes, .. } = resource;
    match resource.kind {
        "terraform_remote_state" => {
            // Terraform 0.11 has them among the attributes themselves.
            let outputs = providers::dynamic(attributes.get("outputs").unwrap_or(attributes));
            outputs::clusters(&format!("{address}.outputs"), &outputs, path)
        }
        "local_file" | "local_sensitive_file" => {
            let contents = ["content", "sensitive_content", "content_base64"].map(|key| &attributes[key]);
            let text = contents.into_iter().filter_map(Value::as_str).find(|text| !text.is_empty());
            at(address, embedded::clusters(text.unwrap_or_default(), path)).collect()
        }
        kind => {
            let rank = if resource.is_managed { Rank::Resource } else { Rank::DataSource };
            let cluster = providers::from_resource(kind, attributes, path);
            at(address, cluster)
                .map(|cluster| Cluster { rank: rank.max(cluster.rank), tainted: resource.is_tainted, ..cluster })
                .collect()
        }
    }
}

pub(crate) fn at(address: &str, clusters: impl IntoIterator<Item = Cluster>) -> impl Iterator<Item = Cluster> {
    clusters.into_iter().map(move |cluster| Cluster { address: address.into(), ..cluster })
}
