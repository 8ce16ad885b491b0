//! What the connection check offers. Each change is one edit of the kubeconfig, and can be undone.

use std::sync::Arc;

use fitout_kubeconfig::Block;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Case;
use crate::connect::install_plugin;
use crate::{App, Problem, ProblemCode, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "fix", rename_all = "kebab-case")]
#[ts(rename = "ConnectionFix")]
pub enum Fix {
    /// Replaces a vendor's plugin, a stored token or GKE's legacy certificate with Fitout's plugin.
    OwnToken,
    RestorePlugin,
    FollowState,
    FollowCloud,
    Endpoint {
        kind: String,
        server: String,
    },
    // The rest need the user.
    SignIn,
    Reconnect,
    Proxy,
    AskCloud,
}

impl Fix {
    /// Whether `apply_fix` can do it.
    pub fn is_automatic(&self) -> bool {
        !matches!(self, Self::SignIn | Self::Reconnect | Self::Proxy | Self::AskCloud)
    }
}

impl App {
    /// Returns what it did, as a sentence without its full stop.
    pub async fn apply_fix(self: &Arc<Self>, context: &str, fix: &Fix, asks_cloud: bool) -> Result<String> {
        let connection = self.kubeconfig.read()?.context(context)?.connection()?;
        let case = Case::gather(self, context, &connection, asks_cloud || *fix == Fix::FollowCloud).await;
        let outdated = || Problem::new(ProblemCode::Conflict, "That fix no longer applies.").hint("Check again.");
        let reach = |endpoint: Option<&Block>, whose: &str| {
            let endpoint = endpoint.ok_or_else(outdated)?;
            self.edit(|config| {
                Ok((config.set_endpoint(context, endpoint)?, format!("Change the server of {context}")))
            })?;
            Ok(format!("{context} now uses {whose}"))
        };
        let sign_in = |user: &Block| {
            self.edit(|config| Ok((config.set_user(context, user)?, format!("Change the sign-in of {context}"))))
        };
        match fix {
            Fix::FollowState => reach(case.endpoint_in_state(), "the address and CA in state"),
            Fix::FollowCloud => {
                reach(case.live().map(|live| live.endpoint_for(&connection.cluster)), "the cloud's address and CA")
            }
            Fix::Endpoint { kind, server } => {
                let others = case.knowledge().other_endpoints(&connection.cluster);
                let wanted = others.iter().find(|other| other.cluster.text("server") == Some(server));
                reach(wanted.map(|other| &other.cluster), &format!("the {kind} endpoint"))
            }
            Fix::RestorePlugin => {
                let mut user = connection.user.clone();
                let exec = user.0.get_mut("exec").filter(|_| case.request.is_some()).ok_or_else(outdated)?;
                exec["command"] = install_plugin()?.to_string_lossy().into();
                sign_in(&user).map(|()| "Fitout's sign-in plugin is back".into())
            }
            Fix::OwnToken => {
                let request = case.own_token().ok_or_else(outdated)?;
                install_plugin()?;
                sign_in(&fitout_cloud::own_plugin(&request)?)?;
                Ok(format!("{context} now signs in with {}", request.identity()))
            }
            Fix::SignIn | Fix::Reconnect | Fix::Proxy | Fix::AskCloud => Err(outdated()),
        }
    }

    /// It is the cluster's `proxy-url`, so kubectl and Helm use it too.
    pub fn set_proxy(&self, context: &str, url: Option<&str>) -> Result<()> {
        let url = url.map(str::trim).filter(|url| !url.is_empty());
        if url.is_some_and(|url| !fitout_cluster::is_proxy(url)) {
            return Err(Problem::new(ProblemCode::Invalid, "That is not the address of a proxy.")
                .hint("It begins with http://, https:// or socks5://, as in socks5://localhost:1080."));
        }
        self.edit(|config| Ok((config.set_proxy(context, url)?, format!("Set the proxy of {context}"))))
    }

    /// Without its password.
    pub fn proxy(&self, context: &str) -> Result<Option<String>> {
        Ok(self.kubeconfig.read()?.context(context)?.connection()?.cluster.text("proxy-url").map(without_password))
    }
}

fn without_password(url: &str) -> String {
    match url.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1))) {
        Some((scheme, host)) => format!("{scheme}://{}@{host}", crate::MASK),
        None => url.into(),
    }
}
