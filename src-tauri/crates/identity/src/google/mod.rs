//! Google: gcloud's accounts, application default credentials, key files, Terraform's variables and impersonation.

pub mod gcloud;
mod grants;

use std::fmt;
use std::path::{Path, PathBuf};

use fitout_platform::folders;
use serde::Serialize;
use serde_json::Value;

use crate::cache::{Cache, digest};
use crate::login::still_signed_in;
use crate::request::{Flags, word};
use crate::{Attendant, Error, Kind, Notes, Result, Token, in_seconds, read_optional, read_required, text, variable};

const TOKEN_VARIABLES: [&str; 2] = ["GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"];
const KEY_VARIABLES: [&str; 4] =
    ["GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON", "GOOGLE_APPLICATION_CREDENTIALS"];
const PURPOSE: &str = "access token";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Ambient {
    /// Terraform's GOOGLE_* variables
    Environment,
    /// From `gcloud auth application-default login`
    ApplicationDefault,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Identity {
    /// One of gcloud's accounts
    #[arg(long, value_name = "EMAIL", conflicts_with_all = ["key_file", "credentials"])]
    pub account: Option<String>,
    /// A service account's key, or another credentials file
    #[arg(long, value_name = "FILE", conflicts_with = "credentials")]
    pub key_file: Option<PathBuf>,
    /// [default: the environment, else gcloud's active account, else application-default]
    #[arg(long, value_name = "FROM")]
    pub credentials: Option<Ambient>,
    /// A service account to act as
    #[arg(long, value_name = "EMAIL")]
    pub impersonate: Option<String>,
}

#[derive(Serialize)]
pub enum Credentials {
    Token(String),
    /// A credentials file's content.
    File(Value),
    /// An account whose credentials only gcloud can use.
    Gcloud(String),
}

/// The variable that Terraform would take its credentials from, and its value.
pub fn in_environment() -> Option<(&'static str, String)> {
    TOKEN_VARIABLES.into_iter().chain(KEY_VARIABLES).find_map(|name| Some((name, variable(&[name])?)))
}

/// The path that a variable holds, where it holds neither a token nor a key itself.
pub fn key_file_in_environment() -> Option<PathBuf> {
    let (_, value) = in_environment().filter(|(name, value)| KEY_VARIABLES.contains(name) && !is_json(value))?;
    Some(folders::absolute(&folders::expand_home(value.as_ref())))
}

pub fn application_default_file() -> PathBuf {
    folders::gcloud().join("application_default_credentials.json")
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn no_credentials() -> Error {
    Error::new(Kind::SignedOut, "there are no Google credentials")
}

impl Credentials {
    /// A path or the JSON itself, as Terraform takes them. Relative paths start from `folder`.
    pub fn named(path_or_json: &str, folder: &Path) -> Result<Self> {
        if is_json(path_or_json) {
            return Self::parse(path_or_json);
        }
        // It may be a key in some other form, so it is not repeated.
        let missing = || Error::new(Kind::Settings, "the file named as the Google credentials does not exist");
        let file = Some(folder.join(folders::expand_home(path_or_json.as_ref()))).filter(|file| file.exists());
        Self::parse(&read_required(&file.ok_or_else(missing)?)?)
    }

    fn parse(json: &str) -> Result<Self> {
        let json = serde_json::from_str(json).ok().filter(|json| text(json, "type").is_some());
        json.map(Self::File).ok_or_else(|| Error::new(Kind::Settings, "the Google credentials are not valid"))
    }

    pub fn from_environment() -> Option<Result<Self>> {
        in_environment().map(|(name, value)| match TOKEN_VARIABLES.contains(&name) {
            true => Ok(Self::Token(value)),
            false => Self::named(&value, Path::new("")),
        })
    }

    pub fn application_default() -> Result<Self> {
        Self::parse(&read_optional(&application_default_file())?.ok_or_else(no_credentials)?)
    }

    /// False for federation, which may name addresses to ask and programs to run.
    pub fn is_supported(&self) -> bool {
        !matches!(self, Self::File(json) if !grants::is_supported(json))
    }

    pub fn require_supported(&self) -> Result<()> {
        if let Self::File(json) = self { grants::require_supported(json) } else { Ok(()) }
    }
}

impl Identity {
    pub(crate) fn flags(&self) -> Flags {
        vec![
            ("--account", self.account.clone()),
            ("--key-file", self.key_file.as_ref().map(|file| file.to_string_lossy().into())),
            ("--credentials", self.credentials.map(word)),
            ("--impersonate", self.impersonate.clone()),
        ]
    }

    pub fn caller(&self) -> Result<Caller> {
        let mut impersonate = self.impersonate.clone();
        let credentials = match (&self.account, &self.key_file, self.credentials) {
            (Some(account), ..) => gcloud::credentials(account)?,
            (_, Some(file), _) => Credentials::parse(&read_required(file)?)?,
            (.., Some(Ambient::ApplicationDefault)) => Credentials::application_default()?,
            (.., Some(Ambient::Environment)) => Credentials::from_environment().unwrap_or_else(|| {
                Err(Error::new(Kind::Settings, "neither GOOGLE_CREDENTIALS nor GOOGLE_OAUTH_ACCESS_TOKEN is set"))
            })?,
            (None, None, None) => {
                impersonate = impersonate.or_else(|| variable(&["GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"]));
                match (Credentials::from_environment(), gcloud::active_account()) {
                    (Some(credentials), _) => credentials?,
                    (None, Some(account)) => {
                        impersonate = impersonate.or_else(gcloud::impersonated);
                        gcloud::credentials(&account)?
                    }
                    (None, None) => Credentials::application_default()?,
                }
            }
        };
        Ok(Caller { credentials, impersonate })
    }

    pub(crate) async fn login(&self, attendant: Attendant<'_>, opens_browser: bool) -> Result<Notes> {
        let is_unpinned = self.account.is_none() && self.credentials.is_none();
        let is_given = self.credentials == Some(Ambient::Environment) || is_unpinned && in_environment().is_some();
        if self.key_file.is_none() && !is_given {
            gcloud::login(self, attendant, opens_browser).await?;
        }
        let caller = self.caller()?;
        caller.discard();
        caller.token().await.map(|_| Notes::new())
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.account, &self.key_file, self.credentials) {
            (Some(account), ..) => write!(formatter, "the gcloud account {account}"),
            (_, Some(file), _) => write!(formatter, "the Google key file {}", file.display()),
            (.., Some(Ambient::ApplicationDefault)) => formatter.write_str("your application default credentials"),
            (.., Some(Ambient::Environment)) => formatter.write_str("the Google credentials in the environment"),
            (None, None, None) => formatter.write_str("your active Google credentials"),
        }?;
        self.impersonate.iter().try_for_each(|account| write!(formatter, ", as {account}"))
    }
}

/// An identity with its credentials found.
#[derive(Serialize)]
pub struct Caller {
    pub credentials: Credentials,
    pub impersonate: Option<String>,
}

impl Caller {
    /// A given token changes every hour, so it is an entry's owner and no part of the folder's name.
    fn cache(&self) -> Cache {
        match self.credentials {
            Credentials::Token(_) => Cache::of(&("google", &self.impersonate)),
            _ => Cache::of(self),
        }
    }

    pub(crate) fn cached(&self) -> Option<Token> {
        match (&self.credentials, &self.impersonate) {
            (Credentials::Token(token), None) => Some(given(token)),
            _ => self.cache().read(PURPOSE, &digest(self)),
        }
    }

    pub async fn token(&self) -> Result<Token> {
        if let Some(token) = self.cached() {
            return Ok(token);
        }
        let fetch = async {
            let own = match &self.credentials {
                Credentials::Token(token) => given(token),
                Credentials::File(json) => grants::token(json).await?,
                Credentials::Gcloud(account) => gcloud::token(account).await?,
            };
            match &self.impersonate {
                Some(account) => grants::impersonate(&own, account).await,
                None => Ok(own),
            }
        };
        self.cache().get(PURPOSE, digest(self), fetch).await
    }

    pub(crate) fn discard(&self) {
        self.cache().clear();
    }

    pub(crate) fn logout(&self) -> Notes {
        self.discard();
        still_signed_in("your Google credentials, until you revoke them with gcloud,")
    }
}

/// It does not say when it expires, so it is looked up again soon.
fn given(token: &str) -> Token {
    Token { secret: token.into(), until: in_seconds(5 * 60) }
}

/// The root of one of Google's APIs, which Terraform's variable for it may replace.
pub fn api(host: &str, custom: &str) -> String {
    variable(&[custom])
        .map_or_else(|| format!("https://{host}.googleapis.com/v1"), |url| url.trim_end_matches('/').into())
}
