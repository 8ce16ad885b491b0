//! `check`: the mistakes in a Terraform configuration.

use std::process::ExitCode;

use fitout_app::terraform::Finding;
use fitout_app::{App, Result};

use crate::args::Format;
use crate::args::terraform::Module;
use crate::output;

pub fn run(app: &App, module: Module, format: Format) -> Result<ExitCode> {
    let findings = app.check(&module.into())?;
    if format.json {
        output::json(&findings);
    } else if findings.is_empty() {
        output::progress("No findings.");
    } else {
        output::result(&findings.iter().map(describe).collect::<Vec<_>>().join("\n\n"));
    }
    Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn describe(Finding { rule, file, line, message, hint, fix, .. }: &Finding) -> String {
    let fix: String = fix.iter().flat_map(|fix| fix.lines()).map(|line| format!("\n  | {line}")).collect();
    format!("{}:{line}: {}\n  {message}\n  hint: {hint}{fix}", file.display(), output::word(rule))
}
