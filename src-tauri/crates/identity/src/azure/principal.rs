//! A service principal, as Terraform (`ARM_*`) or Azure's own tools (`AZURE_*`) are given one.

use std::sync::Arc;

use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::TokenCredential;
use azure_core::error::ErrorKind;
use azure_core::http::{ClientMethodOptions, ClientOptions, ExponentialRetryOptions, RetryOptions};
use azure_identity::{
    ClientAssertion, ClientAssertionCredential, ClientAssertionCredentialOptions, ClientSecretCredential,
    ClientSecretCredentialOptions,
};
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;

use crate::error::clause;
use crate::{Error, Kind, Result, Token, http, read_required, variable};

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

    pub(super) async fn token(&self, resource: &str) -> Result<Token> {
        let credential = self.credential().map_err(|error| Error::new(Kind::Settings, clause(&error.to_string())))?;
        let scope = super::scope(resource);
        let issued = tokio::time::timeout(http::TIMEOUT, credential.get_token(&[&scope], None)).await;
        let issued =
            issued.map_err(|late| Error::unreachable("Entra", &late))?.map_err(|error| self.failure(&error))?;
        let expiry = Timestamp::from_second(issued.expires_on.unix_timestamp()).unwrap_or_default();
        Ok(Token::expiring(issued.token.secret(), expiry))
    }

    fn credential(&self) -> azure_core::Result<Arc<dyn TokenCredential>> {
        let mut cloud = CustomConfiguration::default();
        cloud.authority_host.clone_from(&self.authority);
        let client_options = ClientOptions {
            cloud: Some(Arc::new(cloud.into())),
            retry: RetryOptions::exponential(ExponentialRetryOptions { max_retries: 3, ..Default::default() }),
            ..Default::default()
        };
        let (tenant, client) = (self.tenant.clone(), self.client.clone());
        Ok(match &self.proof {
            Proof::Secret(secret) => {
                let options = ClientSecretCredentialOptions { client_options };
                ClientSecretCredential::new(&tenant, client, secret.clone().into(), Some(options))?
            }
            Proof::Assertion(token) => {
                let options = ClientAssertionCredentialOptions { client_options };
                ClientAssertionCredential::new(tenant, client, Assertion(token.as_str().into()), Some(options))?
            }
        })
    }

    fn failure(&self, error: &azure_core::Error) -> Error {
        let chain = std::iter::successors(Some(error as &(dyn std::error::Error + 'static)), |&error| error.source());
        let answered = |error: &&azure_core::Error| matches!(error.kind(), ErrorKind::HttpResponse { .. });
        let Some(answer) = chain.filter_map(|error| error.downcast_ref()).filter(answered).last() else {
            return Error::unreachable("Entra", error);
        };
        let reason = format!("Entra refused the service principal {}: {}", self.client, clause(&answer.to_string()));
        Error::new(Kind::Refused, reason)
    }
}

#[derive(Debug)]
struct Assertion(SecretString);

#[async_trait::async_trait]
impl ClientAssertion for Assertion {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        Ok(self.0.expose_secret().into())
    }
}
