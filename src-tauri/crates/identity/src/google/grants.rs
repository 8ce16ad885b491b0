//! Trades a credentials file for an access token. Google's own crate gives no expiry, and asks instance metadata.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

use crate::{Error, Kind, Result, Token, http, program, text, variable};

/// Without the second, a cluster knows a service account only by its number.
const SCOPES: [&str; 2] =
    ["https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email"];
const IMPERSONATED: &str = "impersonated_service_account";

pub fn is_supported(file: &Value) -> bool {
    let own = if file["type"] == IMPERSONATED { &file["source_credentials"] } else { file };
    own["type"] == "authorized_user" || own["type"] == "service_account"
}

pub fn require_supported(file: &Value) -> Result<()> {
    if !is_supported(file) {
        let reason = format!("Fitout cannot use Google credentials of the type {}", file["type"]);
        return Err(Error::new(Kind::Settings, reason)
            .hint("Give them to `gcloud auth login --cred-file`, and connect with that account."));
    }
    Ok(())
}

pub async fn token(file: &Value) -> Result<Token> {
    require_supported(file)?;
    if file["type"] != IMPERSONATED {
        return exchange(file).await;
    }
    let url = field(file, "service_account_impersonation_url")?;
    let account = url.rsplit('/').next().unwrap_or_default().trim_end_matches(":generateAccessToken");
    generate(&exchange(&file["source_credentials"]).await?, account, &file["delegates"]).await
}

fn field<'a>(file: &'a Value, key: &str) -> Result<&'a str> {
    text(file, key).ok_or_else(|| Error::new(Kind::Settings, format!("the Google credentials have no {key}")))
}

async fn exchange(file: &Value) -> Result<Token> {
    let url = variable(&["CLOUDSDK_AUTH_TOKEN_HOST"]);
    let url = url.as_deref().or(text(file, "token_uri")).unwrap_or("https://oauth2.googleapis.com/token");
    if file["type"] == "service_account" {
        let assertion = assertion(file, url)?;
        let grant = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)];
        return Ok(http::form(url, &grant).await?.tokens()?.0);
    }
    let mut grant = vec![("grant_type", "refresh_token")];
    for key in ["client_id", "client_secret", "refresh_token"] {
        grant.push((key, field(file, key)?));
    }
    let answer = http::form(url, &grant).await?;
    if answer.code() == "invalid_grant" {
        return Err(Error::new(Kind::SignedOut, format!("the Google sign-in has expired ({})", answer.reason())));
    }
    Ok(answer.tokens()?.0)
}

fn assertion(file: &Value, audience: &str) -> Result<String> {
    let bad_key = || Error::new(Kind::Settings, "the private key in the Google credentials is not valid");
    let key = match PrivateKeyDer::from_pem_slice(field(file, "private_key")?.as_bytes()) {
        Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
        Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
        _ => None,
    };
    let (key, now) = (key.ok_or_else(bad_key)?, Timestamp::now().as_second());
    let header = json!({"alg": "RS256", "typ": "JWT", "kid": text(file, "private_key_id").unwrap_or_default()});
    let issuer = field(file, "client_email")?;
    let claims = json!({"iss": issuer, "scope": SCOPES.join(" "), "aud": audience, "iat": now, "exp": now + 3600});
    let signed = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).map_err(|_| bad_key())?;
    Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
}

/// As with gcloud, `accounts` may be a chain of delegates, with commas, that ends in the one to act as.
pub async fn impersonate(own: &Token, accounts: &str) -> Result<Token> {
    let (delegates, account) = accounts.rsplit_once(',').unwrap_or(("", accounts));
    let delegates = delegates.split_terminator(',').map(|account| format!("projects/-/serviceAccounts/{account}"));
    generate(own, account, &delegates.collect()).await
}

async fn generate(own: &Token, account: &str, delegates: &Value) -> Result<Token> {
    let api = super::api("iamcredentials", "GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT");
    let account = program::plain("service account", account)?;
    let url = format!("{api}/projects/-/serviceAccounts/{account}:generateAccessToken");
    let answer = http::post(&url, own, &json!({"scope": SCOPES, "delegates": delegates})).await;
    let answer = answer.map_err(|error| match error.kind {
        Kind::Refused => error.hint(format!("Acting as {account} takes roles/iam.serviceAccountTokenCreator on it.")),
        _ => error,
    })?;
    let token = text(&answer, "accessToken").zip(text(&answer, "expireTime").and_then(|time| time.parse().ok()));
    let (secret, expiry) = token.ok_or_else(|| Error::new(Kind::Refused, "Google answered without a token"))?;
    Ok(Token::expiring(secret, expiry))
}
