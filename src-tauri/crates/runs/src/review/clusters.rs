//! The clusters that a plan replaces or destroys.

use std::path::Path;

use fitout_terraform::Cluster;
use serde_json::{Value, json};

use super::{Action, LostCluster, action_of, items, reason_of};

/// Those that exist now. A plan's prior state already has the new value of each output that is known, so the old ones
/// are put back first.
pub fn before(plan: &mut Value, folder: &Path) -> Option<Vec<Cluster>> {
    let changes = plan["output_changes"].as_object().cloned().unwrap_or_default();
    if let Some(values @ Value::Object(_)) = plan.pointer_mut("/prior_state/values") {
        changes.iter().for_each(|(name, change)| values["outputs"][name] = json!({"value": change["before"]}));
    }
    Some(fitout_terraform::parse(&plan.to_string(), &folder.join("plan")).ok()?.clusters)
}

pub fn lost(cluster: &Cluster, plan: &Value, is_the_only_one: bool) -> Option<LostCluster> {
    let resources = items(&plan["resource_changes"]);
    let resource = resources.iter().filter(|resource| goes(resource)).find(|resource| {
        resource["address"] == *cluster.address || is_behind_output(cluster, &resource["change"], plan) == Some(true)
    })?;
    Some(LostCluster {
        name: cluster.name.clone(),
        address: cluster.address.clone(),
        action: action_of(resource)?,
        reason: reason_of(resource),
        server: cluster.server().map(Into::into),
        // With several clusters, state does not say which release is in which.
        releases: if is_the_only_one { managed_releases(resources) } else { Vec::new() },
        asked: false,
    })
}

fn goes(resource: &Value) -> bool {
    let kind = resource["type"].as_str().unwrap_or_default();
    // A file that holds a kubeconfig, or a call that fetches one, is not the cluster.
    let is_copy =
        kind.starts_with("local_") || ["_action", "_kubeconfig", "_sync"].iter().any(|end| kind.ends_with(end));
    !is_copy && resource["deposed"].is_null() && action_of(resource).is_some_and(|action| action <= Action::Replace)
}

/// A cluster of a kind that Fitout does not know is told by its server, which the output and the resource both lose.
fn is_behind_output(cluster: &Cluster, change: &Value, plan: &Value) -> Option<bool> {
    let output = cluster.address.strip_prefix("output.")?.split(['.', '[']).next()?;
    let host = cluster.server()?.trim_start_matches("https://").trim_end_matches('/').trim_end_matches(":443");
    let names_host = |value: &Value| value.to_string().contains(host);
    let is_lost_by = |(key, before): (&String, &Value)| names_host(before) && !names_host(&change["after"][key]);
    Some(
        !names_host(&plan["output_changes"].get(output)?["after"])
            && change["before"].as_object()?.iter().any(is_lost_by),
    )
}

fn managed_releases(resources: &[Value]) -> Vec<String> {
    let releases = resources.iter().filter(|resource| resource["type"] == "helm_release");
    let name = |before: &Value| Some(format!("{}/{}", before["namespace"].as_str()?, before["name"].as_str()?));
    releases.filter_map(|release| name(&release["change"]["before"])).collect()
}
