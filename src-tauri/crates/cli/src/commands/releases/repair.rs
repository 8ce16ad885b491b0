//! `release rollback`, `test`, `recover` and `uninstall`: review, ask, run and follow.

use std::sync::Arc;

use fitout_app::{App, Problem, ProblemCode, ReleaseId, Repair, RepairRequest, RepairReview, Result, StopRequests};

use super::inspect::sections_text;
use crate::args::releases::Change;
use crate::args::{Caution, Consent};
use crate::commands::change::{ask, check_confirmation, declined, follow};
use crate::{output, prompt};

pub async fn run(app: &Arc<App>, id: &ReleaseId, change: Change, repair: Repair, deletes_data: bool) -> Result<()> {
    let Change { caution: Caution { dry_run, consent }, timeout, .. } = change;
    check_confirmation(consent.confirm.as_deref(), &id.context)?;
    let review = app.review_repair(id, RepairRequest { repair, deletes_data, timeout }).await?;
    if dry_run {
        output::result(&describe(id, &review, deletes_data));
        return Ok(());
    }
    output::progress(&(describe(id, &review, deletes_data) + "\n"));

    // With --yes, the name on the command line is the one that was typed.
    let asks_name = review.destructive && !consent.yes && prompt::is_possible();
    let name = if asks_name { prompt::ask(&format!("Type {} to go on: ", id.name)) } else { id.name.clone() };
    if name != id.name {
        return Err(declined());
    }
    let context = ask(&id.context, review.production, Consent { yes: consent.yes || asks_name, ..consent })?;
    let stop = StopRequests::listen().map_err(|cause| Problem::new(ProblemCode::Internal, cause))?;
    follow(app, app.start_repair(review.id, Some(&name), context.as_deref()).await?, stop).await
}

fn describe(ReleaseId { context, namespace, .. }: &ReleaseId, review: &RepairReview, deletes_data: bool) -> String {
    let RepairReview { title, server, summary, .. } = review;
    let choices = review.choices.iter().map(|it| {
        let option = format!("{} --by {}", if it.chosen { ">" } else { " " }, output::word(it.way));
        [option, format!("{}. {}", it.title, it.detail)]
    });
    let fates = review
        .fates
        .iter()
        .map(|it| [format!("  {}", output::word(it.outcome)), format!("{} {}", it.kind, it.name), it.note.clone()]);
    let spares_data = review.has_data && !deletes_data;
    let parts = [
        format!("{title}\nin namespace {namespace} on {context} ({server})\n{summary}"),
        output::columns(choices),
        sections_text(&review.diff).trim_end().into(),
        output::columns(fates),
        if spares_data { "--delete-data also deletes those that hold data.".into() } else { String::new() },
    ];
    let warnings = review.warnings.iter().map(|warning| format!("warning: {warning}"));
    parts.into_iter().chain(warnings).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
