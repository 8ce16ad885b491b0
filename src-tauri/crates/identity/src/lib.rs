//! Who the user is to AWS, Azure and Google: for clusters, their providers' APIs and state buckets alike.
//!
//! Nothing here asks instance metadata, and only [`Identity::login`] starts a sign-in. Short-lived tokens are cached in
//! owner-only files. A long-lived secret goes to the keychain, or is not kept.

pub mod aws;
pub mod azure;
mod cache;
mod error;
pub mod google;
pub mod http;
mod login;
mod program;
mod renewal;
mod request;
#[cfg(test)]
mod tests;

pub use error::{Error, Kind, Result, root_cause};
use jiff::{SignedDuration, Timestamp};
pub use login::{Attendant, Invitation, Notes};
pub use request::{Identity, TokenRequest};
use secrecy::SecretString;

const RENEWAL_MARGIN: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Debug)]
pub struct Token {
    pub secret: SecretString,
    /// When to stop using it, which is a little before it expires.
    pub until: Timestamp,
}

impl Token {
    pub fn expiring(secret: impl Into<SecretString>, expiry: Timestamp) -> Self {
        Self { secret: secret.into(), until: renewal_time(expiry) }
    }
}

fn renewal_time(expiry: Timestamp) -> Timestamp {
    let half_life = expiry.duration_since(Timestamp::now()) / 2;
    expiry - half_life.clamp(SignedDuration::ZERO, RENEWAL_MARGIN)
}

/// A service's `expires_in`, which counts for a year at most.
fn in_seconds(seconds: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_secs(seconds.clamp(0, 366 * 24 * 3600))
}

/// The first of these environment variables that is set.
pub fn variable(names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty())
}

fn text<'a>(json: &'a serde_json::Value, key: &str) -> Option<&'a str> {
    json[key].as_str().filter(|text| !text.is_empty())
}

/// A small file of another tool's, which need not exist.
fn read_optional(path: &std::path::Path) -> Result<Option<String>> {
    match fitout_platform::files::read_text(path, 16) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::new(Kind::Settings, format!("{} cannot be read ({cause})", path.display()))),
    }
}

fn read_required(path: &std::path::Path) -> Result<String> {
    read_optional(path)?.ok_or_else(|| Error::new(Kind::Settings, format!("{} does not exist", path.display())))
}
