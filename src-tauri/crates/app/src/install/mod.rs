//! Show, then do: a review says what an install will do, and only a review can be started.

mod job;
mod outcome;
mod overrides;
pub(crate) mod present;
mod review;
mod run;
mod watch;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use job::{Install, InstallState, Operation};
pub(crate) use job::{LogLine, Plan, Progress};
pub use overrides::Overrides;
pub use review::{InstallRequest, Review};

use crate::recent::Recent;

#[derive(Default)]
pub(crate) struct Installs {
    reviews: Recent<Arc<review::Reviewed>>,
    last_id: u32,
    jobs: BTreeMap<u32, job::Job>,
}
