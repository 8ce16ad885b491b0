//! State that is not simply a file in the folder: in a bucket, behind another backend, or encrypted.
//!
//! [`scan`] and [`Watcher`] add it to what `fitout-terraform` finds locally. A backend is asked only for a root module
//! that the user named or switched on, it is only ever read, and its state stays in memory.

mod buckets;
mod error;
mod memory;
mod poller;
mod pull;
mod reader;
mod remote;
mod settings;
mod survey;
#[cfg(test)]
mod tests;
mod watcher;

pub use error::{Cause, Error};
pub use pull::program_name;
pub use remote::is_address;
pub use survey::{Consent, RemoteStatus, Survey, check_address, scan};
pub use watcher::Watcher;
