//! The rules, one a file. Each reports only what it is sure of.

mod azapi;
mod dev_overrides;
mod gke;
mod local_exec;
mod tiller;
pub mod unknown_count;

use std::path::{Path, PathBuf};

use serde::Serialize;
use ts_rs::TS;

use crate::eval::Evaluator;
use crate::providers::Providers;
use crate::provisioner::provisioners;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "CheckRule")]
pub enum Rule {
    /// A file that could not be read or parsed.
    Syntax,
    LocalExecKubeconfig,
    GkeClientCertificate,
    HelmTiller,
    AzapiArray,
    UnknownCount,
    DevOverrides,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "CheckFinding")]
pub struct Finding {
    pub rule: Rule,
    /// From the root module's folder, or absolute if it is outside.
    pub file: PathBuf,
    pub line: u32,
    pub message: String,
    pub hint: String,
    /// Code or commands that carry out the hint.
    pub fix: Option<String>,
    /// The resource at fault, without instance keys.
    pub address: Option<String>,
}

impl Finding {
    pub(crate) fn new(rule: Rule, file: &Path, line: u32, message: String, hint: String) -> Self {
        Self { rule, file: file.into(), line, message, hint, fix: None, address: None }
    }

    fn fix(self, code: impl Into<String>) -> Self {
        Self { fix: Some(code.into()), ..self }
    }
}

pub fn run(evaluator: &Evaluator, providers: &Providers, program: &str) -> Vec<Finding> {
    let mut findings = evaluator.configuration.unreadable.clone();
    for scope in evaluator.scopes() {
        let provisioners = provisioners(evaluator, &scope);
        findings.extend(local_exec::check(&provisioners));
        findings.extend(tiller::check(scope.module(), &provisioners));
        findings.extend(gke::check(evaluator, &scope));
        findings.extend(azapi::check(evaluator, &scope, providers));
        findings.extend(unknown_count::check(evaluator, &scope, program));
    }
    findings.extend(dev_overrides::check(providers));

    let root = &evaluator.configuration.root.module.folder;
    for finding in &mut findings {
        finding.file = finding.file.strip_prefix(root).unwrap_or(&finding.file).into();
    }
    findings
        .sort_by_cached_key(|finding| (finding.file.is_absolute(), finding.file.clone(), finding.line, finding.rule));
    // A module that is used twice makes its mistake once.
    findings.dedup_by(|later, first| {
        (&later.file, later.line, later.rule) == (&first.file, first.line, first.rule)
            && (later.rule != Rule::DevOverrides || later.message == first.message)
    });
    findings
}

/// `a`, `a and b`, `a, b and c`.
fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().into()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
