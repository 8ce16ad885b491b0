//! `login`, `logout` and `identities`.

use fitout_app::{App, Attendant, Candidate, Choice, Identity, Invitation, Problem, ProblemCode, Result};

use crate::args::Format;
use crate::args::clusters::WhichCluster;
use crate::args::sign_in::{LoginArgs, LogoutArgs, Whom};
use crate::{output, prompt};

pub fn attendant(has_terminal: bool) -> Attendant<'static> {
    fn ask(device: &str) -> Option<String> {
        Some(prompt::ask(&format!("MFA code for {device}: ")))
    }
    Attendant { has_terminal, mfa_code: if has_terminal { Some(&ask) } else { None } }
}

fn identity(app: &App, whom: &Whom) -> Result<Identity> {
    match &whom.identity {
        Some(_) if whom.target.context.is_some() => {
            Err(Problem::new(ProblemCode::Invalid, "Name a context or an identity, and not both."))
        }
        Some(identity) => Ok(identity.clone()),
        None => app.identity_of(&app.resolve_context(whom.target.context.as_deref())?),
    }
}

pub async fn login(app: &App, args: &LoginArgs) -> Result<()> {
    let identity = identity(app, &args.whom)?;
    let invite = |Invitation { url, code }| {
        let code = code.map_or(String::new(), |code| format!("\nThe code is {code}"));
        output::progress(&format!("To sign in, open {url}{code}"));
    };
    let notes = app.login(&identity, attendant(prompt::is_possible()), !args.no_browser, invite).await?;
    done(&format!("Signed in with {identity}."), &notes);
    Ok(())
}

pub async fn logout(app: &App, args: &LogoutArgs) -> Result<()> {
    if args.all {
        return app
            .logout_all()
            .await
            .map(|()| done("Signed out of every context, and dropped every cached token.", &[]));
    }
    let identity = identity(app, &args.whom)?;
    done(&format!("Signed out of {identity}."), &app.logout(&identity).await?);
    Ok(())
}

fn done(what: &str, notes: &[String]) {
    output::result(what);
    notes.iter().for_each(|note| output::progress(&format!("note: {note}")));
}

pub fn identities(app: &App, which: &WhichCluster, format: Format) -> Result<()> {
    let scan = app.scan(std::slice::from_ref(&which.path), which.remote)?;
    let candidates = app.identities(&scan, which.cluster.as_deref(), &Choice::default())?.candidates;
    if format.json {
        output::json(&candidates);
    } else {
        let row = |it: Candidate| [it.name, it.role.unwrap_or("-".into()), it.reason.unwrap_or_default()];
        output::table(["IDENTITY", "ROLE", "WHY"], candidates.into_iter().map(row), "");
    }
    Ok(())
}
