//! An install or upgrade, spelled out in full.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fitout_platform::process::shell_word;
use fitout_values::Binding;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::process::Command;
use ts_rs::TS;

use crate::secrets::sensitive_label;
use crate::{Archive, Driver, Error, Helm};

#[derive(Clone, Debug)]
pub struct Target {
    pub context: String,
    pub namespace: String,
    pub name: String,
    /// Where its records are. With another, Helm would not see them, and would install a second copy.
    pub driver: Driver,
}

impl Target {
    /// How a command to copy begins.
    pub(super) fn program(&self) -> impl Iterator<Item = String> {
        let driver = Some(self.driver).filter(|driver| *driver != Driver::default());
        driver.map(|driver| format!("HELM_DRIVER={}", driver.variable())).into_iter().chain(["helm".into()])
    }

    pub(super) fn flags(&self) -> [String; 2] {
        [format!("--kube-context={}", self.context), format!("--namespace={}", self.namespace)]
    }
}

impl Helm {
    /// A command that names its cluster and namespace, and has yet to be given its verb.
    pub(super) fn on_cluster(&self, kubeconfigs: &[PathBuf], target: &Target) -> Command {
        let mut command = self.command();
        command.env("KUBECONFIG", env::join_paths(kubeconfigs).unwrap_or_default()).args(target.flags());
        command.env("HELM_DRIVER", target.driver.variable());
        if let [only] = kubeconfigs {
            // One file's name may hold the list's separator.
            command.arg("--kubeconfig").arg(only);
        }
        command
    }
}

pub struct Request {
    pub kubeconfigs: Vec<PathBuf>,
    pub target: Target,
    pub chart: Arc<Archive>,
    /// The whole set of overrides.
    pub values: Value,
    pub is_upgrade: bool,
    pub creates_namespace: bool,
    /// How long Helm waits for each hook, and for the workloads.
    pub timeout: Duration,
    pub options: Options,
}

#[derive(Default)]
pub struct Options {
    pub remedies: Vec<Remedy>,
    /// The values that came from references.
    pub bindings: Vec<Binding>,
    /// Takes Helm's output, and is locked for as long as Helm lives, which may be longer than Fitout does.
    pub log_file: Option<PathBuf>,
}

/// A way past a finding, which only the user may choose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    TakeOwnership,
    ForceConflicts,
    SkipCrds,
    /// Helm needs no telling.
    DeleteData,
}

impl Remedy {
    /// Fitout's, and Helm's too where it has one.
    pub fn flag(self) -> &'static str {
        match self {
            Self::TakeOwnership => "--take-ownership",
            Self::ForceConflicts => "--force-conflicts",
            Self::SkipCrds => "--skip-crds",
            Self::DeleteData => "--delete-data",
        }
    }
}

impl Request {
    /// The same operation as a command to copy. `files` hold its values; with none, it has a placeholder for one.
    pub fn command_line(&self, files: &[String]) -> String {
        let has_values = self.values.as_object().is_some_and(|values| !values.is_empty());
        let placeholder = (has_values && files.is_empty()).then_some("<a file with these values>");
        let files = files.iter().map(String::as_str).chain(placeholder);
        let words = self
            .target
            .program()
            .chain(["upgrade", "--install", &self.target.name].map(String::from))
            .chain(self.chart.arguments.clone())
            .chain(self.target.flags())
            .chain(self.flags())
            .chain(files.map(|file| format!("--values={file}")));
        words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ")
    }

    /// Without `--reset-values`, Helm would bring back overrides that the user cleared.
    fn flags(&self) -> Vec<String> {
        let mut flags = Vec::from_iter(self.creates_namespace.then(|| "--create-namespace".into()));
        flags.extend(["--reset-values".into(), "--wait".into(), format!("--timeout={}s", self.timeout.as_secs())]);
        let for_helm = self.options.remedies.iter().filter(|remedy| **remedy != Remedy::DeleteData);
        flags.extend(for_helm.map(|remedy| remedy.flag().into()));
        flags.extend(self.labels().iter().map(|label| format!("--labels={label}=true")));
        flags
    }

    pub(crate) fn labels(&self) -> Vec<String> {
        let sensitive = self.options.bindings.iter().filter(|binding| binding.sensitive);
        sensitive.map(|binding| sensitive_label(&binding.pointer)).collect()
    }

    pub(super) fn command(&self, helm: &Helm, mode: &[&str]) -> Command {
        let mut command = helm.on_cluster(&self.kubeconfigs, &self.target);
        command.args(["upgrade", "--install", "--values=-", "--output=json"]).args(mode).args(self.flags());
        command.args(["--", &self.target.name]).arg(self.chart.path());
        command
    }
}

pub fn check_release_name(name: &str) -> Result<(), Error> {
    check("release", name, 53, name.split('.').all(is_label))
}

pub fn check_namespace(name: &str) -> Result<(), Error> {
    check("namespace", name, 63, is_label(name))
}

fn check(kind: &'static str, name: &str, limit: usize, is_well_formed: bool) -> Result<(), Error> {
    if is_well_formed && name.len() <= limit { Ok(()) } else { Err(Error::BadName { kind, name: name.into(), limit }) }
}

fn is_label(text: &str) -> bool {
    !text.is_empty()
        && text.trim_matches('-') == text
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}
