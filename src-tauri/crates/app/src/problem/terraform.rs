//! The next step for each way in which a run of Terraform fails.

use fitout_runs::{Diagnostic, Error};

use super::Problem;
use super::ProblemCode::{Conflict, NotFound, Terraform};

/// By words of Terraform's summary.
const HINTS: [(&str, &str); 5] = [
    (
        "acquiring the state lock",
        "Wait for the other run to end. If it has died, the details give the ID for `force-unlock`.",
    ),
    ("Saved plan is stale", "The state has changed since this plan was made. Plan again."),
    ("save state", "Do not apply again yet: push errored.tfstate, in the module's folder, with `state push`."),
    ("persist state", "Do not apply again yet: push errored.tfstate, in the module's folder, with `state push`."),
    ("Backend configuration changed", "Run `init` in a terminal, to choose between -migrate-state and -reconfigure."),
];

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let problem = Self::new(Terraform, &error);
        match error {
            Error::Busy(_) => Self { code: Conflict, ..problem }.hint("Wait for that run to end, or cancel it."),
            Error::Outdated => Self { code: Conflict, ..problem },
            Error::NoProgram(_) => Self { code: NotFound, ..problem }.hint("Install it, or put it on PATH."),
            Error::NoWorkspace { program, .. } => {
                Self { code: NotFound, ..problem }.hint(format!("Create it with `{program} workspace new`."))
            }
            Error::Io { .. } => problem.hint("Check the permissions and free space of Fitout's folder."),
            Error::Reported(errors) => {
                let known = HINTS.iter().find(|(words, _)| errors.iter().any(|error| error.summary.contains(words)));
                Self { hint: known.map(|(_, hint)| (*hint).into()), detail: detail_of(&errors), ..problem }
            }
            Error::NoStages(errors) => Self { detail: detail_of(&errors), ..problem }
                .hint("Give that count or for_each a value that the configuration itself sets."),
            Error::Vanished { step, last_lines } => Self { detail: Some(last_lines), ..problem }.hint(match step {
                "apply" => {
                    "If it was killed, state may lack what it was creating, and its lock may remain. Plan again to see."
                }
                _ => "Its last lines may say why.",
            }),
            Error::UnreadablePlan(words) => Self { detail: Some(words), ..problem },
        }
    }
}

/// The first error's summary is the message already.
fn detail_of(errors: &[Diagnostic]) -> Option<String> {
    let described = errors.iter().enumerate().map(|(at, error)| match at {
        0 => error.detail.trim().to_owned(),
        _ => format!("{}\n{}", error.headline(), error.detail.trim()),
    });
    Some(described.collect::<Vec<_>>().join("\n\n").trim().to_owned()).filter(|detail| !detail.is_empty())
}
