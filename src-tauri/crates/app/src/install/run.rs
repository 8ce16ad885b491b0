//! Starts a reviewed install.

use std::sync::Arc;

use fitout_helm::{Level, Target};

use super::Progress;
use super::review::Reviewed;
use crate::provenance::Provenance;
use crate::{App, Problem, ProblemCode, Result, lock};

impl App {
    /// Returns the install's id at once. It is refused if anything that was reviewed has changed since.
    pub async fn start_install(self: &Arc<Self>, review: u32, confirmation: Option<&str>) -> Result<u32> {
        let closed = || Problem::new(ProblemCode::Conflict, "That review is no longer open.").hint("Review it again.");
        let reviewed = lock(&self.installs).reviews.get(review).cloned().ok_or_else(closed)?;
        if let Some(wanted) = reviewed.confirmation.as_deref().filter(|wanted| confirmation != Some(wanted)) {
            let message = format!("What was typed is not “{wanted}”, so nothing was changed.");
            return Err(Problem::new(ProblemCode::NeedsConfirmation, message).hint("Type that name to confirm."));
        }
        let (app, plan) = (self.clone(), reviewed.plan.clone());
        self.start_change(plan, confirmation, |progress| async move { app.install(&reviewed, &progress).await }).await
    }

    async fn install(&self, reviewed: &Reviewed, progress: &Progress) -> Result<()> {
        let say = |level, text| progress.say(level, text);
        let helm = self.helm().await?;
        let outcome = helm.install(&reviewed.request, &reviewed.plan.secrets, progress.cancelled(), say).await;
        if let Err(problem) = self.remember_source(reviewed).await {
            say(Level::Warning, format!("The chart's source was not recorded. {}", problem.message));
        }
        Ok(outcome?)
    }

    /// A failed revision has a source too, which the next try starts from.
    async fn remember_source(&self, Reviewed { request, plan, .. }: &Reviewed) -> Result<()> {
        let Target { namespace, name, .. } = &plan.target;
        let latest = plan.cluster.latest_if_any(namespace, name).await?.map(|record| record.release().revision);
        let Some(revision) = latest.filter(|_| latest != plan.latest_revision) else { return Ok(()) };
        let server = plan.cluster.session.connection().server();
        self.record_provenance(server, namespace, name, Some(Provenance::of(request, revision)))
    }
}
