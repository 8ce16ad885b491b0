//! Options of `contexts`.

use std::path::PathBuf;

use clap::Subcommand;

use super::Format;

#[derive(Subcommand)]
pub enum ContextAction {
    /// Rename a context
    Rename { name: String, new_name: String },
    /// Remove contexts, with the clusters and users that only they use
    Remove {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Set a context's namespace, or list those of its cluster
    Namespace {
        name: String,
        namespace: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Mark a context as production, so that changes ask for its name
    Production {
        name: String,
        /// Remove the mark
        #[arg(long)]
        off: bool,
    },
    /// Print one context as a standalone kubeconfig, credentials included
    Export {
        name: String,
        /// Write an owner-only file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// List dead, duplicate and unused entries
    Tidy {
        /// Remove them
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        format: Format,
    },
}
