//! Show, then do: a review says what an install will do, and only a review can be started.

mod overrides;
mod present;
mod review;
mod run;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use overrides::Overrides;
pub use review::{InstallRequest, Review};
pub use run::{Install, InstallState};

use crate::recent::Recent;

#[derive(Default)]
pub(crate) struct Installs {
    reviews: Recent<Arc<review::Reviewed>>,
    last_id: u32,
    jobs: BTreeMap<u32, run::Job>,
}
