//! `doctor` and `proxy`.

use std::process::ExitCode;
use std::sync::Arc;

use fitout_app::{App, Check, Fix, Result};

use crate::args::sign_in::{DoctorArgs, ProxyArgs};
use crate::output::{self, word};

pub async fn run(app: &Arc<App>, args: &DoctorArgs) -> Result<ExitCode> {
    let context = app.resolve_context(args.target.context.as_deref())?;
    let mut checks = app.check_connection(&context, args.ask_cloud).await?.checks;
    if args.fix {
        match checks.iter().flat_map(|check| &check.fixes).find(|fix| fix.is_automatic()) {
            Some(fix) => {
                output::progress(&format!("{}.", app.apply_fix(&context, fix, args.ask_cloud).await?));
                checks = app.check_connection(&context, args.ask_cloud).await?.checks;
            }
            None => output::progress("There is nothing that Fitout can fix by itself."),
        }
    }
    if args.format.json {
        output::json(&checks);
    } else {
        let row =
            |check: &Check| [if check.ok { "ok" } else { "FAILED" }.into(), word(check.check), check.message.clone()];
        let advice = checks.iter().filter(|check| !check.ok).map(advise);
        output::result(
            &[output::columns(checks.iter().map(row))].into_iter().chain(advice).collect::<Vec<_>>().join("\n\n"),
        );
    }
    Ok(if checks.iter().all(|check| check.ok) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn advise(check: &Check) -> String {
    let detail = check.detail.iter().flat_map(|detail| detail.lines()).map(|line| format!("  | {line}"));
    let hint = check.hint.iter().map(|hint| format!("hint: {hint}"));
    // `--fix` makes only the first of the automatic ones.
    let first = check.fixes.iter().position(Fix::is_automatic);
    let offered = check.fixes.iter().enumerate().filter(|(at, fix)| !fix.is_automatic() || Some(*at) == first);
    let terraform = check.terraform.iter().map(|code| format!("\nIn Terraform:\n\n{code}"));
    let commands = offered.filter_map(|(_, fix)| command(fix)).map(|line| format!("  {line}"));
    detail.chain(hint).chain(commands).chain(terraform).collect::<Vec<_>>().join("\n")
}

fn command(fix: &Fix) -> Option<String> {
    Some(match fix {
        Fix::OwnToken | Fix::RestorePlugin | Fix::FollowState | Fix::FollowCloud => "Add --fix to do that.".into(),
        Fix::Endpoint { kind, server } => format!("Add --fix to use its {kind} endpoint, {server}."),
        Fix::AskCloud => "Add --ask-cloud to learn whether it is stopped or has changed.".into(),
        Fix::Proxy => "`fitout proxy URL` sets an HTTP or SOCKS proxy for this cluster.".into(),
        Fix::Reconnect => "`fitout connect` writes the context again; --identity chooses another identity.".into(),
        // The hint has the very command.
        Fix::SignIn => return None,
    })
}

pub fn proxy(app: &App, args: &ProxyArgs) -> Result<()> {
    let context = app.resolve_context(args.target.context.as_deref())?;
    if args.off || args.url.is_some() {
        app.set_proxy(&context, args.url.as_deref())?;
    }
    match app.proxy(&context)? {
        Some(url) => _ = output::result(&url),
        None => output::progress(&format!("{context} has no proxy of its own.")),
    }
    Ok(())
}
