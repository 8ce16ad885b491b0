//! Turns a cluster found in state into a connection, and knows why its cloud refuses one.
//!
//! A cloud's command is built here from checked facts. Any other command or file that state names is listed for the
//! user to approve. Only [`ask`] contacts anything.

mod advice;
mod aks;
mod approval;
mod eks;
mod gke;
mod live;
mod plugin;
mod proposal;
mod replacement;
#[cfg(test)]
mod tests;

pub use advice::{Advice, Endpoint, Exposure, Knowledge};
use fitout_identity::TokenRequest;
use fitout_kubeconfig::Connection;
use fitout_terraform::{AuthKind, Cluster, SignIn, text};
pub use live::{Live, ask, is_askable};
pub use plugin::{Plugin, own_plugin};
pub use proposal::{Auth, Candidate, Choice, Proposal, Setup, propose, without_guessing};
pub use replacement::replacement;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("State does not hold all that “{name}” needs. Missing: {}.", missing.join(", "))]
    Incomplete { name: String, missing: Vec<&'static str>, is_askable: bool },
    #[error("State holds only admin credentials for “{0}”, which Fitout uses only on request.")]
    OnlyAdmin(String),
    #[error("State holds no admin credentials for “{0}”.")]
    NoAdmin(String),
    #[error("The {0} in state holds characters that a real one never has.")]
    Malformed(&'static str),
    #[error("The server of “{0}” does not use HTTPS, so credentials would travel in the clear.")]
    Unencrypted(String),
    #[error("{0}.")]
    Choice(&'static str),
    #[error("Fitout has no folder for its sign-in plugin: {0}.")]
    NoFolder(std::io::Error),
}

#[derive(Debug)]
pub struct Access {
    pub connection: Connection,
    /// How it signs in, in a sentence.
    pub description: String,
    pub signer: Signer,
    /// Commands, local files and token audiences that only state vouches for.
    pub needs_approval: Vec<String>,
}

#[derive(Debug)]
pub enum Signer {
    /// What state holds.
    Stored,
    Fitout(Box<Candidate>),
    Vendor(Plugin),
}

/// Whether it signs in with a cloud's identity, rather than with something in state.
pub fn uses_identity(cluster: &Cluster) -> bool {
    matches!(cluster.sign_in, Some(SignIn::Aws(_) | SignIn::Entra(_) | SignIn::Google))
}

pub fn access(cluster: &Cluster, as_admin: bool, setup: &Setup, choice: &Choice) -> Result<Access, Error> {
    let (name, missing) = (cluster.name.clone(), cluster.missing());
    if !missing.is_empty() {
        return Err(Error::Incomplete { name, missing, is_askable: is_askable(cluster) });
    }
    if !cluster.server().is_some_and(|server| server.starts_with("https://")) {
        return Err(Error::Unencrypted(name));
    }
    let sign_in = match as_admin {
        true => cluster.admin.as_ref().ok_or(Error::NoAdmin(name))?,
        false => cluster.sign_in.as_ref().ok_or(Error::OnlyAdmin(name))?,
    };
    let mut needs_approval = approval::needed(&cluster.endpoint);
    let (user, description, signer) = match sign_in {
        SignIn::Stored(user) => {
            needs_approval.extend(approval::needed(user));
            let description = match cluster.auth() {
                _ if as_admin => "With the admin credentials in state, which bypass the cloud's access control.",
                AuthKind::ClientCert => "With the client certificate in state.",
                AuthKind::Exec => "By running a command that state names.",
                _ => "With the token in state.",
            };
            (user.clone(), description.into(), Signer::Stored)
        }
        _ if choice.auth.map_or(aks::is_legacy(sign_in), |auth| auth == Auth::Vendor) => {
            let plugin = vendor(cluster, choice)?;
            needs_approval.extend(approval::audience(&without_guessing(cluster, choice)?));
            (plugin.user(), format!("With {}, through {}.", plugin.identity, plugin.program), Signer::Vendor(plugin))
        }
        _ => {
            // What the vendor's plugin must not be given is no real name either.
            vendor(cluster, &Choice::default())?;
            let chosen = propose(cluster, setup, choice)?.chosen;
            let Candidate { request, unvouched_file, .. } = &chosen;
            needs_approval.extend(approval::audience(request));
            needs_approval.extend(unvouched_file.iter().map(|file| approval::reading(&file.to_string_lossy())));
            (own_plugin(request)?, format!("With {}.", request.identity()), Signer::Fitout(chosen.into()))
        }
    };
    let connection = Connection { cluster: cluster.endpoint.clone(), user, namespace: cluster.namespace.clone() };
    Ok(Access { connection, description, signer, needs_approval })
}

/// It is for handing to others, so it names only what state says and what the user asked for.
fn vendor(cluster: &Cluster, choice: &Choice) -> Result<Plugin, Error> {
    let request = without_guessing(cluster, choice)?;
    match &request {
        TokenRequest::Eks { cluster: name, identity } => eks::plugin(cluster, name, identity),
        TokenRequest::Aks(identity) => aks::plugin(identity),
        TokenRequest::Gke(identity) => gke::plugin(identity),
    }
}

fn items<'a>(json: &'a serde_json::Value, pointer: &str) -> impl Iterator<Item = &'a serde_json::Value> + use<'a> {
    json.pointer(pointer).and_then(|list| list.as_array()).into_iter().flatten()
}

fn is_on(json: &serde_json::Value, pointer: &str) -> bool {
    fitout_terraform::flag(json, pointer) == Some(true)
}
