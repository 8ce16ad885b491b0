//! Commands that make, plan, apply, tear down and export a stack.

use std::path::PathBuf;

use fitout_helm::ObjectChange;
use fitout_stack::{Export, Format};

use crate::stack::{Candidate, Captured, Intent, Pick, StackOverview, StackRun, StackTarget};

commands! { app;
    stack(cluster: String) -> StackOverview = app.stack(&cluster)?;
    stack_runs() -> Vec<StackRun> = app.stack_runs();
    stack_changes(run: u32, step: String) -> Vec<ObjectChange> = app.stack_changes(run, &step);
    plan_stack(target: StackTarget, intent: Intent) -> u32 = app.plan_stack(target, intent)?;
    start_stack(run: u32, confirmation: Option<String>, also: Vec<String>) -> () =
        app.start_stack(run, confirmation.as_deref(), also)?;
    stop_stack(run: u32) -> () = app.stop_stack(run);
    set_stack_automatic(cluster: String, enabled: bool) -> () = app.set_stack_automatic(&cluster, enabled)?;
    dismiss_stack_offer(cluster: String) -> () = app.dismiss_stack_offer(&cluster);
    stack_candidates(context: String) -> Vec<Candidate> = app.stack_candidates(&context, None).await?;
    capture_stack(context: String, picks: Vec<Pick>) -> Captured = app.capture_stack(&context, None, &picks).await?;
    export_stack(cluster: String, format: Format, to: Option<PathBuf>) -> Export =
        app.export_stack(&StackTarget { cluster: Some(cluster), ..Default::default() }, format, None, to.as_deref())?;
}
