//! Scripts that call Helm and kubectl. Values go to standard input as JSON, so no secret is ever an argument.

use fitout_platform::process::shell_word;
use serde_json::json;

use super::tree::{Part, Syntax, Tree, json_text};
use super::{Content, Location, Model, Written, comes_first, identity};
use crate::Step;

pub struct Language {
    first_lines: &'static str,
    /// Makes a variable's text fit between JSON's quotes.
    escaper: &'static str,
    choose_context: &'static str,
    require: fn(&str) -> String,
    word: fn(&str) -> String,
    /// The flag, with the context as its value.
    context_flag: fn(&str) -> String,
    /// A command that prints the single-quoted expression.
    print: &'static str,
    syntax: Syntax,
}

pub const SHELL: Language = Language {
    first_lines: "#!/bin/sh\nset -eu\n",
    escaper: r#"escaped() {
  LC_ALL=C awk 'BEGIN {
    for (i = 1; i < 32; i++) code[sprintf("%c", i)] = sprintf("\\u%04x", i)
    code["\177"] = "\\u007f"; code["\""] = "\\\""; code["\\"] = "\\\\"
    text = ENVIRON[ARGV[1]]
    for (i = 1; i <= length(text); i++) { c = substr(text, i, 1); printf "%s", (c in code) ? code[c] : c }
  }' "$1"
}
"#,
    choose_context: "context=${1:-$(kubectl config current-context)}\necho \"Applying to $context\" >&2\n",
    require: |name| format!(": \"${{{name}?is not set}}\"\n"),
    word: shell_word,
    context_flag: |flag| format!("{flag}=\"$context\""),
    print: "printf '%s\\n' ",
    syntax: Syntax {
        colon: ":",
        part: |part| match part {
            Part::Literal(text) => json_text(text).replace('\'', r"'\''"),
            Part::Variable(name) => format!("'\"$(escaped {name})\"'"),
        },
        json: |name| format!("'\"${name}\"'"),
    },
};

pub const POWERSHELL: Language = Language {
    first_lines: "#Requires -Version 7.4
param([string] $Context = (kubectl config current-context))
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true
$OutputEncoding = [Text.UTF8Encoding]::new($false)
",
    escaper: r"function Escaped([string] $Text) {
  [regex]::Replace($Text, '[\x00-\x1f\x22\x5c\x7f-\x9f\u2028\u2029]', { '\u{0:x4}' -f [int][char] $args[0].Value })
}
",
    choose_context: "if (-not $Context) { throw 'Name a context.' }\nWrite-Host \"Applying to $Context\"\n",
    require: |name| format!("if ($null -eq $env:{name}) {{ throw '{name} is not set.' }}\n"),
    word: |word| format!("'{}'", doubled_quotes(word)),
    context_flag: |flag| format!("\"{flag}=$Context\""),
    print: "",
    syntax: Syntax {
        colon: ":",
        part: |part| match part {
            Part::Literal(text) => doubled_quotes(&json_text(text)),
            Part::Variable(name) => format!("' + (Escaped $env:{name}) + '"),
        },
        json: |name| format!("' + $env:{name} + '"),
    },
};

/// PowerShell takes the curly quotes for plain ones.
fn doubled_quotes(text: &str) -> String {
    text.chars().flat_map(|c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 })).collect()
}

impl Language {
    pub fn write(&self, model: &Model) -> Written {
        let mut text = self.opening(model, !model.variables.is_empty());
        for item in &model.items {
            text += &format!("\n# {}\n", item.step.id);
            text += &match &item.content {
                Content::Release(location, values) => self.release(model, item.step, location, values),
                Content::Objects(objects) => self.objects(item.step, objects),
            };
        }
        Ok((text, vec!["It takes a context as its argument, or else uses the current one.".into()]))
    }

    pub fn opening(&self, model: &Model, needs_variables: bool) -> String {
        let mut text = self.first_lines.to_owned();
        if needs_variables {
            text.extend(model.variables.iter().map(|variable| (self.require)(&variable.name)));
            text += self.escaper;
        }
        text + self.choose_context
    }

    fn release(&self, model: &Model, step: &Step, location: &Location, values: &Tree) -> String {
        let mut words = vec![step.name.clone()];
        match location {
            Location::Local(path) => words.push(model.path(path)),
            Location::Repository { url, chart, .. } => words.extend([chart.clone(), format!("--repo={url}")]),
            Location::Reference { chart, .. } => words.push(chart.clone()),
        }
        words.extend(location.version().map(|version| format!("--version={version}")));
        words.extend(["--create-namespace", "--reset-values", "--wait", "--values=-"].map(String::from));
        words.extend([format!("--namespace={}", step.namespace), timeout(step)]);
        self.input(values) + &self.command("helm upgrade --install", "--kube-context", &words)
    }

    pub fn objects(&self, step: &Step, objects: &[Tree]) -> String {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": step.namespace}});
        let namespace = (step.namespace != "default").then(|| Tree::plain(&namespace));
        let (first, rest): (Vec<_>, Vec<_>) =
            namespace.iter().chain(objects).partition(|object| comes_first(&identity(object)[0]));
        let mut text = String::new();
        for object in first.into_iter().chain(rest) {
            let [kind, name, namespace] = identity(object);
            let namespace = format!("--namespace={}", if namespace.is_empty() { &step.namespace } else { &namespace });
            let apply = ["--server-side", "--force-conflicts", "--filename=-", &namespace].map(String::from);
            text += &(self.input(object) + &self.command("kubectl apply", "--context", &apply));
            let wait = match kind.as_str() {
                "CustomResourceDefinition" => "kubectl wait --for=condition=Established",
                "Job" => "kubectl wait --for=condition=Complete",
                "Deployment" | "StatefulSet" | "DaemonSet" => "kubectl rollout status",
                _ => continue,
            };
            text += &self.command(wait, "--context", &[format!("{kind}/{name}"), namespace, timeout(step)]);
        }
        text
    }

    fn input(&self, value: &Tree) -> String {
        format!("{}'{}' |\n  ", self.print, value.write(&self.syntax, 0))
    }

    fn command(&self, program: &str, context_flag: &str, words: &[String]) -> String {
        let words: Vec<_> = words.iter().map(|word| (self.word)(word)).collect();
        format!("{program} {} {}\n", words.join(" "), (self.context_flag)(context_flag))
    }
}

fn timeout(step: &Step) -> String {
    format!("--timeout={}s", step.timeout.as_secs())
}
