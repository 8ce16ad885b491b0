//! Credential plugins as a kubeconfig names them: a vendor's, and Fitout's own.

use fitout_identity::TokenRequest;
use fitout_kubeconfig::Block;
use fitout_platform::{folders, plugin};
use serde_json::{Value, json};

use crate::Error;

#[derive(Debug)]
pub struct Plugin {
    pub program: &'static str,
    pub install_hint: &'static str,
    /// Such as "your AWS credentials".
    pub(crate) identity: String,
    args: Vec<String>,
}

impl Plugin {
    pub(crate) fn new(program: &'static str, args: &[&str], identity: String, install_hint: &'static str) -> Self {
        Self { program, install_hint, identity, args: args.iter().map(|&arg| arg.into()).collect() }
    }

    /// A value from state must not pass for a flag, nor for `file://…`, which the AWS CLI would read.
    pub(crate) fn flag(mut self, flag: &str, what: &'static str, value: Option<&str>) -> Result<Self, Error> {
        let Some(value) = value else { return Ok(self) };
        let is_plain = value.starts_with(char::is_alphanumeric)
            && value.chars().all(|c| c.is_alphanumeric() || "-_.:/@+=, ".contains(c));
        if !is_plain || value.contains("://") && !value.starts_with("api://") {
            return Err(Error::Malformed(what));
        }
        self.args.extend([flag.into(), value.into()]);
        Ok(self)
    }

    pub(crate) fn user(&self) -> Block {
        let mut exec = json!({
            "apiVersion": "client.authentication.k8s.io/v1beta1",
            "command": self.program,
            "installHint": self.install_hint,
            "interactiveMode": "IfAvailable",
        });
        if !self.args.is_empty() {
            exec["args"] = Value::from(self.args.clone());
        }
        Block::from(&json!({"exec": exec}))
    }
}

/// The kubeconfig user that runs `fitout token`.
pub fn own_plugin(request: &TokenRequest) -> Result<Block, Error> {
    let words = request.words();
    if TokenRequest::parse(words.iter().map(String::as_str)).as_ref() != Some(request) {
        return Err(Error::Malformed("identity"));
    }
    let mut exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": plugin::path().map_err(Error::NoFolder)?.to_string_lossy(),
        "args": ([vec!["token".into()], words].concat()),
        "installHint": "This context signs in through Fitout. `fitout doctor --fix` puts its plugin back.",
        "interactiveMode": "IfAvailable",
    });
    // kubectl must find the tokens that this Fitout keeps.
    if let Some(home) = folders::moved_fitout_home() {
        exec["env"] = json!([{"name": "FITOUT_HOME", "value": home.to_string_lossy()}]);
    }
    Ok(Block::from(&json!({"exec": exec})))
}
