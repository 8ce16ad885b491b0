//! `dev-overrides`: a local build that runs in place of the locked provider.

use super::listed;
use crate::providers::Providers;
use crate::{Finding, Rule};

pub fn check(providers: &Providers) -> Vec<Finding> {
    let Some(installation) = &providers.installation else { return Vec::new() };
    let finding = |line, message, hint| Finding::new(Rule::DevOverrides, &installation.file, line, message, hint);
    let mut findings = Vec::new();
    for provider in &providers.used {
        let Some(build) = &provider.local_build else { continue };
        let (name, folder) = (provider.short_source(), build.folder.display());
        findings.push(match &build.binary {
            Some(binary) => finding(
                build.line,
                format!("Provider development overrides are in effect: {name} in {folder}."),
                format!(
                    "{} really runs, {}. Remove this line to use the released provider.",
                    binary.display(),
                    provider.version.as_ref().map_or("whatever version the configuration asks for".into(), |locked| {
                        format!("not the locked version {locked}")
                    }),
                ),
            ),
            None => finding(
                build.line,
                format!(
                    "Provider development overrides are in effect: {name} in {folder}. That {}, so no provider runs \
                     and every plan fails.",
                    match build.folder.is_file() {
                        true => "is a file, where a folder is needed".into(),
                        false => format!("folder holds no terraform-provider-{}", provider.kind()),
                    }
                ),
                "Build the provider into that folder, name the folder that holds it, or remove this line.".into(),
            ),
        });
    }
    let others: Vec<_> = providers.used.iter().filter(|provider| provider.local_build.is_none()).collect();
    if let Some(line) = installation.overrides_line.filter(|_| !installation.has_method && !others.is_empty()) {
        let message = format!(
            "`provider_installation` has overrides and nothing else, so `init` cannot install {}.",
            listed(others.iter().map(|provider| provider.short_source()))
        );
        findings.push(finding(line, message, "Add this inside `provider_installation`.".into()).fix("direct {}"));
    }
    findings
}
