//! Previews and runs an install or upgrade.

use std::process::Stdio;

use super::attend::Run;
use super::{Level, Request, failure, log};
use crate::preflight::apis;
use crate::record::is_too_large_to_store;
use crate::{Check, Error, Failure, FailureKind, Finding, Helm, Record, Remedy, Secrets};

pub struct Preview {
    pub record: Record,
    pub warnings: Vec<String>,
    /// What it went without, as a phrase.
    pub untried: Option<&'static str>,
}

impl Helm {
    /// Renders the release against the cluster, and changes nothing. A failure may carry findings.
    pub async fn preview(&self, request: &Request, secrets: &Secrets) -> Result<Preview, Error> {
        let failure = match self.dry_run(request, "--dry-run=server", secrets).await {
            Err(Error::Failed(failure)) => *failure,
            outcome => return outcome,
        };
        let check = match failure.kind {
            FailureKind::MissingKind if failure.detail.contains("current release manifest") => Check::Apis,
            FailureKind::MissingKind => return self.preview_despite(failure, request, secrets).await,
            _ if failure.detail.contains("chart requires kubeVersion") => Check::Version,
            _ => return Err(Error::Failed(Box::new(failure))),
        };
        Err(as_finding(check, failure))
    }

    /// A dry run installs no CRDs, so the server cannot know the kinds that the chart itself brings.
    async fn preview_despite(&self, unknown: Failure, request: &Request, secrets: &Secrets) -> Result<Preview, Error> {
        let brings_crds = !request.is_upgrade && !request.options.remedies.contains(&Remedy::SkipCrds);
        let missing = apis::missing_in(&unknown.detail).into_iter();
        let lacking = missing.filter(|(_, kind)| !(brings_crds && request.chart.may_define(kind)));
        let findings: Vec<_> = lacking.map(|(api_version, kind)| apis::unknown_kind(api_version, kind)).collect();
        if let Some(&Finding { hint, .. }) = findings.first() {
            let message = findings.iter().map(|finding| finding.message.as_str()).collect::<Vec<_>>().join(" ");
            return Err(Error::Failed(Box::new(Failure { message, hint, findings, ..unknown })));
        }
        let untried = Some("rendering against the cluster, which lacks the chart's CRDs");
        Ok(Preview { untried, ..self.dry_run(request, "--dry-run=client", secrets).await? })
    }

    async fn dry_run(&self, request: &Request, mode: &str, secrets: &Secrets) -> Result<Preview, Error> {
        // Helm would stop at the first object of another's. The preflight names them all, and whose they are.
        let mut command = request.command(self, &[mode, Remedy::TakeOwnership.flag()]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let output = self
            .spawn(command, Some(&request.values))
            .await?
            .wait_with_output()
            .await
            .map_err(|cause| self.cannot_run(cause))?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stdout = String::from_utf8_lossy(&output.stdout);
        let record = printed_record(&stdout).filter(|_| output.status.success());
        let record = record.ok_or_else(|| failure::explain(&stderr, secrets, failure::IN_INSTALL))?;
        if is_too_large_to_store(&stdout) {
            let failure =
                failure::read("its record is over 1 MiB (1048576 bytes) when compressed", secrets, failure::IN_INSTALL);
            return Err(as_finding(Check::Size, failure));
        }
        let warnings = stderr
            .lines()
            .filter_map(log::read)
            .filter(|(level, text)| *level != Level::Info && !text.contains("contains CRDs"));
        Ok(Preview { record, warnings: warnings.map(|(_, text)| secrets.mask_text(&text)).collect(), untried: None })
    }

    /// Installs and waits until the release is ready, or `cancel` ends.
    pub async fn install(
        &self,
        request: &Request,
        secrets: &Secrets,
        cancel: impl Future<Output = ()>,
        say: impl FnMut(Level, String),
    ) -> Result<(), Error> {
        let (command, log_file) = (request.command(self, &["--debug"]), request.options.log_file.as_deref());
        let run = Run { command, values: Some(&request.values), log_file, secrets, otherwise: failure::IN_INSTALL };
        self.attend(run, cancel, say).await
    }
}

fn as_finding(check: Check, failure: Failure) -> Error {
    let findings = vec![Finding::blocker(check, &failure.message, failure.hint)];
    Error::Failed(Box::new(Failure { findings, ..failure }))
}

/// Helm may print warnings or `Pulled:` lines ahead of its JSON.
pub(crate) fn printed_record(stdout: &str) -> Option<Record> {
    serde_json::from_str(stdout.lines().rfind(|line| line.starts_with('{'))?).ok()
}
