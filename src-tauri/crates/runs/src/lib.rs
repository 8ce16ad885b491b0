//! Runs the user's Terraform so that nothing Fitout does can damage a run.
//!
//! Terraform writes to a file and not to Fitout, so it lives on when Fitout ends, and [`Run::pick_up`] follows it again.
//! It is never killed, and is interrupted at most once. Only a saved plan that was reviewed is applied.

mod driver;
mod error;
mod output;
mod progress;
mod record;
mod review;
mod run;

pub use error::Error;
pub use output::Diagnostic;
pub use progress::{Line, Phase, Progress, ResourceProgress, ResourceState};
pub use record::Request;
pub use review::{Action, Field, LostCluster, LostItems, Plan, ResourceChange};
pub use run::{Answer, Listener, Run};
pub use secrecy::SecretString;
