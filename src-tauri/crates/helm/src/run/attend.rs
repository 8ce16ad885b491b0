//! Runs a Helm command that changes a release, and follows it to its end.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use fitout_platform::{files, process};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::Command;

use super::failure::{self, Explanation};
use super::{Level, log};
use crate::{Error, Helm, Secrets};

const LOG_POLL: Duration = Duration::from_millis(100);

pub(super) struct Run<'a> {
    /// It must have `--debug`, without which Helm says nothing until it ends.
    pub command: Command,
    pub values: Option<&'a Value>,
    pub log_file: Option<&'a Path>,
    pub secrets: &'a Secrets,
    /// For a failure of no known kind.
    pub otherwise: Explanation,
}

impl Helm {
    /// When `cancel` ends, Helm is interrupted once and waited for.
    pub(super) async fn attend(
        &self,
        Run { mut command, values, log_file, secrets, otherwise }: Run<'_>,
        cancel: impl Future<Output = ()>,
        mut say: impl FnMut(Level, String),
    ) -> Result<(), Error> {
        let (writer, reader) = open_log(log_file).map_err(|cause| self.cannot_run(cause))?;
        command.stdout(Stdio::null()).stderr(writer);
        let mut child = self.spawn(command, values).await?;

        let (mut reader, mut output, mut line_start, mut last) = (BufReader::new(reader), Vec::new(), 0, None);
        let (mut cancel, mut is_cancelled) = (std::pin::pin!(cancel), false);
        let status = loop {
            let status = tokio::select! {
                status = child.wait() => Some(status.map_err(|cause| self.cannot_run(cause))?),
                () = tokio::time::sleep(LOG_POLL) => None,
                () = &mut cancel, if !is_cancelled => {
                    is_cancelled = true;
                    if let Err(cause) = process::interrupt(&mut child).await {
                        say(Level::Warning, format!("Helm cannot be interrupted ({cause}), so it runs to its end."));
                    }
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
            false => Err(failure::explain(&String::from_utf8_lossy(&output), secrets, otherwise)),
        }
    }
}

/// A file rather than a pipe: if Fitout dies, Helm still finishes and leaves no release pending.
fn open_log(named: Option<&Path>) -> io::Result<(File, File)> {
    let Some(path) = named else { return NamedTempFile::new().and_then(|file| Ok((file.reopen()?, file.into_file()))) };
    files::write_new_private(path, b"")?;
    let writer = File::options().write(true).open(path)?;
    fitout_platform::held::hold(&writer)?;
    Ok((writer, File::open(path)?))
}
