//! Waits: for Terraform, for a new cluster, and for a step's objects.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fitout_cluster::{Cause, Health, ObjectHealth, ObjectRef, Session};
use fitout_helm::{Releases, Secrets};
use serde_json::Value;
use tokio::time::sleep;

use super::helm_folder::HelmFolder;
use super::overview::outline;
use super::run::Progress;
use super::site::{Site, Way};
use super::{Intent, StackTarget, StepRun, off_runtime};
use crate::{App, Problem, ProblemCode, Result};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const ASK_NEW_CLUSTER_EVERY: Duration = Duration::from_secs(1);
const SERVER_PATIENCE: Duration = Duration::from_secs(15 * 60);
/// Then the stack goes ahead, since it may be what brings the nodes or their network.
const NODE_PATIENCE: Duration = Duration::from_secs(5 * 60);

/// A stack, and a client for its cluster.
pub(super) struct Reached {
    pub target: StackTarget,
    pub site: Site,
    pub way: Way,
    pub cluster: Releases,
}

impl App {
    pub(super) async fn reach(
        self: &Arc<Self>,
        target: StackTarget,
        intent: Intent,
        progress: &Progress,
    ) -> Result<Reached> {
        HelmFolder::sweep(self);
        let (site, way) = loop {
            match self.settled_site(&target, progress).await? {
                Some(settled) => break settled,
                // Terraform may be what started this command, and would then wait for it in turn.
                None if !intent.patient && target.file.is_some() => {
                    let problem = Problem::new(
                        ProblemCode::Conflict,
                        "Terraform is running here, so its state may be half done.",
                    );
                    return Err(problem.hint("Run this after Terraform, or add --wait."));
                }
                None => progress.wait_for(Some("Waiting for Terraform to finish".into())),
            }
            sleep(ASK_NEW_CLUSTER_EVERY).await;
        };
        progress.update(|run| {
            (run.file, run.text) = (site.stack.file.clone(), site.stack.text().into());
            (run.target, run.server, run.production) =
                (way.name.clone(), way.connection.server().into(), way.production);
            (run.steps, run.waiting) = (outline(&site.stack).into_iter().map(StepRun::new).collect(), None);
        });
        let cluster = Releases::new(Session::open(&way.name, way.connection.clone(), self.prompts).await?);
        Ok(Reached { target, site, way, cluster })
    }

    /// Nothing while Terraform holds the state.
    pub(super) async fn settled_site(
        self: &Arc<Self>,
        target: &StackTarget,
        progress: &Progress,
    ) -> Result<Option<(Site, Way)>> {
        let (app, target, progress) = (self.clone(), target.clone(), progress.clone());
        off_runtime(move || {
            let reading = app.read_stack(&target)?;
            let asked = reading.needs_approval(&app, target.admin);
            let site = (!reading.is_terraform_running()).then(|| app.site(reading, &target)).transpose();
            if site.as_ref().is_err_and(|problem| problem.code == ProblemCode::NeedsApproval) {
                progress.update(|run| run.needs_approval = asked);
            }
            site
        })
        .await
    }
}

pub(super) async fn new_cluster(cluster: &Releases, progress: &Progress) -> Result<()> {
    let started = Instant::now();
    let is_ready = |node: &Value| {
        let mut conditions = node["status"]["conditions"].as_array().into_iter().flatten();
        conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
    };
    let mut answered = None;
    loop {
        let waiting = match cluster.inspector.all("v1", "Node").await {
            Ok(nodes) if !nodes.is_empty() && nodes.iter().all(is_ready) => break,
            Ok(_) if answered.get_or_insert_with(Instant::now).elapsed() > NODE_PATIENCE => break,
            Ok(nodes) if nodes.is_empty() => "Waiting for the first node".into(),
            Ok(nodes) => format!(
                "Waiting for nodes: {}/{} ready",
                nodes.iter().filter(|node| is_ready(node)).count(),
                nodes.len()
            ),
            Err(error) if matches!(error.cause, Cause::Forbidden(_)) => break,
            // A cloud takes minutes to spread a new cluster's name and its access rules.
            Err(error) if started.elapsed() < SERVER_PATIENCE && may_pass(&error) => {
                format!("Waiting for the API server: {}", error.cause)
            }
            Err(error) => return Err(error.into()),
        };
        progress.wait_for(Some(waiting));
        sleep(ASK_NEW_CLUSTER_EVERY).await;
    }
    progress.wait_for(None);
    Ok(())
}

