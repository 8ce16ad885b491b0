//! Previews and runs an install or upgrade.

use std::process::Stdio;

use super::attend::Run;
use super::{Level, Request, failure, log};
use crate::preflight::apis;
use crate::record::is_too_large_to_store;
use crate::{Error, Failure, FailureKind, Helm, Record, Remedy, Secrets};

pub struct Preview {
    pub record: Record,
    pub warnings: Vec<String>,
}

impl Helm {
    /// Renders the release against the cluster, and changes nothing.
    pub async fn preview(&self, request: &Request, secrets: &Secrets) -> Result<Preview, Error> {
        match self.dry_run(request, "--dry-run=server", secrets).await {
            Err(Error::Failed(failure))
                if failure.kind == FailureKind::MissingKind && !is_about_installed(&failure) =>
            {
                // A dry run installs no CRDs, so the server cannot know the kinds that the chart itself brings.
                let brings_crds = !request.is_upgrade && !request.options.remedies.contains(&Remedy::SkipCrds);
                let missing = apis::missing_in(&failure.detail).into_iter();
                let lacking = missing.filter(|(_, kind)| !(brings_crds && request.chart.may_define(kind)));
                let findings: Vec<_> =
                    lacking.map(|(api_version, kind)| apis::unknown_kind(api_version, kind)).collect();
                if let Some(first) = findings.first() {
                    let message = findings.iter().map(|finding| finding.message.as_str()).collect::<Vec<_>>().join(" ");
                    return Err(Error::failed(failure.kind, message, first.hint, failure.detail));
                }
                let mut preview = self.dry_run(request, "--dry-run=client", secrets).await?;
                preview.warnings.push(
                    "The chart uses CRDs that it installs first, so this preview was rendered without the cluster."
                        .into(),
                );
                Ok(preview)
            }
            preview => preview,
        }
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
            return Err(failure::explain("its record exceeds 1048576 bytes", secrets, failure::IN_INSTALL));
        }
        let warnings = stderr
            .lines()
            .filter_map(log::read)
            .filter(|(level, text)| *level != Level::Info && !text.contains("contains CRDs"));
        Ok(Preview { record, warnings: warnings.map(|(_, text)| secrets.mask_text(&text)).collect() })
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

fn is_about_installed(failure: &Failure) -> bool {
    failure.detail.contains("current release manifest")
}

/// Helm may print warnings or `Pulled:` lines ahead of its JSON.
pub(crate) fn printed_record(stdout: &str) -> Option<Record> {
    serde_json::from_str(stdout.lines().rfind(|line| line.starts_with('{'))?).ok()
}
