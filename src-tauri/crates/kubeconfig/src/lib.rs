//! The user's kubeconfig as a document.
//!
//! [`Kubeconfig`] reads and changes values in memory. [`Store`] is the only way to the disk: it locks, changes just the
//! lines concerned, replaces each file atomically and records how to undo it.

mod connection;
mod edit;
mod error;
mod file;
mod fingerprint;
mod history;
mod lock;
mod merged;
mod origin;
mod repair;
mod section;
mod store;
#[cfg(test)]
mod tests;
mod tidy;

pub use connection::{Block, Connection};
pub use error::Error;
pub use merged::{Context, Kubeconfig};
pub use origin::Origin;
pub use section::Section;
pub use store::Store;
pub use tidy::Clutter;