/// A server that is starting, or the load balancer before it, answers with errors of its own.
fn may_pass(error: &fitout_cluster::Error) -> bool {
    matches!(error.cause, Cause::Unauthorized | Cause::Server(_))
        || Problem::from(error.clone()).code == ProblemCode::Unreachable
}

/// One step's view of its objects.
pub(super) struct Watch<'a> {
    pub cluster: &'a Releases,
    pub progress: &'a Progress,
    pub step: usize,
    pub timeout: Duration,
}

impl Watch<'_> {
    /// Returns why the first that is not ready is not.
    pub async fn look(&self, objects: &[ObjectRef], secrets: &Secrets) -> Result<Option<String>> {
        let health = self.cluster.health(objects, secrets).await?;
        // A volume may wait for a pod of a later step, and a finished Job may have been cleared away.
        let holds_up = |object: &&ObjectHealth| match object.health {
            Health::Failing => true,
            Health::Progressing => object.kind != "PersistentVolumeClaim",
            Health::Missing | Health::Unknown | Health::Ready => false,
        };
        let reason = health.iter().filter(holds_up).min_by_key(|object| object.health).map(|object| {
            let why = object.trouble.as_ref().map_or_else(|| format!("{}.", object.summary), ToString::to_string);
            format!("{} {}: {why}", object.kind, object.name)
        });
        if self.progress.run.borrow().steps[self.step].health != health {
            self.progress.step(self.step, |step| step.health = health);
        }
        Ok(reason)
    }

    /// Until workloads are up, CRDs established and webhooks answering.
    pub async fn until_ready(&self, objects: &[ObjectRef], secrets: &Secrets) -> Result<()> {
        let objects: &Vec<_> = &objects.iter().filter(|object| object.hooks.is_empty()).cloned().collect();
        let look = || async move {
            match self.look(objects, secrets).await? {
                None => Ok(self.cluster.inspector.silent_webhook(objects).await?),
                reason => Ok(reason),
            }
        };
        self.until("ready", look).await
    }

    /// Until `look` has no more reason to wait.
    pub async fn until<F: Future<Output = Result<Option<String>>>>(
        &self,
        goal: &str,
        look: impl Fn() -> F,
    ) -> Result<()> {
        let tell = |reason| self.progress.step(self.step, |step| step.waiting = Some(reason));
        let Some(reason) = wait(self.progress, self.timeout, look, tell).await? else { return Ok(()) };
        let message = format!("It was not {goal} within {} s. {reason}", self.timeout.as_secs());
        Err(Problem::new(ProblemCode::Install, message).hint("If it only needs longer, raise its “timeout”."))
    }
}

/// Tells each new reason that `look` gives to wait, and returns the one that outlasts the timeout.
pub(super) async fn wait<F: Future<Output = Result<Option<String>>>>(
    progress: &Progress,
    timeout: Duration,
    look: impl Fn() -> F,
    tell: impl Fn(String),
) -> Result<Option<String>> {
    // A control plane that is being scaled drops a request now and then.
    let tolerate = |problem: Problem| match problem.code {
        ProblemCode::Unreachable => Ok(Some(problem.message)),
        _ => Err(problem),
    };
    let (started, mut told) = (Instant::now(), String::new());
    let work = async {
        while let Some(reason) = look().await.or_else(tolerate)? {
            if started.elapsed() > timeout {
                return Ok(Some(reason));
            }
            if reason != told {
                told.clone_from(&reason);
                tell(reason);
            }
            sleep((started.elapsed() / 30).clamp(LOOK_EVERY, ASK_NEW_CLUSTER_EVERY)).await;
        }
        Ok(None)
    };
    progress.unless_stopped(work).await
}
