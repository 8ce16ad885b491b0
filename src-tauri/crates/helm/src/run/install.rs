//! Previews and runs an install or upgrade.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use fitout_platform::process;
use tempfile::NamedTempFile;

use super::{Level, Request, failure, log};
use crate::record::is_too_large_to_store;
use crate::{Error, FailureKind, Helm, Record, Secrets};

const LOG_POLL: Duration = Duration::from_millis(100);

pub struct Preview {
    pub record: Record,
    pub warnings: Vec<String>,
}

impl Helm {
    /// Renders the release against the cluster, and changes nothing.
    pub async fn preview(&self, request: &Request, secrets: &Secrets) -> Result<Preview, Error> {
        match self.dry_run(request, "--dry-run=server", secrets).await {
            // A dry run installs no CRDs, so the server cannot know the kinds that the chart itself brings.
            Err(Error::Failed(failure)) if failure.kind == FailureKind::MissingKind && !request.is_upgrade => {
                let missing = failure.detail.split("no matches for kind \"").skip(1);
                let mut kinds = missing.filter_map(|rest| rest.split('"').next());
                if let Some(kind) = kinds.find(|kind| !request.chart.may_define(kind)) {
                    let line = failure.detail.lines().find(|line| line.contains(&format!("kind \"{kind}\"")));
                    return Err(failure::explain(line.unwrap_or_default(), secrets, failure::IN_INSTALL));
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
        let mut command = request.command(self, mode);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let output =
            self.spawn(command, request).await?.wait_with_output().await.map_err(|cause| self.cannot_run(cause))?;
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

    /// Installs and waits until the release is ready. When `cancel` ends, Helm is interrupted once and waited for.
    pub async fn install(
        &self,
        request: &Request,
        secrets: &Secrets,
        cancel: impl Future<Output = ()>,
        mut say: impl FnMut(Level, String),
    ) -> Result<(), Error> {
        // A file with no name rather than a pipe: if Fitout dies, Helm still finishes and leaves no release pending.
        let (writer, reader) = NamedTempFile::new()
            .and_then(|file| Ok((file.reopen()?, file.into_file())))
            .map_err(|cause| self.cannot_run(cause))?;
        let mut command = request.command(self, "--debug");
        command.stdout(Stdio::null()).stderr(writer);
        let mut child = self.spawn(command, request).await?;

        let (mut reader, mut output, mut line_start, mut last) = (BufReader::new(reader), Vec::new(), 0, None);
        let (mut cancel, mut is_cancelled) = (std::pin::pin!(cancel), false);
        let status = loop {
            let status = tokio::select! {
                status = child.wait() => Some(status.map_err(|cause| self.cannot_run(cause))?),
                () = tokio::time::sleep(LOG_POLL) => None,
                () = &mut cancel, if !is_cancelled => {
                    is_cancelled = true;
                    process::interrupt(&mut child);
                    None
                }
            };
            while reader.read_until(b'\n', &mut output).is_ok_and(|read| read > 0) && output.ends_with(b"\n") {
                let line = log::read(String::from_utf8_lossy(&output[line_start..]).trim_end());
                line_start = output.len();
                if let Some((level, text)) = line.filter(|line| last.replace(line.clone()).as_ref() != Some(line)) {
                    say(level, secrets.mask_text(&text));
                }
            }
            if let Some(status) = status {
                break status;
            }
        };
        match status.success() {
            true => Ok(()),
            false if is_cancelled => Err(failure::cancelled()),
            false => Err(failure::explain(&String::from_utf8_lossy(&output), secrets, failure::IN_INSTALL)),
        }
    }
}

/// Helm may print warnings or `Pulled:` lines ahead of its JSON.
pub(crate) fn printed_record(stdout: &str) -> Option<Record> {
    serde_json::from_str(stdout.lines().rfind(|line| line.starts_with('{'))?).ok()
}
