//! What the server says: whether it knows the user, as whom, what they may do, and whether it has nodes.

use std::time::Duration;

use fitout_cluster::{Cause, Error, Nodes, Session, User};
use fitout_identity::Identity;
use fitout_terraform::Provider;
use jiff::SignedDuration;
use tokio::time::timeout;

use super::{Case, Check, Fix, Record, Step, Verdict, sentence};
use crate::Problem;

const PATIENCE: Duration = Duration::from_secs(5);
const STS_PATIENCE: Duration = Duration::from_secs(3);
/// What AWS and Entra put up with.
pub const SKEW: SignedDuration = SignedDuration::from_mins(5);
/// The name in GKE's legacy client certificate.
const GKE_LEGACY_USER: &str = "client";

/// Nothing if the server took too long.
type Answer<T> = Option<Result<T, Error>>;

async fn in_time<T>(request: impl Future<Output = T>) -> Option<T> {
    timeout(PATIENCE, request).await.ok()
}

pub async fn judge(case: &Case, session: &Session, record: &mut Record) -> Option<()> {
    let namespace = session.default_namespace();
    let rights = async {
        // Helm keeps its releases in Secrets.
        tokio::try_join!(
            session.may("*", "*", None),
            session.may("list", "secrets", None),
            session.may("list", "secrets", Some(namespace)),
            session.may("create", "secrets", Some(namespace)),
        )
    };
    let (lead, user) = tokio::join!(in_time(session.clock_lead()), in_time(session.user()));

    let lead = lead.flatten().filter(|lead| lead.abs() > SKEW).map(|lead| {
        let side = if lead.is_negative() { "behind" } else { "ahead of" };
        format!("This computer's clock is {} minutes {side} the server's.", (lead.abs().as_secs() + 30) / 60)
    });
    let user = match user {
        Some(Err(Error { cause: Cause::Unauthorized, .. })) => {
            return record.add(Step::Authentication, Err(rejected(case, lead).await));
        }
        Some(Err(Error { cause: Cause::Forbidden(words), .. })) if words.contains("\"system:anonymous\"") => {
            let hint = "Connect again, or give the context a user.";
            let check = Check::failed(Step::Authentication, "The server got no credentials that it knows.", hint);
            return record.add(Step::Authentication, Err(check.with(case.reconnect_fix())));
        }
        Some(Err(Error { cause: Cause::NotFound(_) | Cause::Forbidden(_), .. })) => None,
        other => match answered(Step::Authentication, other) {
            Ok(user) => Some(user),
            Err(check) => return record.add(Step::Authentication, Err(check)),
        },
    };
    let accepted = ["The server accepts the credentials."].into_iter().chain(lead.as_deref());
    record.add(Step::Authentication, Ok(accepted.collect::<Vec<_>>().join(" ")))?;
    record.add(Step::Identity, Ok(user.as_ref().map_or("The server does not say who you are.".into(), introduce)))?;
    let name = user.map(|user| user.name).or(session.certificate().map(|certificate| certificate.name.clone()));
    let (rights, nodes) = tokio::join!(in_time(rights), in_time(session.nodes()));
    record.add(Step::Permissions, permissions(case, session, name.as_deref().unwrap_or("Your user"), rights))?;
    record.add(Step::Nodes, judge_nodes(case, nodes))
}

fn answered<T>(step: Step, answer: Answer<T>) -> Result<T, Box<Check>> {
    let late =
        || Check::failed(step, "The server did not answer in time.", "It may be overloaded or upgrading. Try again.");
    answer.ok_or_else(late)?.map_err(|error| {
        let (message, Problem { hint, detail, .. }) = (sentence(&error.cause), error.into());
        Box::new(Check { detail, ..*Check::failed(step, message, hint.unwrap_or_default()) })
    })
}

fn introduce(User { name, groups }: &User) -> String {
    let groups: Vec<_> = groups.iter().map(String::as_str).filter(|group| *group != "system:authenticated").collect();
    match groups.len() {
        0 => format!("You are {name}."),
        1..=4 => format!("You are {name}, in {}.", groups.join(", ")),
        many => format!("You are {name}, in {many} groups."),
    }
}

