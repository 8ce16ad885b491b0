//! What a kubeconfig entry would run or read on this machine, spelled out for the user to judge.

use fitout_identity::TokenRequest;
use fitout_identity::azure::AKS_SERVER;
use fitout_kubeconfig::Block;
use fitout_platform::process::shell_word;
use serde_json::Value;

pub fn needed(block: &Block) -> Vec<String> {
    let mut needed: Vec<_> = block.files().map(reading).collect();
    needed.extend(block.get("exec").map(|exec| format!("Run {}", command_line(exec))));
    if let Some(provider) = block.get("auth-provider") {
        let settings =
            provider["config"].as_object().into_iter().flatten().map(|(name, value)| setting(name, text(value)));
        needed.push(format!(
            "Use the auth provider {} with {}",
            text(&provider["name"]),
            settings.collect::<Vec<_>>().join(" ")
        ));
    }
    needed
}

/// A token for managed Entra opens only clusters. One for another application may open a whole subscription.
pub fn audience(request: &TokenRequest) -> Option<String> {
    let TokenRequest::Aks(identity) = request else { return None };
    let id = identity.server_id.as_ref().filter(|id| *id != AKS_SERVER)?;
    Some(format!("Send the cluster your Entra token for the application {id}, which is not AKS's own"))
}

pub fn reading(file: &str) -> String {
    format!("Read the file {file}")
}

/// The environment is shown too, since it can change what a command does.
fn command_line(exec: &Value) -> String {
    let list = |key: &str| exec[key].as_array().into_iter().flatten();
    let env = list("env").map(|variable| setting(text(&variable["name"]), text(&variable["value"])));
    let before = [""].into_iter().chain(list("args").map(text));
    let args = list("args").map(text).zip(before).map(|(arg, before)| match arg.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => setting(flag, value),
        _ if before.starts_with("--") && !before.contains('=') && !arg.starts_with('-') => shown(before, arg),
        _ => shell_word(arg),
    });
    env.chain([shell_word(text(&exec["command"]))]).chain(args).collect::<Vec<_>>().join(" ")
}

fn setting(name: &str, value: &str) -> String {
    format!("{}={}", shell_word(name), shown(name, value))
}

/// Only a single word is hidden: anything more could be a script.
fn shown(name: &str, value: &str) -> String {
    let is_secret = ["secret", "token", "password", "key"].iter().any(|word| name.to_lowercase().ends_with(word));
    if is_secret && !value.contains(char::is_whitespace) {
        "••••••••".into()
    } else {
        shell_word(value)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
