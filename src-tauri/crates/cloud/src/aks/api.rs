//! Azure Resource Manager: the managed cluster, and its user's kubeconfig.

use std::path::Path;

use fitout_identity::azure::Identity;
use fitout_identity::{Error, Kind, Result, http, variable};
use fitout_terraform::SignIn;
use serde_json::{Value, json};

use super::advice::from_properties;
use crate::live::endpoint;
use crate::{Live, text};

const VERSION: &str = "api-version=2025-10-01";

pub async fn ask(id: &str, identity: &Identity) -> Result<Live> {
    let resource = format!("https://{}", identity.cloud()?.management);
    let token = identity.caller()?.token(&resource).await?;
    let root = variable(&["ARM_RESOURCE_MANAGER_ENDPOINT"]).unwrap_or(resource);
    let url = format!("{}/{}", root.trim_end_matches('/'), id.trim_start_matches('/'));
    let described = http::get(&format!("{url}?{VERSION}"), &token).await?;
    let properties = &described["properties"];

    let state = text(properties, &["/provisioningState"]).filter(|state| ["Creating", "Deleting"].contains(state));
    let trouble = text(properties, &["/powerState/code"]).filter(|code| *code != "Running").or(state);
    let listed =
        http::post(&format!("{url}/listClusterUserCredential?{VERSION}&format=exec"), &token, &json!({})).await;
    let (main, sign_in) = match listed {
        Ok(listed) => from_kubeconfig(&listed)?,
        // That it is stopped is the answer, whatever else is refused.
        Err(_) if trouble.is_some() => (endpoint(text(properties, &["/privateFQDN", "/fqdn"]), None), None),
        Err(error) => return Err(error),
    };
    let exposure = from_properties(properties, &main);
    Ok(Live { trouble: trouble.map(str::to_lowercase), endpoint: main, exposure, sign_in, admissions: None })
}

/// It is read as state is, so a command in it is recognised, or else needs approval.
fn from_kubeconfig(listed: &Value) -> Result<(fitout_kubeconfig::Block, Option<SignIn>)> {
    let state =
        fitout_terraform::parse(text(listed, &["/kubeconfigs/0/value"]).unwrap_or_default(), Path::new("kubeconfig"));
    let cluster = state.ok().and_then(|state| state.clusters.into_iter().next());
    let cluster = cluster.ok_or_else(|| Error::new(Kind::Refused, "Azure answered without a kubeconfig"))?;
    Ok((cluster.endpoint, cluster.sign_in))
}
