//! Tokens from `azure_identity`, whose requests and programs go through Fitout's own.
//!
//! Left to itself, it loses the reason for a refusal whose text has a line break, waits as long as a server says, and
//! opens a console window for `az`. Only named credentials are used, and none of them asks instance metadata.

use std::ffi::OsStr;
use std::io;
use std::process::Output;
use std::sync::Arc;

use async_trait::async_trait;
use azure_core::Bytes;
use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::TokenCredential;
use azure_core::error::ErrorKind;
use azure_core::http::headers::Headers;
use azure_core::http::{
    AsyncRawResponse, ClientMethodOptions, ClientOptions, HttpClient, Request, RetryOptions, StatusCode, Transport,
};
use azure_identity::{
    AzureCliCredential, AzureCliCredentialOptions, ClientAssertion, ClientAssertionCredential,
    ClientAssertionCredentialOptions, ClientSecretCredential, ClientSecretCredentialOptions, Executor,
};
use fitout_platform::{folders, process};
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};

use super::{Principal, Proof, cli};
use crate::error::{causes, root_cause};
use crate::{Error, Kind, Result, Token, http, program};

/// az takes a tenant or a subscription, and not both.
pub async fn from_az(tenant_id: Option<String>, subscription: Option<String>, resource: &str) -> Result<Token> {
    let tenant_id = tenant_id.filter(|_| subscription.is_none());
    let options = AzureCliCredentialOptions { tenant_id, subscription, executor: Some(Arc::new(Shell)) };
    token(AzureCliCredential::new(Some(options)), resource).await
}

pub async fn from_principal(principal: &Principal, resource: &str) -> Result<Token> {
    let Principal { authority, tenant, client, proof } = principal;
    let mut cloud = CustomConfiguration::default();
    cloud.authority_host.clone_from(authority);
    let client_options = ClientOptions {
        cloud: Some(Arc::new(cloud.into())),
        transport: Some(Transport::new(Arc::new(Entra { client: client.clone() }))),
        retry: RetryOptions::none(),
        ..ClientOptions::default()
    };
    match proof {
        Proof::Secret(secret) => {
            let options = Some(ClientSecretCredentialOptions { client_options });
            token(ClientSecretCredential::new(tenant, client.clone(), secret.clone().into(), options), resource).await
        }
        Proof::Assertion(assertion) => {
            let (given, options) =
                (Given(assertion.as_str().into()), ClientAssertionCredentialOptions { client_options });
            token(ClientAssertionCredential::new(tenant.clone(), client.clone(), given, Some(options)), resource).await
        }
    }
}

async fn token(credential: azure_core::Result<Arc<impl TokenCredential>>, resource: &str) -> Result<Token> {
    let issued = credential.map_err(explain)?.get_token(&[&super::scope(resource)], None).await.map_err(explain)?;
    let expiry = Timestamp::from_second(issued.expires_on.unix_timestamp()).unwrap_or_default();
    match issued.token.secret() {
        "" => Err(Error::new(Kind::Refused, "Entra answered without a token")),
        secret => Ok(Token::expiring(secret, expiry)),
    }
}

/// Fitout's own error if the library's wraps one, or else the library's objection to a setting.
fn explain(error: azure_core::Error) -> Error {
    let ours = causes(&error).find_map(|cause| {
        cause.downcast_ref::<Error>().or_else(|| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref())
    });
    ours.cloned().unwrap_or_else(|| Error::new(Kind::Settings, root_cause(&error)))
}

#[derive(Debug)]
struct Entra {
    client: String,
}

impl Entra {
    async fn post(&self, request: &Request) -> Result<String> {
        let answer = http::encoded_form(request.url().as_str(), &Bytes::from(request.body())).await?;
        if !answer.code().is_empty() {
            let reason = format!("Entra refused the service principal {}: {}", self.client, answer.reason());
            return Err(Error::new(Kind::Refused, reason));
        }
        Ok(answer.success()?.to_string())
    }
}

#[async_trait]
impl HttpClient for Entra {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let body = self.post(request).await.map_err(|error| azure_core::Error::new(ErrorKind::Credential, error))?;
        Ok(AsyncRawResponse::from_bytes(StatusCode::Ok, Headers::new(), body))
    }
}

#[derive(Debug)]
struct Shell;

#[async_trait]
impl Executor for Shell {
    /// The last argument is a line for the system's shell, which leaves the working folder before it runs az.
    async fn run(&self, _shell: &OsStr, args: &[&OsStr]) -> io::Result<Output> {
        let line = args.last().copied().unwrap_or_default().to_string_lossy();
        let mut shell = process::helper_line(&line, false);
        // Across drives cmd.exe stays where it is, and would prefer an az.cmd there.
        shell.current_dir(folders::home()).env("AZURE_CONFIG_DIR", folders::azure());
        program::output("az", &mut shell).await.map_err(cli::failure).map_err(io::Error::other)
    }
}

#[derive(Debug)]
struct Given(SecretString);

#[async_trait]
impl ClientAssertion for Given {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        Ok(self.0.expose_secret().into())
    }
}
