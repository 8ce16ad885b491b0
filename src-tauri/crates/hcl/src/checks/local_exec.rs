//! `local-exec-kubeconfig`: provisioners that report success and install nothing.

use std::ptr;

use crate::eval::Value;
use crate::provisioner::Provisioner;
use crate::{Finding, Rule, shell};

const VARIABLE: &str = "KUBECONFIG";
/// Commands that make no use of a kubeconfig.
const IDLE: [&str; 6] = ["cd", "chmod", "echo", "set", "sleep", "write-host"];
/// Words by which a command chooses its cluster, or has a cloud's CLI write the default kubeconfig.
const CHOOSERS: [&str; 7] =
    [VARIABLE, "--kubeconfig", "--context", "--kube-context", "use-context", "get-credentials", "update-kubeconfig"];

pub fn check(provisioners: &[Provisioner]) -> Vec<Finding> {
    let lost = (0..provisioners.len()).filter_map(|index| lost_variable(provisioners, index));
    provisioners.iter().filter_map(git_bash).chain(lost).collect()
}

fn git_bash(provisioner: &Provisioner) -> Option<Finding> {
    provisioner.interpreter.as_deref().filter(|path| shell::program_name(path) == "git-bash")?;
    let message = "git-bash.exe only opens a terminal window, and keeps the command's output and exit code from \
                   Terraform, which reports success whatever became of it.";
    let finding =
        finding(provisioner, "interpreter", message.into(), &[provisioner], "use the bash.exe in Git's bin folder");
    Some(finding.fix(r#"interpreter = ["C:/Program Files/Git/bin/bash.exe", "-c"]"#))
}

fn lost_variable(provisioners: &[Provisioner], index: usize) -> Option<Finding> {
    let setter = &provisioners[index];
    let value_in = |words: &[String]| shell::assignment(words).filter(|(name, _)| name == VARIABLE).map(|set| set.1);
    let (at, value) = setter.commands.iter().enumerate().find_map(|(at, words)| Some((at, value_in(words)?)))?;
    // That is where later commands look anyway.
    if value.replace('\\', "/").ends_with(".kube/config") {
        return None;
    }
    let is_idle = |words: &Vec<String>| {
        shell::assignment(words).is_some()
            || shell::program(words).is_none_or(|(name, _)| IDLE.contains(&name.as_str()))
    };
    let is_only_for_others = setter.commands[at + 1..].iter().all(is_idle);

    let is_later = |other: usize, provisioner: &Provisioner| match ptr::eq(provisioner.resource, setter.resource) {
        true => other > index && !ptr::eq(provisioner.block, setter.block),
        false => is_only_for_others && (uses_cluster(provisioner) || provisioner.depends_on(setter.resource)),
    };
    let misled = provisioners.iter().enumerate().filter(|(other, provisioner)| {
        is_later(*other, provisioner)
            && provisioner.is_for_destroy == setter.is_for_destroy
            && (uses_cluster(provisioner) || is_only_for_others && !provisioner.commands.iter().all(is_idle))
            && !chooses_cluster(provisioner)
    });
    let misled: Vec<_> = misled.map(|(_, provisioner)| provisioner).collect();
    let first = misled.first()?;
    let place = match first.resource.file.path == setter.resource.file.path {
        true => format!("on line {}", first.line_of("command")),
        false => format!("in {}", first.resource.address()),
    };
    let message = format!(
        "{VARIABLE} is set in this provisioner's own shell, which ends with it. The provisioner {place} never sees \
         it, and acts on whichever cluster is current."
    );
    let finding = finding(setter, "command", message, &misled, "give each provisioner the variable itself");
    Some(finding.fix(format!("environment = {{\n  {VARIABLE} = \"path/to/kubeconfig\"\n}}")))
}

fn finding(at: &Provisioner, argument: &str, message: String, affected: &[&Provisioner], repair: &str) -> Finding {
    let hint = match affected.iter().any(|provisioner| provisioner.runs_of("helm").next().is_some()) {
        true => format!("Turn the helm commands into a stack, which names its cluster. Or {repair}."),
        false => format!("To keep the provisioner, {repair}."),
    };
    Finding::new(Rule::LocalExecKubeconfig, &at.resource.file.path, at.line_of(argument), message, hint)
}

fn uses_cluster(provisioner: &Provisioner) -> bool {
    const OFFLINE: [&str; 9] = ["repo", "dependency", "dep", "package", "pull", "push", "registry", "template", "lint"];
    let is_online = |args: &[String]| args.first().is_some_and(|verb| !OFFLINE.contains(&verb.as_str()));
    provisioner.runs_of("helm").chain(provisioner.runs_of("kubectl")).any(is_online)
}

fn chooses_cluster(provisioner: &Provisioner) -> bool {
    let is_in_environment = match &provisioner.environment {
        Value::Null => false,
        environment => environment.entries().is_none_or(|entries| entries.contains_key(VARIABLE)),
    };
    let is_sourced = |words: &Vec<String>| matches!(words[0].as_str(), "." | "source");
    is_in_environment
        || provisioner.commands.iter().any(is_sourced)
        || provisioner.commands.iter().flatten().any(|word| CHOOSERS.iter().any(|chooser| word.contains(chooser)))
}
