//! Turns a cluster found in state into credentials that kubectl can use.
//!
//! A cloud's command is built here from checked facts. Any other command or file that state names is listed for the
//! user to approve.

mod aks;
mod approval;
mod eks;
mod gke;
mod plugin;
#[cfg(test)]
mod tests;

use fitout_kubeconfig::Connection;
use fitout_terraform::{AuthKind, Cluster, SignIn};
pub use plugin::Plugin;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("State does not hold all that “{name}” needs. Missing: {}.", missing.join(", "))]
    Incomplete { name: String, missing: Vec<&'static str> },
    #[error("State holds only admin credentials for “{0}”, which Fitout uses only on request.")]
    OnlyAdmin(String),
    #[error("State holds no admin credentials for “{0}”.")]
    NoAdmin(String),
    #[error("The {0} in state holds characters that a real one never has.")]
    Malformed(&'static str),
    #[error("The server of “{0}” does not use HTTPS, so credentials would travel in the clear.")]
    Unencrypted(String),
}

#[derive(Debug)]
pub struct Access {
    pub connection: Connection,
    /// How it signs in, in a sentence.
    pub description: String,
    /// The cloud's own program that it runs.
    pub plugin: Option<Plugin>,
    /// Commands and local files that only state vouches for.
    pub needs_approval: Vec<String>,
}

pub fn access(cluster: &Cluster, as_admin: bool) -> Result<Access, Error> {
    let (name, missing) = (cluster.name.clone(), cluster.missing());
    if !missing.is_empty() {
        return Err(Error::Incomplete { name, missing });
    }
    if !cluster.server().is_some_and(|server| server.starts_with("https://")) {
        return Err(Error::Unencrypted(name));
    }
    let sign_in = match as_admin {
        true => cluster.admin.as_ref().ok_or(Error::NoAdmin(name))?,
        false => cluster.sign_in.as_ref().ok_or(Error::OnlyAdmin(name))?,
    };
    let mut access = Access {
        connection: Connection {
            cluster: cluster.endpoint.clone(),
            user: Default::default(),
            namespace: cluster.namespace.clone(),
        },
        description: String::new(),
        plugin: None,
        needs_approval: approval::needed(&cluster.endpoint),
    };
    let plugin = match sign_in {
        SignIn::Aws(aws) => eks::plugin(aws)?,
        SignIn::Entra(entra) => aks::plugin(entra)?,
        SignIn::Google => gke::plugin(),
        SignIn::Stored(user) => {
            access.needs_approval.extend(approval::needed(user));
            access.connection.user = user.clone();
            access.description = match cluster.auth() {
                _ if as_admin => "With the admin credentials in state, which bypass the cloud's access control.",
                AuthKind::ClientCert => "With the client certificate in state.",
                AuthKind::Exec => "By running a command that state names.",
                _ => "With the token in state.",
            }
            .into();
            return Ok(access);
        }
    };
    access.connection.user = plugin.user();
    Ok(Access {
        description: format!("With {}, through {}.", plugin.identity, plugin.program),
        plugin: Some(plugin),
        ..access
    })
}
