//! Signing in and out, which happen only when the user asks.

use std::fs::{File, TryLockError};
use std::time::Duration;

use fitout_platform::files;

use crate::cache::{self, Cache};
use crate::{Error, Identity, Kind, Result};

const PATIENCE: Duration = Duration::from_secs(15 * 60);

/// Asks for the code of the named MFA device.
type AskCode<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

/// How the user can be reached while credentials are fetched. By default, not at all.
#[derive(Clone, Copy, Default)]
pub struct Attendant<'a> {
    /// The user's own programs may prompt on it.
    pub has_terminal: bool,
    pub mfa_code: Option<AskCode<'a>>,
}

/// Where the user goes to approve a sign-in.
#[derive(Clone, Debug, PartialEq)]
pub struct Invitation {
    pub url: String,
    /// To type there, or to compare with what the page shows.
    pub code: Option<String>,
}

pub(crate) type Invite<'a> = &'a (dyn Fn(Invitation) + Sync);

/// Sentences on what a sign-in or a sign-out did not do.
pub type Notes = Vec<String>;

impl Identity {
    /// One sign-in runs at a time, across all of this user's Fitout processes.
    pub async fn login(&self, attendant: Attendant<'_>, opens_browser: bool, invite: Invite<'_>) -> Result<Notes> {
        let _alone = only_sign_in()?;
        let work = async {
            match self {
                Self::Eks(identity) => identity.chain()?.login(attendant, invite).await,
                Self::Aks(identity) => identity.login(attendant, opens_browser, invite).await,
                Self::Gke(identity) => identity.login(attendant, opens_browser).await,
            }
        };
        tokio::time::timeout(PATIENCE, Box::pin(work)).await.unwrap_or_else(|_| Err(not_approved("in time")))
    }

    pub async fn logout(&self) -> Result<Notes> {
        match self {
            Self::Eks(identity) => identity.chain()?.logout().await,
            Self::Aks(identity) => identity.caller()?.logout().await,
            Self::Gke(identity) => Ok(identity.caller()?.logout()),
        }
    }

    pub fn discard_all_tokens() {
        Cache::all().for_each(|cache| cache.clear());
    }
}

fn only_sign_in() -> Result<Option<File>> {
    let Some(lock) = cache::root().and_then(|root| files::open_lock(&root).ok()) else { return Ok(None) };
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(Error::new(Kind::Busy, "another sign-in is waiting for you").hint("Finish or cancel that one first."))
        }
        _ => Ok(Some(lock)),
    }
}

pub(crate) fn not_approved(why: &str) -> Error {
    Error::new(Kind::SignedOut, format!("the sign-in was not approved {why}"))
}

pub(crate) fn still_signed_in(with: &str) -> Notes {
    vec![format!("Fitout's cached tokens are gone, but {with} can still get new ones.")]
}
