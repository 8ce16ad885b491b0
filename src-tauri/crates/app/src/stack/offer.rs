//! When a watched root module gets a new cluster, its stack is offered, or applied if the user has allowed that.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use fitout_cluster::{Depth, Live, ObjectRef};
use fitout_helm::Marks;
use fitout_stack::Stack;
use fitout_terraform::{Change, ChangeKind};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::plan::mark_of;
use super::ready::Reached;
use super::run::cancelled;
use super::site::state_of;
use super::{Intent, Phase, StackTarget, text};
use crate::stored::Versioned;
use crate::{App, Event, Place, Problem, ProblemCode, Result, lock};

const CHANGED: &str = "The stack has changed since you made it automatic.";
const NEW_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "StackAutomatic")]
pub enum Automatic {
    Off,
    On,
    /// It was allowed for other content than the stack now has.
    Lapsed,
}

/// A new cluster's id and name, and its stack's label.
struct Offer {
    cluster: String,
    name: String,
    stack: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Approvals {
    /// The digest of the content that may be applied unasked, by stack file.
    automatic: BTreeMap<PathBuf, String>,
}

impl Versioned for Approvals {
    const FILE: &str = "stacks.json";
    const VERSION: u64 = 1;
}

impl App {
    /// Allows the stack's present content, and no other, to be applied to each new cluster of its root module.
    pub fn set_stack_automatic(&self, cluster: &str, enabled: bool) -> Result<()> {
        let watched = self.watched();
        let file = self.place_stack(&watched, watched.pick(Some(cluster))?)?.file;
        let digest = enabled.then(|| pinned_content(&Stack::read(&file)?)).transpose()?;
        self.settings.beside().update(|Approvals { automatic }| {
            automatic.remove(&file);
            automatic.extend(digest.map(|digest| (file, digest)));
        })?;
        self.stale(Event::Stack);
        Ok(())
    }

    pub(super) fn automatic(&self, stack: &Stack) -> Result<Automatic> {
        Ok(match self.settings.beside::<Approvals>().read()?.automatic.get(&stack.file) {
            None => Automatic::Off,
            Some(digest) if stack.has_content(digest) => Automatic::On,
            Some(_) => Automatic::Lapsed,
        })
    }

    /// The ids and names of the new clusters that wait for their stack.
    pub fn stack_offers(&self) -> Vec<(String, String)> {
        lock(&self.stacks).offers.clone().into_iter().collect()
    }

    pub fn dismiss_stack_offer(&self, cluster: &str) {
        lock(&self.stacks).offers.remove(cluster);
        self.stale(Event::Stack);
    }

    pub(crate) fn note_for_stacks(&self, change: &Change) {
        let (mut stacks, id) = (lock(&self.stacks), change.found.id());
        if change.kind != ChangeKind::Changed || change.is_recreated {
            stacks.forget(|run| run.cluster.as_ref() == Some(&id));
            self.stale(Event::StackRuns);
        }
        if change.kind == ChangeKind::Removed {
            stacks.appearing.remove(&id);
            stacks.offers.remove(&id);
        } else if change.kind == ChangeKind::Added || change.is_recreated {
            stacks.appearing.insert(id);
        }
    }

    /// Offers their stacks to the new clusters that Terraform is done with.
    pub(crate) fn offer_stacks(self: &Arc<Self>) {
        let (watched, appearing) = (self.watched(), lock(&self.stacks).appearing.clone());
        let found = appearing.iter().filter_map(|id| watched.pick(Some(id)).ok());
        for found in found.filter(|found| found.is_settled && found.cluster.missing().is_empty()) {
            let (id, name) = (found.id(), found.cluster.name.clone());
            let is_first = lock(&self.stacks).appearing.remove(&id);
            let stack = self.place_stack(&watched, found).ok().and_then(|placed| Stack::read(&placed.file).ok());
            let Some(stack) = stack.filter(|stack| is_first && !stack.steps.is_empty()) else { continue };
            lock(&self.stacks).offers.insert(id.clone(), name.clone());

            let is_only_one = watched.within(&state_of(&stack)).pick(stack.cluster.as_deref()).is_ok();
            let offer = Offer { cluster: id, name, stack: stack.label.clone() };
            match self.automatic(&stack).unwrap_or(Automatic::Off) {
                Automatic::On if is_only_one && found.cluster.is_owned => self.apply_unasked(offer),
                Automatic::On => self.offer(offer, "It is not the only cluster that this module makes."),
                Automatic::Lapsed => self.offer(offer, CHANGED),
                Automatic::Off => self.offer(offer, ""),
            }
        }
        self.stale(Event::Stack);
    }

