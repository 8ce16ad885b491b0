//! The `helm` commands that provisioners run, with the values that the configuration gives them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::ptr;

use crate::eval::Evaluator;
use crate::provisioner::{Provisioner, provisioners};
use crate::shell;

const CONTROL_WORDS: [&str; 6] = ["for", "foreach", "while", "until", "if", "case"];

#[derive(Clone, Debug, PartialEq)]
pub struct HelmCommand {
    /// Each is to be read with [`crate::pieces`].
    pub args: Vec<String>,
    /// Where its relative paths start.
    pub folder: PathBuf,
    /// Such as `main.tf:12`.
    pub place: String,
    /// Its script has a loop or a condition, so only running it would tell what it does.
    pub is_conditional: bool,
    /// The positions of the commands that Terraform runs before it.
    pub after: Vec<usize>,
}

pub fn find(evaluator: &Evaluator) -> Vec<HelmCommand> {
    let mut all = Vec::new();
    for scope in evaluator.scopes() {
        let provisioners = provisioners(evaluator, &scope);
        let creating = provisioners.iter().filter(|provisioner| !provisioner.is_for_destroy);
        let found: Vec<_> = creating
            .flat_map(|provisioner| {
                in_script(evaluator, provisioner).into_iter().map(move |command| (provisioner, command))
            })
            .collect();
        let offset = all.len();
        all.extend(found.iter().enumerate().map(|(at, (provisioner, command))| {
            let is_before = |other: &usize| {
                let earlier = found[*other].0;
                match ptr::eq(earlier.resource, provisioner.resource) {
                    true => *other < at && earlier.instance == provisioner.instance,
                    false => provisioner.depends_on(earlier.resource),
                }
            };
            HelmCommand {
                after: (0..found.len()).filter(is_before).map(|other| offset + other).collect(),
                ..command.clone()
            }
        }));
    }
    all
}

fn in_script(evaluator: &Evaluator, provisioner: &Provisioner) -> Vec<HelmCommand> {
    let root = &evaluator.configuration.root.module.folder;
    let file = &provisioner.resource.file.path;
    let place = format!("{}:{}", file.strip_prefix(root).unwrap_or(file).display(), provisioner.line_of("command"));
    let is_conditional = provisioner.commands.iter().any(|words| CONTROL_WORDS.contains(&words[0].as_str()));
    let environment = provisioner.environment.entries().into_iter().flatten();
    let mut variables: HashMap<_, _> =
        environment.map(|(name, value)| (name.clone(), evaluator.sketch(value))).collect();
    let mut folder = root.join(provisioner.working_dir.as_text().unwrap_or_default());

    let mut found = Vec::new();
    for words in &provisioner.commands {
        let expanded = |word: &String| expand(word, &variables);
        if let Some((name, value)) = shell::assignment(words) {
            variables.insert(name, expanded(&value));
            continue;
        }
        match shell::program(words) {
            Some((program, [to])) if program == "cd" => folder.push(expanded(to)),
            Some((program, args)) if program == "helm" => found.push(HelmCommand {
                args: args.iter().map(expanded).collect(),
                folder: folder.clone(),
                place: place.clone(),
                is_conditional,
                after: Vec::new(),
            }),
            _ => {}
        }
    }
    found
}

fn expand(word: &str, variables: &HashMap<String, String>) -> String {
    let value = |reference: &str| {
        let set = reference.strip_prefix("env:").and_then(|name| variables.get(name));
        set.cloned().unwrap_or_else(|| shell::hole(reference))
    };
    shell::pieces(word).map(|(text, reference)| text.to_owned() + &reference.map(value).unwrap_or_default()).collect()
}
