//! gcloud's accounts, read from its files. It is run only to sign in, and for credentials that only it can use.

use std::fs;

use fitout_platform::folders;
use serde_json::Value;

use super::{Ambient, Credentials, Identity};
use crate::{Attendant, Error, Kind, Result, Token, program, read_optional, text, variable};

pub fn active_account() -> Option<String> {
    property("core", "account")
}

pub fn impersonated() -> Option<String> {
    property("auth", "impersonate_service_account")
}

/// The active one comes first.
pub fn accounts() -> Vec<String> {
    let entries = fs::read_dir(folders::gcloud().join("legacy_credentials")).into_iter().flatten().flatten();
    let active = active_account();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut others: Vec<_> = names.filter(|name| name.contains('@') && Some(name) != active.as_ref()).collect();
    others.sort();
    active.into_iter().chain(others).collect()
}

fn property(section: &str, name: &str) -> Option<String> {
    if let Some(value) = variable(&[&format!("CLOUDSDK_{section}_{name}").to_uppercase()]) {
        return Some(value);
    }
    let read = |file: &str| read_optional(&folders::gcloud().join(file)).ok().flatten();
    let active = variable(&["CLOUDSDK_ACTIVE_CONFIG_NAME"]).or_else(|| read("active_config"));
    let ini = read(&format!("configurations/config_{}", active.as_deref().unwrap_or("default").trim()))?;
    let lines = ini.lines().map(str::trim).skip_while(|line| *line != format!("[{section}]")).skip(1);
    let mut settings = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let (_, value) = settings.find(|(key, _)| key.trim() == name)?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub(super) fn credentials(account: &str) -> Result<Credentials> {
    // A federated account's name is an address, which gcloud does not use as a folder.
    let file = program::plain("account", account).ok();
    let file = file.map(|account| folders::gcloud().join("legacy_credentials").join(account).join("adc.json"));
    let saved = file.map(|file| read_optional(&file)).transpose()?.flatten();
    let saved = saved.and_then(|json| Credentials::parse(&json).ok());
    Ok(saved.filter(Credentials::is_supported).unwrap_or_else(|| Credentials::Gcloud(account.into())))
}

pub(super) async fn token(account: &str) -> Result<Token> {
    let signed_out = |reason| Error::new(Kind::SignedOut, reason);
    let gcloud = program::named("gcloud", false);
    let mut gcloud = gcloud.ok_or_else(|| signed_out(format!("gcloud is not signed in as {account}")))?;
    gcloud.args(["config", "config-helper", "--format=json", "--min-expiry=5m", "--quiet"]);
    // Impersonation is the context's to say, and not the active configuration's.
    gcloud.env("CLOUDSDK_CORE_ACCOUNT", account).env("CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "");
    let json = program::run("gcloud", &mut gcloud).await.map_err(|error| signed_out(error.reason))?;
    let credential = &serde_json::from_str::<Value>(&json).unwrap_or_default()["credential"];
    let token =
        text(credential, "access_token").zip(text(credential, "token_expiry").and_then(|time| time.parse().ok()));
    let (secret, expiry) = token.ok_or_else(|| signed_out("gcloud printed no token".into()))?;
    Ok(Token::expiring(secret, expiry))
}

pub(super) async fn login(identity: &Identity, attendant: Attendant<'_>, opens_browser: bool) -> Result<()> {
    // Without a browser, it prints an address and asks for a code.
    let has_terminal = attendant.has_terminal || !opens_browser;
    let mut gcloud = program::named("gcloud", has_terminal).ok_or_else(|| {
        Error::new(Kind::Settings, "signing in to Google takes gcloud, which is not on PATH")
            .hint("Install the Google Cloud CLI, or connect with a key file.")
    })?;
    match (&identity.account, identity.credentials) {
        (Some(account), _) => {
            gcloud.args(["auth", "login", program::plain("account", account)?, "--force", "--no-activate"])
        }
        (_, Some(Ambient::ApplicationDefault)) => gcloud.args(["auth", "application-default", "login"]),
        _ => gcloud.args(["auth", "login"]),
    };
    gcloud.args((!opens_browser).then_some("--no-launch-browser"));
    program::sign_in("gcloud", gcloud, has_terminal).await
}
