//! Follows the objects of a running change, to say within seconds what Helm would only say at its timeout.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use fitout_cluster::{Health, ObjectHealth, Trouble};
use serde::Serialize;
use ts_rs::TS;

use super::job::{Operation, Plan};
use crate::App;

const POLL: Duration = Duration::from_millis(700);
/// Pods often fail once as they start.
const FAILING_FOR: Duration = Duration::from_secs(2);
const WAITING_FOR: Duration = Duration::from_secs(5);
/// What was failing before Helm began may be just what it is about to replace.
const INHERITED_FOR: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Stall {
    /// Such as "Deployment web".
    pub object: String,
    /// False if it may only be slow.
    pub failing: bool,
    pub trouble: Trouble,
}

impl std::fmt::Display for Stall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.object, self.trouble)
    }
}

pub(super) struct Watch<'a> {
    app: &'a App,
    id: u32,
    plan: &'a Plan,
    /// One for each of the plan's objects.
    seen: Vec<Option<Seen>>,
    has_notified: bool,
}

struct Seen {
    object: ObjectHealth,
    /// When its trouble will have lasted long enough to be named.
    stalls_at: Option<Instant>,
}

impl<'a> Watch<'a> {
    pub fn new(app: &'a App, id: u32, plan: &'a Plan) -> Self {
        Self { app, id, plan, seen: plan.objects.iter().map(|_| None).collect(), has_notified: false }
    }

    pub async fn follow(&mut self) -> Infallible {
        loop {
            self.look(false).await;
            let stalls = self.report(|seen| seen.is_stalled());
            let is_news = !self.has_notified && self.plan.operation != Operation::Test;
            if let Some(stall) = stalls.iter().find(|stall| stall.failing && is_news) {
                self.has_notified = true;
                let title = format!("{} is not getting ready", self.plan.target.name);
                self.app.notify(title, format!("{} on {}", stall.object, self.plan.target.context));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Once Helm has ended, all trouble counts, however young.
    pub async fn look_last(&mut self) {
        self.look(true).await;
        self.report(|_| true);
    }

    async fn look(&mut self, at_all: bool) {
        let is_removal = self.plan.operation == Operation::Uninstall;
        let is_due = |seen: &Option<Seen>| at_all || is_removal || !seen.as_ref().is_some_and(Seen::only_had_to_exist);
        let (due, slots): (Vec<_>, Vec<_>) = self
            .plan
            .objects
            .iter()
            .zip(&mut self.seen)
            .filter(|(_, seen)| is_due(seen))
            .map(|(at, seen)| (at.clone(), seen))
            .unzip();
        let Ok(objects) = self.plan.cluster.health(&due, &self.plan.secrets).await else { return };
        for (object, slot) in objects.into_iter().zip(slots) {
            // Helm deletes a hook that has run, and with it what the hook had to say.
            let is_spent_hook = !object.hooks.is_empty() && object.health == Health::Missing;
            match slot {
                Some(seen) if is_spent_hook && seen.object.health == Health::Progressing => seen.ran(),
                Some(_) if is_spent_hook => {}
                _ => *slot = Some(Seen::after(slot.as_ref(), object)),
            }
        }
    }

    fn report(&self, counts: impl Fn(&Seen) -> bool) -> Vec<Stall> {
        let seen = || self.seen.iter().flatten();
        let troubled = seen().filter(|seen| seen.stalls_at.is_some() && counts(seen));
        let mut stalls: Vec<_> = troubled.filter_map(Seen::stall).collect();
        stalls.retain(|_| self.plan.operation != Operation::Uninstall);
        stalls.sort_by_key(|stall| !stall.failing);
        let objects = seen().map(|seen| seen.object.clone()).collect();
        self.app.update(self.id, |install| (install.objects, install.stalls) = (objects, stalls.clone()));
        stalls
    }
}

impl Seen {
    fn after(previous: Option<&Self>, object: ObjectHealth) -> Self {
        let stalls_at = object.trouble.as_ref().filter(|_| object.health != Health::Unknown).map(|trouble| {
            let patience = match object.health {
                _ if previous.is_none() => INHERITED_FOR,
                Health::Failing => FAILING_FOR,
                _ => WAITING_FOR,
            };
            let is_same = |seen: &&Self| seen.object.trouble.as_ref().is_some_and(|old| old.pod == trouble.pod);
            previous.filter(is_same).and_then(|seen| seen.stalls_at).unwrap_or_else(|| Instant::now() + patience)
        });
        Self { object, stalls_at }
    }

    fn only_had_to_exist(&self) -> bool {
        self.object.health == Health::Ready && self.object.summary.is_empty()
    }

    fn is_stalled(&self) -> bool {
        self.stalls_at.is_some_and(|at| at <= Instant::now())
    }

    /// It ended between two looks, so how is not known.
    fn ran(&mut self) {
        let summary = "Ran, and was removed".into();
        self.object =
            ObjectHealth { health: Health::Unknown, summary, trouble: None, pods: Vec::new(), ..self.object.clone() };
        self.stalls_at = None;
    }

    fn stall(&self) -> Option<Stall> {
        let ObjectHealth { kind, name, hooks, health, trouble, .. } = &self.object;
        let object = format!("{}{kind} {name}", if hooks.is_empty() { "" } else { "Hook " });
        Some(Stall { object, failing: *health == Health::Failing, trouble: trouble.clone()? })
    }
}
