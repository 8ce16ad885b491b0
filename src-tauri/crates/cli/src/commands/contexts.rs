//! `contexts`, `use`, `import`, `undo` and `shell`.

use std::path::Path;
use std::process::ExitCode;

use fitout_app::{App, Context, Result};

use crate::args::Format;
use crate::args::contexts::ContextAction;
use crate::output::{self, word};

pub fn list(app: &App, format: Format) -> ExitCode {
    let listed = app.contexts(&app.scan_origins());
    let row = |context: &Context| {
        let marks = [(context.production, "production"), (context.gone, "cluster destroyed")];
        let notes: Vec<_> = marks.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        let [namespace, server] =
            [&context.namespace, &context.server].map(|text| text.clone().unwrap_or_else(|| "-".into()));
        [format!("{} {}", if context.current { '*' } else { ' ' }, context.name), namespace, server, notes.join(", ")]
    };
    if format.json {
        output::json(&listed.contexts);
    } else if listed.problems.is_empty() || !listed.contexts.is_empty() {
        output::table(
            ["  NAME", "NAMESPACE", "SERVER", ""],
            listed.contexts.iter().map(row),
            "No contexts. `fitout connect` adds one.",
        );
    }
    output::problems(&listed.problems, format.json)
}

pub fn edit(app: &App, action: ContextAction) -> Result<()> {
    let done = match action {
        ContextAction::Rename { name, new_name } => {
            app.rename_context(&name, &new_name)?;
            format!("Renamed {name} to {new_name}.")
        }
        ContextAction::Remove { names } => {
            app.remove_contexts(&names)?;
            format!("Removed {}.", names.join(", "))
        }
        ContextAction::Namespace { name, namespace: None, format } => {
            let namespaces = crate::block_on(app.namespaces(&name))?;
            if format.json { output::json_line(&namespaces) } else { namespaces.join("\n") }
        }
        ContextAction::Namespace { name, namespace: Some(namespace), .. } => {
            app.set_namespace(&name, &namespace)?;
            format!("{name} now uses the namespace {}.", app.default_namespace(&name)?)
        }
        ContextAction::Production { name, off } => {
            app.set_production(&name, !off)?;
            format!("{name} is {} as production.", if off { "no longer marked" } else { "marked" })
        }
        ContextAction::Export { name, output: None } => app.export_context(&name)?,
        ContextAction::Export { name, output: Some(file) } => {
            app.export_context_to(&name, &file)?;
            format!("Wrote {}.", file.display())
        }
        ContextAction::Tidy { remove, format } => return tidy(app, remove, format),
    };
    output::result(&done);
    Ok(())
}

fn tidy(app: &App, remove: bool, format: Format) -> Result<()> {
    let clutter = app.clutter(&app.scan_origins())?;
    if format.json {
        output::json(&clutter);
    } else {
        let rows = clutter.iter().map(|entry| [word(entry.kind), entry.name.clone(), entry.reason.clone()]);
        output::table(["KIND", "NAME", "REASON"], rows, "There is nothing to tidy.");
    }
    if clutter.is_empty() {
        return Ok(());
    }
    if remove {
        app.tidy(&clutter)?;
        output::progress("Removed these. `fitout undo` brings them back.");
    } else {
        output::progress("Run again with --remove to remove these.");
    }
    Ok(())
}

pub fn switch(app: &App, name: &str) -> Result<()> {
    let name = if name == "-" {
        app.use_previous_context()?
    } else {
        app.use_context(name)?;
        name.into()
    };
    let warning = if app.is_production(&name).unwrap_or(false) { ", which is production" } else { "" };
    output::result(&format!("Switched to {name}{warning}."));
    Ok(())
}

pub fn import(app: &App, file: &Path) -> Result<()> {
    let names = app.import_file(file)?;
    output::result(&if names.is_empty() {
        "Your kubeconfig has all of these already.".into()
    } else {
        format!("Imported {}.", names.join(", "))
    });
    Ok(())
}

pub fn undo(app: &App, skip: bool) -> Result<()> {
    output::result(&if skip { format!("Skipped: {}.", app.skip_undo()?) } else { format!("Undone: {}.", app.undo()?) });
    Ok(())
}

pub async fn shell(app: &App, name: &str) -> Result<ExitCode> {
    let name = app.resolve_context(Some(name))?;
    output::progress(&format!("This shell is pinned to {name}. `exit` leaves it."));
    let (status, kept) = app.run_shell(&name).await?;
    if let Some(file) = kept {
        output::progress(&format!(
            "Clusters were added in that shell. To keep them, run `fitout import` on {}",
            file.display()
        ));
    }
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
