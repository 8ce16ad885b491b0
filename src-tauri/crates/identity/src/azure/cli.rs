//! The Azure CLI's sign-in. Its list of accounts is read from its own file, since running it takes a second.

use std::path::PathBuf;

use fitout_platform::{folders, process};
use serde::Serialize;
use serde_json::Value;

use super::sdk;
use crate::{Attendant, Error, Kind, Result, Token, program, read_optional, text};

/// One subscription that az is signed in to.
#[derive(Clone, Serialize)]
pub struct Account {
    pub user: String,
    pub tenant: String,
    pub subscription: String,
    pub is_active: bool,
}

pub fn accounts() -> Vec<Account> {
    let json = read_optional(&folders::azure().join("azureProfile.json")).ok().flatten().unwrap_or_default();
    let profile: Value = serde_json::from_str(&json).unwrap_or_default();
    let account = |entry: &Value| {
        Some(Account {
            user: text(&entry["user"], "name")?.into(),
            tenant: text(entry, "tenantId")?.into(),
            subscription: text(entry, "id")?.into(),
            is_active: entry["isDefault"] == true,
        })
    };
    let mut accounts: Vec<_> = profile["subscriptions"].as_array().into_iter().flatten().filter_map(account).collect();
    accounts.sort_by_key(|account| !account.is_active);
    accounts
}

pub fn has_az() -> bool {
    find_az().is_ok()
}

fn find_az() -> Result<PathBuf> {
    process::find_on_path("az").ok_or_else(|| {
        Error::new(Kind::Settings, "the Azure CLI, az, is not on PATH")
            .hint("Install it, or connect again with another identity.")
    })
}

/// Runs az with fixed `words`, and those of the `flags` that have a value.
pub async fn az(words: &[&str], flags: &[(&str, Option<&str>)]) -> Result<String> {
    let mut az = process::helper(find_az()?, false);
    az.args(words).arg("--only-show-errors");
    for (flag, value) in flags.iter().filter_map(|(flag, value)| Some((flag, (*value)?))) {
        az.args([flag, program::plain(&flag[2..], value)?]);
    }
    program::run("az", &mut az).await.map_err(failure)
}

/// az never starts a sign-in by itself, so it is safe to run again.
pub fn failure(error: Error) -> Error {
    let is_signed_out = ["az login", "AADSTS"].iter().any(|sign| error.reason.contains(sign));
    Error { kind: if is_signed_out { Kind::SignedOut } else { Kind::Refused }, ..error }
}

pub async fn login(tenant: Option<&str>, attendant: Attendant<'_>, opens_browser: bool) -> Result<()> {
    // Without a browser, the user must see the code that it prints.
    let has_terminal = attendant.has_terminal || !opens_browser;
    let mut az = process::helper(find_az()?, has_terminal);
    // Otherwise it asks which subscription to make active.
    az.args(["login", "--output", "none"]).env("AZURE_CORE_LOGIN_EXPERIENCE_V2", "off");
    az.args((!opens_browser).then_some("--use-device-code"));
    if let Some(tenant) = tenant {
        az.args(["--tenant", program::plain("tenant id", tenant)?]);
    }
    program::sign_in("az", az, has_terminal).await
}

#[derive(Serialize)]
pub struct SignIn {
    tenant: Option<String>,
    user: Option<String>,
    /// The only way to have az act as a user who is not the active one.
    #[serde(skip)]
    subscription: Option<String>,
}

impl SignIn {
    pub fn find(tenant: Option<String>, user: Option<&str>) -> Result<Self> {
        let accounts = accounts();
        let active = accounts.first().filter(|account| account.is_active);
        if user.is_none_or(|user| active.is_some_and(|active| active.user.eq_ignore_ascii_case(user))) {
            let tenant = tenant.or(active.map(|active| active.tenant.clone()));
            return Ok(Self { tenant, user: active.map(|active| active.user.clone()), subscription: None });
        }
        let user = user.unwrap_or_default();
        let fits = |account: &Account| {
            account.user.eq_ignore_ascii_case(user) && tenant.as_ref().is_none_or(|tenant| *tenant == account.tenant)
        };
        let signed_out = || Error::new(Kind::SignedOut, format!("az is not signed in as {user}"));
        let Account { user, tenant, subscription, .. } = accounts.into_iter().find(fits).ok_or_else(signed_out)?;
        Ok(Self { tenant: Some(tenant), user: Some(user), subscription: Some(subscription) })
    }

    pub async fn token(&self, resource: &str) -> Result<Token> {
        find_az()?;
        sdk::from_az(self.tenant.clone(), self.subscription.clone(), resource).await
    }
}
