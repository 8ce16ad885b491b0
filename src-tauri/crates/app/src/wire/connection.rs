//! Commands that connect to a cluster, sign in to it and check the way there.

use crate::sign_in::{SignInOutcome, SignInTarget};
use crate::{Checkup, Choice, ConnectOptions, ConnectPlan, Fix, Invitation, Proposal};

commands! { app;
    plan_connect(cluster: String, admin: bool, choice: Choice) -> ConnectPlan =
        app.plan_connect(&app.watched(), Some(&cluster), &ConnectOptions { admin, choice, ..Default::default() })?;
    connect(cluster: String, admin: bool, make_current: bool, approved: Vec<String>, choice: Choice) -> String =
        app.connect(&app.watched(), Some(&cluster), &ConnectOptions { admin, make_current, approved, choice })?;
    identities(cluster: String, choice: Choice) -> Proposal = app.identities(&app.watched(), Some(&cluster), &choice)?;
    ask_cloud(cluster: String, choice: Choice) -> () = app.ask_cloud(&app.watched(), Some(&cluster), &choice).await?;
    sign_in(target: SignInTarget, code: Option<String>) -> SignInOutcome = app.sign_in(&target, code).await?;
    cancel_sign_in() -> () = app.cancel_sign_in();
    invitation() -> Option<Invitation> = app.invitation();
    open_invitation() -> () = app.open_invitation()?;
    sign_out(context: String) -> Vec<String> = app.logout(&app.identity_of(&context)?).await?;
    check_connection(context: String, asks_cloud: bool) -> Checkup = app.check_connection(&context, asks_cloud).await?;
    apply_fix(context: String, fix: Fix, asks_cloud: bool) -> String = app.apply_fix(&context, &fix, asks_cloud).await?;
    proxy(context: String) -> Option<String> = app.proxy(&context)?;
    set_proxy(context: String, url: Option<String>) -> () = app.set_proxy(&context, url.as_deref())?;
}
