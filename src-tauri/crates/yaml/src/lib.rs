//! YAML as kubectl and Helm read it, and edits that keep the rest of a file as it is.
//!
//! Errors give a line and never quote the text, which may hold credentials.

mod document;
mod rewrite;
mod scalar;
#[cfg(test)]
mod tests;
mod write;

pub use document::{Document, Place, SyntaxError, read_all};
pub use rewrite::{Rewritten, Splice, UnsafeEdit, splice};
pub use write::{to_json, to_text};
