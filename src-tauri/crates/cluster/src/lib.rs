//! Talks to a Kubernetes API server. A [`Session`] is built from one context's own entries and nothing else.

mod change;
mod dry_run;
mod error;
mod events;
mod health;
mod inspector;
mod lease;
mod logs;
mod session;
mod webhooks;
mod workload;

pub use change::Effect;
pub use dry_run::{Refusal, Trial};
pub use error::{Cause, Error};
pub use events::ClusterEvent;
pub use health::{Health, ObjectHealth, Trouble};
pub use inspector::{Depth, Inspector, Live, ObjectRef};
pub use lease::{Lock, Notes};
pub use session::{Prompts, Session};
pub use workload::{Workload, WorkloadRef};
