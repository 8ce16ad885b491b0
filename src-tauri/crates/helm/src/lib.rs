//! Helm's releases, charts and repositories.
//!
//! Reading is native, because that is where Helm is slow. All that renders or changes a release runs through real
//! Helm 4, because hooks, CRDs and template quirks must be exact.

mod chart;
mod defaults;
mod error;
mod manifest;
mod marks;
mod preflight;
mod record;
mod repository;
mod run;
mod secrets;
mod store;
#[cfg(test)]
mod tests;
pub mod values;

pub use chart::{Archive, ChartRef, Metadata, metadata_in_folder};
pub use defaults::{DefaultChange, Effect, changed_defaults};
pub use error::{Error, Failure, FailureKind};
pub use manifest::{Change, ObjectChange, changes};
pub use marks::{Mark, Marks};
pub use preflight::{Check, Finding, Preflight};
pub use record::{Driver, Record, Release, ReleaseStatus};
pub use repository::{Freshness, ListedChart, Login, RECENT, Repository, Versions, hub, is_newer, repositories};
pub use run::{Helm, Level, Options, Preview, Remedy, Request, Target, check_namespace, check_release_name};
pub use secrets::{MASK, Secrets};
pub use store::{Listing, Releases};
