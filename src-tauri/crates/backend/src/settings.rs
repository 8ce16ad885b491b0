//! A backend's settings, where one that is unset comes from the environment, as it does for Terraform.

use fitout_identity::variable;
use serde_json::Value;
use url::{Host, Url};

use crate::Cause;

#[derive(Clone, Copy)]
pub struct Settings<'a>(pub &'a Value);

impl Settings<'_> {
    /// `key` may be a path, such as `endpoints/s3`.
    pub fn get(self, key: &str, variables: &[&str]) -> Option<String> {
        let value = self.0.pointer(&format!("/{key}")).unwrap_or(&Value::Null);
        let own = value.as_str().map(String::from).or(value.as_bool().map(|flag| flag.to_string()));
        own.filter(|text| !text.is_empty()).or_else(|| variable(variables))
    }

    pub fn require(self, key: &str) -> Result<String, Cause> {
        self.get(key, &[]).ok_or_else(|| Cause::Settings(format!("its backend has no {key}")))
    }

    pub fn is_on(self, key: &str, variables: &[&str]) -> bool {
        self.get(key, variables).is_some_and(|flag| flag == "true" || flag == "1")
    }

    pub fn has_any(self, keys: &[&str]) -> bool {
        keys.iter().filter_map(|key| self.0.pointer(&format!("/{key}"))).any(|value| match value {
            Value::Array(items) => !items.is_empty(),
            value => !value.is_null() && *value != "" && *value != false,
        })
    }

    /// A cloned repository can name any server, and a cloud's instance metadata is never one to ask.
    pub fn check_hosts(self) -> Result<(), Cause> {
        match self.0 {
            Value::Object(map) => map
                .iter()
                .filter(|(key, _)| !key.contains("metadata"))
                .try_for_each(|(_, value)| Settings(value).check_hosts()),
            Value::String(text) if is_metadata_address(text) => {
                Err(Cause::Settings("its backend names an instance-metadata address".into()))
            }
            _ => Ok(()),
        }
    }
}

/// Terraform takes an endpoint with no scheme to be HTTPS.
pub fn endpoint(text: &str) -> String {
    let text = text.trim_end_matches('/');
    if text.contains("://") { text.into() } else { format!("https://{text}") }
}

fn is_metadata_address(text: &str) -> bool {
    match Url::parse(&endpoint(text)).ok().and_then(|url| url.host().map(|host| host.to_owned())) {
        Some(Host::Ipv4(address)) => address.is_link_local(),
        Some(Host::Ipv6(address)) => {
            address.segments()[..2] == [0xfd00, 0xec2] || address.to_ipv4().is_some_and(|inner| inner.is_link_local())
        }
        Some(Host::Domain(name)) => name.trim_end_matches('.') == "metadata.google.internal",
        None => false,
    }
}
