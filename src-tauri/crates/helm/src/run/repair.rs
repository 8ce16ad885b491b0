//! Rolls back, tests or uninstalls a release.

use std::path::PathBuf;
use std::time::Duration;

use fitout_platform::process::shell_word;

use super::attend::Run;
use super::failure::Explanation;
use super::{Level, Target};
use crate::{Error, FailureKind, Helm, Secrets};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Rollback {
        revision: u32,
        /// Until the objects are ready.
        waits: bool,
        /// Where that revision was applied on the server, fields that others changed since must be taken back.
        is_server_side: bool,
    },
    Test,
    Uninstall,
}

pub struct Invocation {
    pub kubeconfigs: Vec<PathBuf>,
    pub target: Target,
    pub verb: Verb,
    /// How long Helm waits for each hook, and for the objects.
    pub timeout: Duration,
}

impl Invocation {
    /// The same operation as a command to copy.
    pub fn command_line(&self) -> String {
        let words = self.target.program().chain(self.arguments()).chain(self.target.flags());
        words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ")
    }

    /// A release's name never begins with a dash.
    fn arguments(&self) -> Vec<String> {
        let name = self.target.name.clone();
        let mut words = match self.verb {
            Verb::Rollback { revision, waits, is_server_side } => {
                let flags = [waits.then_some("--wait"), is_server_side.then_some("--force-conflicts")];
                let flags = flags.into_iter().flatten().map(Into::into);
                ["rollback".into(), name, revision.to_string()].into_iter().chain(flags).collect()
            }
            Verb::Test => vec!["test".into(), name],
            Verb::Uninstall => vec!["uninstall".into(), name, "--wait".into()],
        };
        words.push(format!("--timeout={}s", self.timeout.as_secs()));
        words
    }

    fn otherwise(&self) -> Explanation {
        let (what, hint) = match self.verb {
            Verb::Rollback { .. } => ("Helm could not roll back", "Try another revision, or upgrade."),
            Verb::Test => ("A test failed", "Read the log of the test's pod."),
            Verb::Uninstall => ("Helm could not uninstall the release", "Remove the cause, and uninstall again."),
        };
        (FailureKind::Other, what, hint)
    }
}

impl Helm {
    /// Helm does not catch an interruption here: when `cancel` ends, it leaves the record as it stands.
    pub async fn invoke(
        &self,
        invocation: &Invocation,
        secrets: &Secrets,
        cancel: impl Future<Output = ()>,
        say: impl FnMut(Level, String),
    ) -> Result<(), Error> {
        super::check_release_name(&invocation.target.name)?;
        let mut command = self.on_cluster(&invocation.kubeconfigs, &invocation.target);
        command.args(invocation.arguments()).arg("--debug");
        let run = Run { command, values: None, log_file: None, secrets, otherwise: invocation.otherwise() };
        match self.attend(run, cancel, say).await {
            // Helm speaks of a test that failed as of an object that is not ready.
            Err(Error::Failed(failure)) if invocation.verb == Verb::Test && failure.kind == FailureKind::NotReady => {
                let (kind, what, hint) = invocation.otherwise();
                let cause = failure.message.split_once(": ").map_or("", |(_, cause)| cause);
                Err(Error::failed(kind, format!("{what}: {cause}"), hint, failure.detail))
            }
            outcome => outcome,
        }
    }
}
