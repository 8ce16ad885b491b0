//! Whether the context has anything to sign in with.

use fitout_cluster::{Cause, Error, Session, plugin_of};
use fitout_platform::process;
use jiff::Timestamp;

use super::access::SKEW;
use super::{Case, Check, Fix, SIGN_IN_PATIENCE, Step, Verdict, sentence, when};
use crate::Problem;

/// `session` is nothing if it took too long.
pub fn judge(case: &Case, session: Option<&Result<Session, Error>>) -> Verdict {
    let failed = |message: String, hint: &str| Check::failed(Step::Credentials, message, hint);
    let program = plugin_of(&case.connection.user).and_then(|exec| exec["command"].as_str());
    // Fitout itself does without the file, but kubectl and Helm cannot.
    if let Some(program) = program.filter(|program| case.request.is_some() && process::find_on_path(program).is_none())
    {
        let message = format!("Fitout's sign-in plugin is missing from {program}, so kubectl and Helm cannot sign in.");
        return Err(failed(message, "Put it back.").with([Fix::RestorePlugin]));
    }
    let session = match session {
        Some(Ok(session)) => session,
        Some(Err(error)) => return Err(refusal(case, error)),
        None => {
            let message = format!("No credentials came within {} seconds.", SIGN_IN_PATIENCE.as_secs());
            return Err(failed(message, "Finish any sign-in that is waiting in your browser, or check your network."));
        }
    };
    let Some(certificate) = session.certificate() else {
        return Ok(match (&case.request, program) {
            (Some(request), _) => format!("A token from {}.", request.identity()),
            (_, Some(program)) => format!("A token from {program}."),
            _ if case.connection.user.0.is_empty() => "The context holds none.".into(),
            _ => "Those that the kubeconfig holds.".into(),
        });
    };
    let (name, now) = (&certificate.name, Timestamp::now());
    if certificate.until < now {
        let message = format!("The client certificate of “{name}” expired on {}.", when(certificate.until));
        let hint = "Have a new one issued, then connect again.";
        return Err(failed(message, hint).with(case.reconnect_fix()));
    }
    // A small lead is the issuer's, and the server may well agree with it.
    if certificate.from.duration_since(now) > SKEW {
        let message = format!("The client certificate of “{name}” is not valid until {}.", when(certificate.from));
        return Err(failed(message, "This computer's clock is probably behind. Set it."));
    }
    Ok(format!("The client certificate of “{name}”, valid until {}.", when(certificate.until)))
}

fn refusal(case: &Case, error: &Error) -> Box<Check> {
    let Problem { mut hint, detail, .. } = error.clone().into();
    let fixes = match &error.cause {
        Cause::SignIn(cause) if cause.is_cured_by_login() => vec![Some(Fix::SignIn), case.reconnect_fix()],
        Cause::SignIn(cause) => {
            hint =
                Some(cause.hint.as_deref().unwrap_or("Correct that, or connect again with another identity.").into());
            vec![case.reconnect_fix()]
        }
        Cause::PluginMissing(_) => match case.own_token() {
            Some(request) => {
                hint = Some(format!("Let Fitout sign in instead, with {}.", request.identity()));
                vec![Some(Fix::OwnToken)]
            }
            None => vec![case.reconnect_fix()],
        },
        _ => vec![case.reconnect_fix()],
    };
    let mut check = Check::failed(Step::Credentials, sentence(&error.cause), hint.unwrap_or_default());
    check.detail = detail;
    check.with(fixes.into_iter().flatten())
}