    fn offer(&self, Offer { cluster, name, stack }: Offer, why: &str) {
        let body = format!("{why} Click to review the plan for {stack}.").trim().into();
        self.notify_about(Some(Place::Stack { cluster }), format!("Apply the stack to {name}?"), body);
    }

    /// State is watched on a plain thread, so this brings its own runtime.
    fn apply_unasked(self: &Arc<Self>, offer: Offer) {
        let app = self.clone();
        std::thread::spawn(move || {
            let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build() else { return };
            match runtime.block_on(app.plan_and_start(&offer)) {
                Err(problem) if problem.code == ProblemCode::NeedsConfirmation => app.offer(offer, &problem.message),
                Err(problem) if problem.code != ProblemCode::Cancelled => app.offer(offer, "It could not be planned."),
                _ => {}
            }
        });
    }

    async fn plan_and_start(self: &Arc<Self>, Offer { cluster, name, stack }: &Offer) -> Result<()> {
        let target = StackTarget { cluster: Some(cluster.clone()), ..StackTarget::default() };
        let id = self.plan_stack(target, Intent { patient: true, brief: true, unasked: true, teardown: false })?;
        let mut run = self.follow_stack(id).ok_or_else(cancelled)?;
        let plan = run.wait_for(|run| run.phase != Phase::Planning).await.map_err(|_| cancelled())?.clone();
        if let Some(problem) = plan.problem {
            if problem.code == ProblemCode::NeedsConfirmation {
                self.stop_stack(id);
            }
            return Err(problem);
        }
        self.start_stack(id, None, Vec::new())?;
        self.notify_about(
            Some(Place::Stack { cluster: cluster.clone() }),
            format!("Applying the stack to {name}"),
            format!("You made {stack} automatic for new clusters."),
        );
        run.wait_for(|run| !run.is_changing()).await.ok();
        Ok(())
    }

    pub(super) fn check_allowed(&self, reached: &Reached) -> Result<()> {
        match self.automatic(&reached.site.stack)? {
            _ if reached.way.production => Err(must_ask("It is marked production.")),
            Automatic::On => Ok(()),
            _ => Err(must_ask(CHANGED)),
        }
    }
}

/// A cluster is also new to a module that is pointed at another backend, and may have been serving for years.
pub(super) async fn check_new(reached: &Reached, marks: &Marks) -> Result<()> {
    let first = reached.cluster.inspector.read(&ObjectRef::core("Namespace", "", "default"), Depth::Metadata).await?;
    let made =
        if let Live::Found(first) = first { text(&first["metadata"]["creationTimestamp"]).parse().ok() } else { None };
    if made.is_none_or(|made| Timestamp::now().duration_since(made) > NEW_FOR) {
        return Err(must_ask("The cluster is more than a day old."));
    }
    match reached.site.stack.steps.iter().any(|step| mark_of(marks, step).is_some()) {
        true => Err(must_ask("It already has some of the releases.")),
        false => Ok(()),
    }
}

/// The reason goes into a notification, so it quotes nothing.
fn must_ask(reason: &'static str) -> Problem {
    Problem::new(ProblemCode::NeedsConfirmation, reason)
}

/// A repository could change what a loose version means, and nobody would have approved that.
fn pinned_content(stack: &Stack) -> Result<String> {
    for step in stack.steps.iter().filter(|step| step.chart().is_some()) {
        if stack.chart_digest(step)?.is_none() {
            let problem = Problem::new(
                ProblemCode::Invalid,
                format!("“{}” has no exact version, so its chart could change unseen.", step.id),
            );
            return Err(problem.hint("Take it from a repository or a registry, with a whole version such as 1.2.3."));
        }
    }
    Ok(stack.content_digest()?)
}
