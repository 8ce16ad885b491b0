//! Runs real Helm.

mod attend;
pub(crate) mod failure;
mod install;
mod log;
mod repair;
mod request;

use std::env;
use std::io;
use std::path::PathBuf;
use std::process::{Output, Stdio};

pub use self::failure::NOT_READY;
use fitout_platform::process;
pub use install::Preview;
#[cfg(test)]
pub(crate) use install::printed_record;
pub use log::Level;
pub use repair::{Invocation, Verb};
pub use request::{Options, Remedy, Request, Target, check_namespace, check_release_name};

use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::repository::Downloads;
use crate::{Error, Secrets};

pub struct Helm {
    program: PathBuf,
    pub version: String,
    pub(crate) downloads: Downloads,
}

impl Helm {
    /// `FITOUT_HELM`, the bundled `fitout-helm`, or `helm` on PATH.
    pub async fn locate() -> Result<Self, Error> {
        let named = env::var_os("FITOUT_HELM").filter(|path| !path.is_empty()).map(PathBuf::from);
        let program = named.or_else(|| process::find_beside("fitout-helm")).or_else(|| process::find_on_path("helm"));
        let program = program.ok_or(Error::HelmMissing)?;
        let helm = Self { program, version: String::new(), downloads: Downloads::default() };
        // Helm 2 prints its version and then fails, for want of its server.
        let output = helm.command().args(["version", "--short"]).kill_on_drop(true).output().await;
        let stdout = output.map_err(|cause| helm.cannot_run(cause))?.stdout;
        let version = String::from_utf8_lossy(&stdout).split_whitespace().last().unwrap_or("not Helm").to_owned();
        let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok());
        if major >= Some(4) {
            Ok(Self { version, ..helm })
        } else {
            Err(Error::HelmTooOld { program: helm.program, version })
        }
    }

    /// Inherited variables could point Helm at another cluster or storage, or switch off its TLS checks.
    fn command(&self) -> Command {
        let mut command = process::command(&self.program);
        let redirects = |name: &str| {
            name.starts_with("HELM_KUBE") || ["HELM_NAMESPACE", "HELM_DRIVER", "HELM_DEBUG"].contains(&name)
        };
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(redirects)) {
            command.env_remove(name);
        }
        command
    }

    /// For commands that touch no cluster. `input` is for a password.
    pub(crate) async fn run(
        &self,
        verb: &[&str],
        flags: Vec<String>,
        operands: &[&str],
        input: &str,
    ) -> Result<(), Error> {
        let mut command = self.command();
        command.args(verb).args(flags).arg("--").args(operands);
        let Output { status, stdout, stderr } =
            output_of(command, input).await.map_err(|cause| self.cannot_run(cause))?;
        if status.success() {
            return Ok(());
        }
        let said = format!("{}\n{}", String::from_utf8_lossy(&stderr), String::from_utf8_lossy(&stdout));
        Err(failure::explain(&said, &Secrets::default(), failure::IN_CHART))
    }

    /// Values go to standard input as JSON, where neither other programs nor the disk see them.
    async fn spawn(&self, mut command: Command, values: Option<&Value>) -> Result<Child, Error> {
        let mut child = command.stdin(Stdio::piped()).spawn().map_err(|cause| self.cannot_run(cause))?;
        // Without the newline, Helm drops a last line of exactly 4096 × n bytes (helm/helm#32506).
        let values = values.map(fitout_yaml::to_json).unwrap_or_default() + "\n";
        if let Some(mut stdin) = child.stdin.take() {
            // If Helm fails before it reads them, its own error says more.
            stdin.write_all(values.as_bytes()).await.ok();
        }
        Ok(child)
    }

    pub(crate) fn cannot_run(&self, cause: io::Error) -> Error {
        Error::Run { program: self.program.clone(), cause }
    }
}

/// For a short input, such as a password.
pub(crate) async fn output_of(mut command: Command, input: &str) -> io::Result<Output> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(input.as_bytes()).await.ok();
    }
    child.wait_with_output().await
}
