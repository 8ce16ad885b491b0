//! Credentials that run out: Fitout's own tokens, made in this process, and those of any other plugin.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, LazyLock};

use fitout_identity::{Attendant, TokenRequest};
use fitout_kubeconfig::{Block, Connection};
use fitout_platform::lock;
use fitout_platform::{folders, process};
use fitout_yaml::Document;
use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::certificate::ClientCertificate;
use crate::error::Fault;
use crate::{Cause, Prompts};

/// Fitout's own tokens are cheap to get again, which is how a sign-out or another account is noticed.
const OWN_HOLD: SignedDuration = SignedDuration::from_secs(30);
const PLUGIN_MARGIN: SignedDuration = SignedDuration::from_secs(10);
/// kubectl skips the plugin for any of these.
const STRONGER: [&str; 6] =
    ["token", "tokenFile", "username", "client-certificate", "client-certificate-data", "auth-provider"];

/// A plugin may open a browser, so no two runs of one program overlap.
static RUNNING: LazyLock<std::sync::Mutex<HashMap<String, Arc<Mutex<()>>>>> = LazyLock::new(Default::default);

/// The `exec` of a kubeconfig user, if kubectl would run it.
pub fn plugin_of(user: &Block) -> Option<&Value> {
    user.get("exec").filter(|_| STRONGER.iter().all(|key| user.get(key).is_none_or(|value| value == "")))
}

/// What the user asks of `fitout token`, if that is its plugin.
pub fn token_request(user: &Block) -> Option<TokenRequest> {
    let exec = plugin_of(user)?;
    let mut words = list(exec, "args").filter_map(Value::as_str);
    let is_fitout = Path::new(exec["command"].as_str()?).file_stem()? == "fitout" && words.next()? == "token";
    TokenRequest::parse(words).filter(|_| is_fitout)
}

fn list<'a>(exec: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    exec[key].as_array().into_iter().flatten()
}

fn variables(exec: &Value) -> impl Iterator<Item = (&str, &str)> {
    list(exec, "env").filter_map(|variable| variable["name"].as_str().zip(variable["value"].as_str()))
}

#[derive(Clone)]
pub struct Issued {
    pub header: Option<HeaderValue>,
    pub certificate: Option<ClientCertificate>,
    pub until: Timestamp,
}

pub struct Renewing {
    exec: Value,
    cluster: Block,
    /// Set where this process can stand in for the plugin.
    own: Option<TokenRequest>,
    has_terminal: bool,
    held: Mutex<Option<Issued>>,
}

impl Renewing {
    pub fn of(connection: &Connection, prompts: Prompts) -> Option<Self> {
        let exec = plugin_of(&connection.user)?;
        let is_ours = |(name, value): (&str, &str)| {
            name == "FITOUT_HOME" && folders::moved_fitout_home().is_some_and(|home| home == Path::new(value))
        };
        Some(Self {
            own: token_request(&connection.user).filter(|_| variables(exec).all(is_ours)),
            has_terminal: prompts == Prompts::OnTerminal && exec["interactiveMode"] != "Never",
            exec: exec.clone(),
            cluster: connection.cluster.clone(),
            held: Mutex::default(),
        })
    }

    pub fn program(&self) -> &str {
        self.exec["command"].as_str().unwrap_or_default()
    }

    pub async fn current(&self) -> Result<Issued, Fault> {
        let mut held = self.held.lock().await;
        if let Some(issued) = held.as_ref().filter(|issued| Timestamp::now() < issued.until) {
            return Ok(issued.clone());
        }
        let issued = match &self.own {
            Some(request) => {
                let token = request.token(Attendant { has_terminal: self.has_terminal, mfa_code: None }).await?;
                let until = token.until.min(Timestamp::now() + OWN_HOLD);
                Issued { header: bearer(token.secret.expose_secret()), certificate: None, until }
            }
            None => self.run().await?,
        };
        Ok(held.insert(issued).clone())
    }

    pub async fn refused(&self) {
        *self.held.lock().await = None;
        self.own.iter().for_each(TokenRequest::discard);
    }

    /// No error shows the plugin's standard output, where its token would be.
    async fn run(&self) -> Result<Issued, Fault> {
        let program = self.program();
        let failed =
            |detail: &str| Fault { cause: Cause::PluginFailed(program.into()), detail: Some(detail.trim().into()) };
        let turn = lock(&RUNNING).entry(program.into()).or_default().clone();
        let _turn = turn.lock().await;

        // On Windows, only a search finds a `.cmd` file.
        let mut plugin = process::helper(process::find_on_path(program).unwrap_or(program.into()), self.has_terminal);
        plugin.args(list(&self.exec, "args").filter_map(Value::as_str)).envs(variables(&self.exec));
        plugin.env("KUBERNETES_EXEC_INFO", self.exec_info().to_string()).stdout(Stdio::piped());
        let output = async { plugin.spawn()?.wait_with_output().await }.await.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Fault {
                cause: Cause::PluginMissing(program.into()),
                detail: self.exec["installHint"].as_str().map(|hint| hint.trim().into()),
            },
            _ => failed(&cause.to_string()),
        })?;
        if !output.status.success() {
            return Err(failed(&String::from_utf8_lossy(&output.stderr)));
        }
        let answer = Document::parse(String::from_utf8_lossy(&output.stdout).into());
        let answer = answer.map(Document::into_value).unwrap_or_default();
        let field = |key: &str| answer["status"][key].as_str().filter(|text| !text.is_empty());
        let pair = field("clientCertificateData").zip(field("clientKeyData"));
        let expiry = field("expirationTimestamp").and_then(|time| time.parse::<Timestamp>().ok());
        let issued = Issued {
            header: field("token").and_then(bearer),
            certificate: pair
                .map(|(chain, key)| ClientCertificate::new(chain.as_bytes(), key.as_bytes()))
                .transpose()?,
            until: expiry.map_or(Timestamp::MAX, |expiry| expiry.saturating_sub(PLUGIN_MARGIN).unwrap_or(expiry)),
        };
        match issued.header.is_some() || issued.certificate.is_some() {
            true => Ok(issued),
            false => Err(failed("It printed neither a token nor a certificate.")),
        }
    }

    fn exec_info(&self) -> Value {
        let mut spec = json!({"interactive": self.has_terminal});
        if self.exec["provideClusterInfo"] == true {
            let cluster = self.cluster.expose();
            let own = list(&cluster, "extensions").find(|it| it["name"] == "client.authentication.k8s.io/exec");
            let config = own.map(|own| own["extension"].clone());
            spec["cluster"] = cluster;
            spec["cluster"]["config"] = config.into();
        }
        json!({"apiVersion": self.exec["apiVersion"], "kind": "ExecCredential", "spec": spec})
    }
}

fn bearer(token: &str) -> Option<HeaderValue> {
    let mut header = HeaderValue::try_from(format!("Bearer {}", token.trim())).ok()?;
    header.set_sensitive(true);
    Some(header)
}
