//! Leaves a production context again after a while, when the user asks for that.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Context, Event, Problem, ProblemCode, Result, lock};

/// The clock is checked rather than slept on, since a sleep stops while the machine is suspended.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// The current context is production, and Fitout switched to it from one that is not.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ReturnOffer {
    pub to: String,
    /// When the return will be made, once `return_in` has been asked. RFC 3339.
    pub at: Option<String>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Timer {
    from: String,
    to: String,
    at: Timestamp,
}

impl App {
    pub fn return_in(self: &Arc<Self>, minutes: u32) -> Result<()> {
        let contexts = self.contexts(&self.watched());
        let current = contexts.contexts.into_iter().find(|context| context.current);
        let (from, offer) = current
            .zip(contexts.return_offer)
            .ok_or_else(|| Problem::new(ProblemCode::Conflict, "There is no context to return to."))?;
        let timer = Timer {
            from: from.name,
            to: offer.to,
            at: Timestamp::now() + SignedDuration::from_mins(i64::from(minutes.min(24 * 60))),
        };
        *lock(&self.timed_return) = Some(timer.clone());
        self.stale(Event::Contexts);
        let app = self.clone();
        std::thread::spawn(move || {
            while lock(&app.timed_return).as_ref() == Some(&timer) {
                if Timestamp::now() >= timer.at {
                    return app.return_if_due(timer.at);
                }
                std::thread::sleep(CHECK_EVERY);
            }
        });
        Ok(())
    }

    pub fn cancel_return(&self) {
        *lock(&self.timed_return) = None;
        self.stale(Event::Contexts);
    }

    pub(crate) fn return_offer(&self, contexts: &[Context]) -> Option<ReturnOffer> {
        let current = contexts.iter().find(|context| context.current && context.production)?;
        if let Some(timer) = lock(&self.timed_return).as_ref().filter(|timer| timer.from == current.name) {
            return Some(ReturnOffer { to: timer.to.clone(), at: Some(timer.at.to_string()) });
        }
        let is_safe = |name: &String| {
            contexts.iter().any(|context| context.name == *name && !context.production && !context.gone)
        };
        self.kubeconfig.recent_contexts().find(is_safe).map(|to| ReturnOffer { to, at: None })
    }

    /// Any other switch in the meantime calls the return off.
    pub(crate) fn return_if_due(&self, now: Timestamp) {
        let Some(Timer { from, to, at }) = lock(&self.timed_return).clone() else { return };
        if now < at {
            if self.kubeconfig.read().is_ok_and(|config| config.current().is_some_and(|current| current != from)) {
                self.cancel_return();
            }
            return;
        }
        *lock(&self.timed_return) = None;
        let returned = self.edit(|config| {
            let is_still_there = config.current() == Some(&from);
            is_still_there.then(|| config.switch_to(&to)).transpose()?;
            Ok((is_still_there, format!("Return to {to}")))
        });
        match returned {
            Ok(true) => self.notify(format!("Back on {to}"), format!("{from} is no longer the current context.")),
            Ok(false) => {}
            Err(problem) => {
                self.stale(Event::Contexts);
                self.notify(format!("Still on {from}"), problem.message);
            }
        }
    }
}