async fn rejected(case: &Case, lead: Option<String>) -> Box<Check> {
    let failed = |message: String, hint: &str| Check::failed(Step::Authentication, message, hint);
    if let Some(lead) = lead {
        return failed(format!("{lead} So the credentials look out of date to it."), "Set the clock.");
    }
    let has_identity = case.request.is_some() || fitout_cloud::uses_identity(&case.as_written);
    let uses_plugin = fitout_cluster::plugin_of(&case.connection.user).is_some();
    let check = match case.identity().filter(|_| has_identity) {
        // A cloud's token that was pasted into a kubeconfig lasts an hour at most.
        Some(_) if !uses_plugin => {
            let message =
                "The server rejects the token or certificate that the kubeconfig holds, which has probably expired.";
            match case.own_token() {
                Some(request) => {
                    let hint = format!("Let Fitout get fresh tokens instead, with {}.", request.identity());
                    failed(message.into(), &hint).with([Fix::OwnToken])
                }
                None => failed(message.into(), "Get new ones, and connect again."),
            }
        }
        Some(Identity::Eks(identity)) => {
            let caller = timeout(STS_PATIENCE, async { identity.chain()?.caller().await }).await;
            match caller.ok() {
                Some(Ok(caller)) => Check::advised(Step::Authentication, case.knowledge().not_admitted(&caller)),
                Some(Err(error)) => {
                    let message = format!("The server rejects {identity}. {}", sentence(error));
                    failed(message, "Renew those credentials, or connect with another identity.")
                }
                None => failed(format!("The server rejects {identity}."), "Give it an access entry, or use another."),
            }
        }
        Some(identity) => {
            let hint = match identity {
                Identity::Aks(_) => "Sign in with an account in the cluster's tenant.",
                _ => "Sign in again, or connect with another identity.",
            };
            failed(format!("The server rejects the token from {identity}."), hint)
                .with(case.request.as_ref().map(|_| Fix::SignIn))
        }
        None => failed(
            "The server rejects the credentials.".into(),
            "They have expired or been revoked, or are another cluster's. Get new ones, and connect again.",
        ),
    };
    check.with(case.reconnect_fix())
}

fn permissions(case: &Case, session: &Session, user: &str, rights: Answer<(bool, bool, bool, bool)>) -> Verdict {
    let namespace = session.default_namespace();
    let can = match answered(Step::Permissions, rights)? {
        (true, ..) => Some("do everything".into()),
        (_, true, _, true) => Some(format!("list releases in every namespace, and install in {namespace}")),
        (_, true, ..) => Some(format!("list releases in every namespace, but not install in {namespace}")),
        (_, _, true, true) => Some(format!("list and install releases in {namespace}")),
        (_, _, true, _) => Some(format!("list releases in {namespace}, but not install there")),
        _ => None,
    };
    if let Some(can) = can {
        return Ok(format!("You may {can}."));
    }
    let is_like_legacy = user == GKE_LEGACY_USER && session.certificate().is_some();
    if let Some(request) = case.own_token().filter(|_| is_like_legacy && case.cluster().provider == Provider::Gke) {
        let message = "This is GKE's legacy client certificate. It logs in as “client”, which has no role binding.";
        let hint = format!("Switch to a Google token, from {}.", request.identity());
        return Err(Check::failed(Step::Permissions, message, hint).with([Fix::OwnToken]));
    }
    let message = format!("{user} may not list Secrets in {namespace}, which is where Helm keeps its releases.");
    let hint = "Have a role bound to that user, or set the context's namespace to one that you may use.";
    let guess = " If this is a GKE cluster, that is its legacy certificate: connect from its Terraform state instead.";
    let may_be_gke = is_like_legacy && case.cluster().provider == Provider::Other;
    let mut check = Check::failed(Step::Permissions, message, [hint, if may_be_gke { guess } else { "" }].concat());
    check.terraform = case.knowledge().grant(user);
    Err(check.with(case.reconnect_fix()))
}

fn judge_nodes(case: &Case, nodes: Answer<Nodes>) -> Verdict {
    if let Some(Err(Error { cause: Cause::Forbidden(_), .. })) = nodes {
        return Ok("You may not list them.".into());
    }
    let Nodes { ready, listed, has_more, complaint } = answered(Step::Nodes, nodes)?;
    match (ready, listed) {
        (0, 0) if case.knowledge().has_nodes_on_demand() => {
            Ok("None yet: its cloud starts them when pods need them.".into())
        }
        (0, 0) => Err(Check::failed(
            Step::Nodes,
            "The cluster has no nodes, so no pod can run.",
            "Add a node pool or scale one up. If there is one, its nodes cannot reach the server, or may not join.",
        )),
        (0, _) => {
            let hint = "New nodes are not Ready until the network plugin runs. Install it, or see why it does not.";
            let mut check =
                Check::failed(Step::Nodes, format!("No node is Ready, of {listed}, so no pod can run."), hint);
            check.detail = complaint;
            Err(check)
        }
        _ => Ok(format!("{ready} of {}{listed} Ready.", if has_more { "the first " } else { "" })),
    }
}
