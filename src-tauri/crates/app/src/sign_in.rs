//! Signing in to a cloud and out again. Only the user starts either.

use std::sync::Mutex;

use fitout_cloud::Choice;
use fitout_identity::{Attendant, Identity, Notes};
use fitout_platform::process;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use ts_rs::TS;

use crate::identity::{obstacle, pinned_by};
use crate::{App, Event, Problem, ProblemCode, Result, lock};

/// Whom the window signs in as.
#[derive(Deserialize, TS)]
#[serde(untagged)]
pub enum SignInTarget {
    Context { context: String },
    Cluster { cluster: String, choice: Choice },
}

/// Where the user approves the sign-in that is waiting.
#[derive(Clone, Serialize, TS)]
pub struct Invitation {
    pub url: String,
    pub code: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum SignInOutcome {
    Done {
        identity: String,
        notes: Vec<String>,
    },
    /// Ask again with a code.
    NeedsCode {
        device: String,
    },
}

#[derive(Default)]
pub(crate) struct SigningIn {
    turn: tokio::sync::Mutex<()>,
    invitation: Mutex<Option<Invitation>>,
    cancelled: Notify,
}

impl App {
    pub fn identity_of(&self, context: &str) -> Result<Identity> {
        let config = self.kubeconfig.read()?;
        pinned_by(&config.context(context)?).map(|request| request.identity()).ok_or_else(|| {
            Problem::new(ProblemCode::Invalid, format!("“{context}” does not sign in through Fitout."))
                .hint("Use its own tool's sign-in, or connect to the cluster again.")
        })
    }

    /// `invite` is told where the user must go, if anywhere.
    pub async fn login(
        &self,
        identity: &Identity,
        attendant: Attendant<'_>,
        opens_browser: bool,
        invite: impl Fn(Invitation) + Sync,
    ) -> Result<Notes> {
        let invite = |fitout_identity::Invitation { url, code }| {
            invite(Invitation { url: url.clone(), code });
            // Where no browser opens, the address has been shown.
            opens_browser.then(|| process::open_in_browser(&url));
        };
        let notes = identity.login(attendant, opens_browser, &invite).await;
        self.identities_changed();
        notes.map_err(|error| Problem::of_identity("Cannot sign in", error))
    }

    pub async fn logout(&self, identity: &Identity) -> Result<Notes> {
        let notes = identity.logout().await;
        self.identities_changed();
        notes.map_err(|error| Problem::of_identity("Cannot sign out", error))
    }

    /// Signs out of every context's identity, and drops every cached token.
    pub async fn logout_all(&self) -> Result<()> {
        Identity::discard_all_tokens();
        let config = self.kubeconfig.read()?;
        let identities: Vec<_> = config.contexts().iter().filter_map(pinned_by).map(|it| it.identity()).collect();
        // One that cannot even be found here has nothing left to sign out of.
        for identity in identities.iter().filter(|identity| obstacle(identity).is_none()) {
            self.logout(identity).await?;
        }
        Ok(())
    }

    /// The window's sign-in, which takes the place of any that it left waiting.
    pub async fn sign_in(&self, target: &SignInTarget, code: Option<String>) -> Result<SignInOutcome> {
        let identity = match target {
            SignInTarget::Context { context } => self.identity_of(context)?,
            SignInTarget::Cluster { cluster, choice } => {
                self.identity_to_ask_with(&self.watched(), Some(cluster), choice)?
            }
        };
        self.cancel_sign_in();
        let cancelled = self.signing_in.cancelled.notified();
        let _turn = self.signing_in.turn.lock().await;
        let asking = Mutex::new(None);
        let answer = |device: &str| {
            *lock(&asking) = code.is_none().then(|| device.to_owned());
            code.clone()
        };
        let attendant = Attendant { has_terminal: false, mfa_code: Some(&answer) };
        let notes = tokio::select! {
            notes = self.login(&identity, attendant, true, |invitation| self.show_invitation(Some(invitation))) => notes,
            () = cancelled => Err(Problem::new(ProblemCode::Cancelled, "The sign-in was cancelled.")),
        };
        self.show_invitation(None);
        let device = lock(&asking).take();
        match device {
            Some(device) => Ok(SignInOutcome::NeedsCode { device }),
            None => Ok(SignInOutcome::Done { identity: identity.to_string(), notes: notes? }),
        }
    }

    pub fn cancel_sign_in(&self) {
        self.signing_in.cancelled.notify_waiters();
    }

    pub fn invitation(&self) -> Option<Invitation> {
        lock(&self.signing_in.invitation).clone()
    }

    /// The web view names no address: it may only have the waiting one opened again.
    pub fn open_invitation(&self) -> Result<()> {
        self.invitation().map_or(Ok(()), |invitation| process::open_in_browser(&invitation.url)).map_err(|cause| {
            Problem::new(ProblemCode::NotFound, format!("Cannot open a browser: {cause}."))
                .hint("Copy the address into one.")
        })
    }

    fn show_invitation(&self, invitation: Option<Invitation>) {
        *lock(&self.signing_in.invitation) = invitation;
        self.stale(Event::Invitation);
    }

    /// Clusters and state buckets may share the identity.
    fn identities_changed(&self) {
        self.close_cluster(None);
        self.check_sources_now();
        self.stale(Event::Sources);
    }
}
