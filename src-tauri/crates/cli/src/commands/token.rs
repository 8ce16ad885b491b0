//! `token`, the credential plugin. kubectl runs it for every command, so it starts nothing that it does not need.

use fitout_app::{Problem, ProblemCode, Result, TokenRequest};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::sign_in::attendant;
use crate::{block_on, output, prompt};

/// The first is for a caller that names none, as with the vendors' plugins.
const VERSIONS: [&str; 2] = ["client.authentication.k8s.io/v1beta1", "client.authentication.k8s.io/v1"];

pub fn print(request: &TokenRequest) -> Result<()> {
    let asked = std::env::var("KUBERNETES_EXEC_INFO").ok().filter(|json| !json.is_empty());
    let asked = asked.map_or(Ok(Value::Null), |json| serde_json::from_str(&json));
    let asked = asked.map_err(|_| Problem::new(ProblemCode::Invalid, "KUBERNETES_EXEC_INFO is not JSON."))?;
    let version = asked["apiVersion"].as_str().unwrap_or(VERSIONS[0]);
    if !VERSIONS.contains(&version) {
        return Err(Problem::new(ProblemCode::Invalid, format!("Fitout does not speak {version}."))
            .hint(format!("Set the apiVersion of the context's exec to {}.", VERSIONS[1])));
    }
    let token = match request.at_hand() {
        Some(token) => token,
        None => block_on(async {
            let may_prompt = asked["spec"]["interactive"] != false && prompt::is_possible();
            let token = request.token(attendant(may_prompt)).await;
            token.map_err(|error| Problem::of_identity("Fitout cannot get a token", error))
        })?,
    };
    let status = json!({"token": token.secret.expose_secret(), "expirationTimestamp": format!("{:.0}", token.until)});
    output::result(&json!({"apiVersion": version, "kind": "ExecCredential", "status": status}).to_string());
    Ok(())
}
