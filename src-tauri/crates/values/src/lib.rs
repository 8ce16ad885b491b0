//! A chart's settings as a form, and values bound to Terraform.

mod pointer;
mod reference;
mod resolve;
mod secret;

pub use pointer::{each_leaf, keys_of, pointer_to};
pub use reference::{ClusterField, Dialect, Piece, Reference, escape, pieces};
pub use resolve::{Binding, Resolved, Scope, Unresolved};
pub use secret::{MASK, is_secret_key, is_sensitive, looks_secret};
