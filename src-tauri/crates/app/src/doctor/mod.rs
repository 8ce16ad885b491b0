//! The connection check: each step on the way to a working cluster, up to the first that fails.

mod access;
mod case;
mod credentials;
mod fix;
mod network;

use std::sync::Arc;
use std::time::Duration;

use fitout_cloud::Advice;
use fitout_cluster::{Prompts, Session, trace};
use serde::Serialize;
use tokio::time::timeout;
use ts_rs::TS;

use self::case::Case;
pub use self::fix::Fix;
use crate::{App, Result};

/// Long enough for `az` or `gcloud`, and short of the ten seconds in which a check should end.
const SIGN_IN_PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "CheckStep")]
pub enum Step {
    Credentials,
    Dns,
    Route,
    Tls,
    Authentication,
    Identity,
    Permissions,
    Nodes,
    /// What the cloud says, where it was asked.
    Cloud,
}

#[derive(Debug, Serialize, TS)]
#[ts(rename = "ConnectionCheck")]
pub struct Check {
    pub check: Step,
    pub ok: bool,
    pub message: String,
    pub hint: Option<String>,
    /// Another program's own words.
    pub detail: Option<String>,
    /// To paste into the module.
    pub terraform: Option<String>,
    /// The likeliest first.
    pub fixes: Vec<Fix>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Checkup {
    pub checks: Vec<Check>,
    pub can_ask_cloud: bool,
}

/// What a step found, or its failure.
type Verdict = std::result::Result<String, Box<Check>>;

impl Check {
    fn passed(check: Step, message: String) -> Self {
        Self { check, ok: true, message, hint: None, detail: None, terraform: None, fixes: Vec::new() }
    }

    fn failed(check: Step, message: impl Into<String>, hint: impl Into<String>) -> Box<Self> {
        Box::new(Self { ok: false, hint: Some(hint.into()), ..Self::passed(check, message.into()) })
    }

    fn advised(check: Step, Advice { message, hint, terraform }: Advice) -> Box<Self> {
        Box::new(Self { terraform, ..*Self::failed(check, message, hint) })
    }

    fn with(mut self: Box<Self>, fixes: impl IntoIterator<Item = Fix>) -> Box<Self> {
        self.fixes.extend(fixes);
        self
    }
}

/// The checks so far.
#[derive(Default)]
struct Record(Vec<Check>);

impl Record {
    /// Nothing, once a step has failed.
    fn add(&mut self, step: Step, verdict: Verdict) -> Option<()> {
        let is_ok = verdict.is_ok();
        self.0.push(verdict.map_or_else(|failed| *failed, |message| Check::passed(step, message)));
        is_ok.then_some(())
    }
}

impl App {
    /// Steps that do not depend on each other run at once. The cloud's API is asked only if `asks_cloud`.
    pub async fn check_connection(self: &Arc<Self>, context: &str, asks_cloud: bool) -> Result<Checkup> {
        let connection = self.kubeconfig.read()?.context(context)?.connection()?;
        let opening = timeout(SIGN_IN_PATIENCE, Session::open(context, connection.clone(), Prompts::Never));
        // A failure of the credentials is told at once, however long the network takes.
        let traced = connection.clone();
        let tracing = tokio::spawn(async move { trace(&traced).await });
        let (case, session) = tokio::join!(Case::gather(self, context, &connection, asks_cloud), opening);
        let (session, mut record) = (session.ok(), Record::default());
        async {
            record.add(Step::Credentials, credentials::judge(&case, session.as_ref()))?;
            network::judge(&case, &tracing.await.ok()?, &mut record)?;
            access::judge(&case, session.as_ref()?.as_ref().ok()?, &mut record).await
        }
        .await;
        case.cloud_verdict().map(|verdict| record.add(Step::Cloud, verdict));
        Ok(Checkup { checks: record.0, can_ask_cloud: case.can_ask_cloud() })
    }
}

/// A clause as a sentence.
fn sentence(clause: impl ToString) -> String {
    let clause = clause.to_string();
    // Programs and hosts are spelled in lower case wherever they stand.
    let is_name =
        clause.split(' ').next().is_some_and(|word| word.contains('.') || ["az", "gcloud", "aws"].contains(&word));
    let mut letters = clause.chars();
    let first = letters.next().map(|first| if is_name { first } else { first.to_ascii_uppercase() });
    format!("{}{}.", String::from_iter(first), letters.as_str().trim_end_matches('.'))
}

/// To the minute, in the user's own zone.
fn when(time: jiff::Timestamp) -> String {
    time.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}
