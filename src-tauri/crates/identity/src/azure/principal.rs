//! A service principal, as Terraform (`ARM_*`) or Azure's own tools (`AZURE_*`) are given one.

use serde::Serialize;

use crate::{Error, Kind, Result, read_required, variable};

type Prove = fn(String) -> Proof;

const PREFIXES: [&str; 2] = ["ARM", "AZURE"];
/// How each variable that proves a principal ends, and the proof that it makes.
const PROOFS: [(&str, Prove); 5] = [
    ("CLIENT_SECRET", Proof::Secret),
    ("CLIENT_SECRET_FILE_PATH", Proof::Secret),
    ("OIDC_TOKEN", Proof::Assertion),
    ("OIDC_TOKEN_FILE_PATH", Proof::Assertion),
    ("FEDERATED_TOKEN_FILE", Proof::Assertion),
];

pub struct Principal {
    pub authority: String,
    pub tenant: String,
    pub client: String,
    pub proof: Proof,
}

#[derive(Serialize)]
pub enum Proof {
    Secret(String),
    /// A token from an issuer that the principal trusts, such as a CI service.
    Assertion(String),
}

fn setting(prefix: &str, name: &str) -> Option<String> {
    variable(&[&format!("{prefix}_{name}")])
}

/// Each client id that comes with a proof, and the prefix of its variables.
fn in_environment() -> impl Iterator<Item = (&'static str, String)> {
    let proven = PREFIXES.into_iter().filter(|prefix| PROOFS.iter().any(|(name, _)| setting(prefix, name).is_some()));
    proven.filter_map(|prefix| Some((prefix, setting(prefix, "CLIENT_ID")?)))
}

impl Principal {
    pub fn ids_in_environment() -> Vec<String> {
        in_environment().map(|(_, id)| id).collect()
    }

    /// A pinned principal never gives way to another that happens to be set.
    pub(super) fn from_environment(authority: String, tenant: Option<String>, pinned: Option<&str>) -> Result<Self> {
        let missing = || {
            let whose = pinned.map_or("a service principal".into(), |id| format!("the service principal {id}"));
            Error::new(Kind::Settings, format!("the environment holds no secret for {whose}"))
                .hint("Set ARM_CLIENT_ID and ARM_CLIENT_SECRET. For a certificate, sign in to az with it and use that.")
        };
        let (prefix, client) =
            in_environment().find(|(_, id)| pinned.is_none_or(|pinned| pinned == id)).ok_or_else(missing)?;
        let given = PROOFS.iter().find_map(|(name, proof)| Some((name, proof, setting(prefix, name)?)));
        let (name, proof, value) = given.ok_or_else(missing)?;
        let value = if name.contains("_FILE") { read_required(value.as_ref())?.trim().into() } else { value };
        let tenant = tenant.or_else(|| setting(prefix, "TENANT_ID"));
        let tenant = tenant.ok_or_else(|| Error::new(Kind::Settings, format!("{prefix}_TENANT_ID is not set")))?;
        Ok(Self { authority, tenant, client, proof: proof(value) })
    }
}
