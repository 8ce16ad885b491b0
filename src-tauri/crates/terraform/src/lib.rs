//! Finds clusters in Terraform state, and follows it as it changes.
//!
//! State is read-only data: nothing here writes, locks or copies it, runs what it names, or opens a connection.

mod cluster;
mod embedded;
mod error;
mod facts;
mod formats;
mod loose;
mod merge;
mod outputs;
mod providers;
mod remembered;
mod state;
#[cfg(test)]
mod tests;
mod watch;

pub use cluster::{AuthKind, AwsSignIn, Cluster, EntraSignIn, Provider, SignIn};
pub use error::{Cause, Error};
pub use facts::{Address, Fact, Facts, Part, Unknown};
pub use formats::Backend;
pub use providers::{Plugin, flag, text};
pub use remembered::Remembered;
pub use state::{LIMIT_MB, State, Text, parse, read};
pub use watch::{
    Change, ChangeKind, Found, RemoteModule, Run, Snapshot, StateFile, Watcher, changes, is_searched, scan,
};
