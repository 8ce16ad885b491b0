//! `release status`, `logs`, `diff` and `drift`.

use std::collections::{BTreeSet, HashMap};

use fitout_app::values::MovedBinding;
use fitout_app::{
    App, DiffLine, DiffSection, Drift, Health, ObjectDrift, ObjectHealth, Overview, ReleaseId, Result, Trouble,
};
use serde_json::json;

use super::{document, in_local_zone, local_time, summary};
use crate::args::Format;
use crate::output;

pub async fn status(app: &App, id: &ReleaseId, format: Format) -> Result<()> {
    let (detail, Overview { faults, objects, .. }) =
        tokio::try_join!(app.release(&id.context, &id.namespace, &id.name, None, false), app.release_overview(id))?;
    let release = app.with_manager(&id.context, detail.release);
    if format.json {
        output::json(&json!({"release": release, "faults": faults, "objects": objects}));
        return Ok(());
    }
    let [revision, status, chart, updated] = summary(&release);
    let manager = release.manager.map(|it| format!("{} {}", output::word(it.tool), it.name.unwrap_or_default()));
    let facts = [("Status", status), ("Revision", revision), ("Chart", chart), ("Updated", updated)].into_iter();
    let facts = facts.chain([("Helm says", release.description)]).chain(manager.map(|it| ("Managed by", it)));
    output::result(&output::columns(facts.map(|(label, value)| [label.into(), value])));
    for fault in faults {
        let log: String = fault.trouble.log.iter().map(|line| format!("\n  | {line}")).collect();
        let trouble = Trouble { log: Vec::new(), ..fault.trouble };
        output::result(&format!("\n{}: {trouble}{log}", fault.object));
        if !fault.alike.is_empty() {
            output::result(&format!("Likewise: {}", fault.alike.join(", ")));
        }
    }
    output::result(&objects_text(&objects));
    Ok(())
}

/// Those with something to say. An install that failed early lacks dozens, so the missing share a line.
fn objects_text(objects: &[ObjectHealth]) -> String {
    let (mut missing, found): (Vec<_>, Vec<_>) = objects.iter().partition(|it| it.health == Health::Missing);
    missing.retain(|it| it.hooks.is_empty());
    let state =
        |it: &ObjectHealth| [it.kind.clone(), format!("{}: {} {}", it.name, it.summary, it.addresses.join(" "))];
    let rows = found.into_iter().filter(|it| !it.summary.is_empty() || !it.addresses.is_empty()).map(state);
    let absent = match &missing[..] {
        [] => None,
        [one] => Some(format!("{} {}", one.kind, one.name)),
        many => {
            let kinds = BTreeSet::from_iter(many.iter().map(|it| it.kind.as_str()));
            Some(format!("{} objects: {}", many.len(), Vec::from_iter(kinds).join(", ")))
        }
    };
    let table = output::columns(rows.chain(absent.map(|absent| ["Not found".into(), absent])));
    if table.is_empty() { table } else { format!("\n{table}") }
}

pub async fn logs(app: &App, id: &ReleaseId, format: Format) -> Result<()> {
    let page = app.release_logs_so_far(id).await?;
    let sources = page.sources.iter().flatten();
    let previous_until: HashMap<_, _> =
        sources.filter_map(|it| Some(((&it.pod, &it.container), it.previous_until.as_ref()?))).collect();
    let lines = page.lines.iter().map(|line| {
        (line, previous_until.get(&(&line.pod, &line.container)).is_some_and(|until| line.time <= **until))
    });
    if format.json {
        output::json(&Vec::from_iter(lines.map(|(line, is_previous)| {
            let mut json = json!(line);
            json["previous"] = is_previous.into();
            json
        })));
    } else if page.lines.is_empty() {
        output::progress(&format!("No container of {} has logged anything.", id.name));
    } else {
        output::result(&output::columns(lines.map(|(line, is_previous)| {
            let run = if is_previous { " (previous run)" } else { "" };
            [
                in_local_zone(&line.time, "%F %T").unwrap_or_default(),
                format!("{}/{}{run}", line.pod, line.container),
                line.text.clone(),
            ]
        })));
    }
    Ok(())
}

pub async fn diff(
    app: &App,
    id: &ReleaseId,
    format: Format,
    revisions: (Option<u32>, Option<u32>),
    reveal: bool,
) -> Result<()> {
    let sections = app.release_diff(id, revisions, reveal).await?;
    match format.json {
        true => output::json(&sections),
        false if sections.is_empty() => output::progress("Their values and objects are the same."),
        false => document(&sections_text(&sections)),
    }
    Ok(())
}

pub fn sections_text(sections: &[DiffSection]) -> String {
    let text = |it: &DiffSection| format!("{} {}\n{}", output::word(it.change), it.title, lines_text(&it.lines, 2));
    sections.iter().map(text).collect::<Vec<_>>().join("\n")
}

fn lines_text(lines: &[DiffLine], indent: usize) -> String {
    lines.iter().map(|line| format!("{:indent$}{} {}\n", "", output::word(line.sign), line.text)).collect()
}

/// Returns whether all was compared, and all matches.
pub async fn drift(app: &App, id: &ReleaseId, format: Format) -> Result<bool> {
    let (drift, moved) = tokio::join!(app.release_drift(id), app.moved_bindings(&id.context, &id.namespace, &id.name));
    let Drift { objects, compared, skipped } = drift?;
    // State that cannot be read must not hide what the cluster says.
    let is_whole =
        moved.as_ref().inspect_err(|problem| output::progress(&output::describe("warning", problem))).is_ok();
    let moved = moved.unwrap_or_default();
    let texts: Vec<_> = objects.iter().map(object_text).chain(moved.iter().map(binding_text)).collect();
    match (format.json, &skipped) {
        (true, _) => {
            output::json(&json!({"objects": objects, "bindings": moved, "compared": compared, "skipped": skipped}))
        }
        (false, None) if texts.is_empty() => {
            output::progress(&format!("No drift in {}. Objects compared: {compared}.", id.name))
        }
        (false, _) => _ = output::result(&texts.join("\n")),
    }
    skipped.iter().for_each(|reason| output::progress(reason));
    Ok(texts.is_empty() && skipped.is_none() && is_whole)
}

fn binding_text(MovedBinding { path, reference, installed, now }: &MovedBinding) -> String {
    let now = now.as_deref().unwrap_or("(no longer in state)");
    format!("Value {path}: Terraform has moved on from {reference}\n    - {installed}\n    + {now}\n")
}

fn object_text(ObjectDrift { kind, name, deleted, unreadable, fields }: &ObjectDrift) -> String {
    let mut text = match unreadable {
        Some(reason) => format!("{kind} {name}: not compared: {reason}\n"),
        None => format!("{kind} {name}{}\n", if *deleted { ": deleted" } else { "" }),
    };
    for field in fields {
        let verb = if field.added { "added" } else { "changed" };
        let who = |by| format!("{verb} by {by}, {}", local_time(field.at.as_deref()));
        text += &format!(
            "  {}: {}\n{}",
            field.path,
            field.by.as_ref().map_or("removed".into(), who),
            lines_text(&field.lines, 4)
        );
    }
    text
}
