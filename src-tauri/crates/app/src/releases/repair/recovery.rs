//! The ways out of an operation that was killed, and so holds its release for ever.

use fitout_helm::{Record, Release, ReleaseStatus, Verb};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Problem, ProblemCode, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Recovery {
    Rollback,
    Finish,
    Unlock,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RecoveryChoice {
    pub way: Recovery,
    pub title: String,
    pub detail: String,
    pub chosen: bool,
    #[serde(skip)]
    pub(super) step: Option<Step>,
}

/// What Helm is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Apply(u32),
    Test,
    Uninstall,
}

impl Step {
    pub fn verb(self, next: Option<&Record>, waits: bool) -> Verb {
        match self {
            Self::Apply(revision) => {
                Verb::Rollback { revision, waits, is_server_side: next.is_some_and(Record::is_server_side) }
            }
            Self::Test => Verb::Test,
            Self::Uninstall => Verb::Uninstall,
        }
    }
}

/// The best first, and one of them chosen.
pub(super) fn choices(
    latest: &Record,
    last_good: Option<u32>,
    wanted: Option<Recovery>,
) -> Result<Vec<RecoveryChoice>> {
    let Release { name, revision, status, .. } = latest.release();
    let choice = |way, step, title: String, detail: &str| RecoveryChoice {
        way,
        title,
        detail: detail.into(),
        chosen: false,
        step,
    };
    let unlock = choice(
        Recovery::Unlock,
        None,
        format!("Mark revision {revision} as failed"),
        "Changes no object and keeps its values. You can then upgrade, roll back or uninstall.",
    );
    let back = last_good.map(|good| {
        let detail = format!(
            "Returns to the last revision that succeeded. Revision {revision} and its values stay in the history."
        );
        choice(Recovery::Rollback, Some(Step::Apply(good)), format!("Roll back to revision {good}"), &detail)
    });
    let finish = |title: &str, detail| choice(Recovery::Finish, Some(Step::Apply(revision)), title.into(), detail);
    let mut choices = match status {
        ReleaseStatus::PendingInstall if latest.hook_refs("-install").is_empty() => {
            vec![finish("Finish the install", "Applies all its objects, with the values that it was given."), unlock]
        }
        ReleaseStatus::PendingInstall => {
            vec![
                unlock,
                finish(
                    "Finish the install without its hooks",
                    "Applies all its objects. Its install hooks do not run.",
                ),
            ]
        }
        ReleaseStatus::PendingUpgrade => back.into_iter().chain([unlock]).collect(),
        ReleaseStatus::PendingRollback => {
            let finish = finish("Finish the rollback", "Applies the objects that it was returning to.");
            [finish].into_iter().chain(back).chain([unlock]).collect()
        }
        ReleaseStatus::Uninstalling => {
            let detail = "Deletes what is left of it, and its history.";
            vec![choice(Recovery::Finish, Some(Step::Uninstall), "Finish the uninstall".into(), detail), unlock]
        }
        _ => {
            let message = format!("“{name}” is {status}, and no operation holds it.");
            return Err(
                Problem::new(ProblemCode::Conflict, message).hint("It can be upgraded or rolled back as it is.")
            );
        }
    };
    let Some(at) = choices.iter().position(|choice| wanted.is_none_or(|way| way == choice.way)) else {
        let titles: Vec<_> = choices.iter().map(|choice| choice.title.to_lowercase()).collect();
        return Err(Problem::new(
            ProblemCode::Invalid,
            format!("“{name}” is {status}, and cannot be recovered that way."),
        )
        .hint(format!("You can {}.", titles.join(", or "))));
    };
    choices[at].chosen = true;
    Ok(choices)
}

/// A record names no process, so only its age hints at whether the operation lives.
pub(super) fn may_still_run(release: &Release) -> String {
    let began = release.updated.as_ref().filter(|_| release.status != ReleaseStatus::Uninstalling);
    let age = began.and_then(|time| time.parse().ok()).map(|began| Timestamp::now().duration_since(began).as_mins());
    let since = match age {
        None => String::new(),
        Some(..2) => ", and began a moment ago".into(),
        Some(minutes @ ..120) => format!(", and began {minutes} minutes ago"),
        Some(minutes) => format!(", and began {} hours ago", minutes / 60),
    };
    format!(
        "It is {}{since}. Helm does not record whether that operation still runs: make sure that no terminal or \
         pipeline is at work on it.",
        release.status
    )
}
