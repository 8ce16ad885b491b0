//! `helm-tiller`: what is left of Helm 2.

use super::listed;
use crate::module::Module;
use crate::provisioner::Provisioner;
use crate::{Finding, Rule};

/// The helm provider has had none of these since 1.0. Its `kubernetes` block has some of the same names.
const SETTINGS: [&str; 15] = [
    "automount_service_account_token",
    "ca_certificate",
    "client_certificate",
    "client_key",
    "enable_tls",
    "home",
    "host",
    "init_helm_home",
    "insecure",
    "install_tiller",
    "max_history",
    "namespace",
    "override",
    "service_account",
    "tiller_image",
];
/// These may as well be a misplaced setting of the `kubernetes` block.
const AMBIGUOUS: [&str; 4] = ["client_certificate", "client_key", "host", "insecure"];

pub fn check(module: &Module, provisioners: &[Provisioner]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for provider in module.providers.iter().filter(|provider| provider.label(0) == "helm") {
        let old: Vec<_> = provider.block.body.attributes().filter(|old| SETTINGS.contains(&old.key.as_str())).collect();
        let Some(first) = old.iter().find(|old| !AMBIGUOUS.contains(&old.key.as_str())) else { continue };
        let names = listed(old.iter().map(|old| format!("`{}`", old.key.as_str())));
        findings.push(Finding::new(
            Rule::HelmTiller,
            &provider.file.path,
            provider.line_of(*first),
            "This provider is set up for Helm 2 and Tiller. The helm provider has refused that since 1.0, and Helm 2 is \
             no longer maintained."
                .into(),
            format!(
                "Remove {names}, any version pin below 1.0, and the service account and role binding that were made \
                 for Tiller."
            ),
        ));
    }
    let installs_tiller = |provisioner: &&Provisioner| {
        provisioner.runs_of("helm").any(|args| {
            args.first().is_some_and(|verb| verb == "init") || args.iter().any(|arg| arg.starts_with("--tiller-"))
        })
    };
    findings.extend(provisioners.iter().filter(installs_tiller).map(|provisioner| {
        Finding::new(
            Rule::HelmTiller,
            &provisioner.resource.file.path,
            provisioner.line_of("command"),
            "This command is for Helm 2 and Tiller, and fails on Helm 3 and later.".into(),
            "Remove `helm init`, any `--tiller-` option, and the service account and role binding that were made for \
             Tiller."
                .into(),
        )
    }));
    findings
}
