//! One state file over time. Terraform rewrites it in place, so a failed read keeps the last good result and counts
//! as a fault only once the file has been left alone.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use fitout_platform::watch::Stamp;

use super::Run;
use crate::{Cause, Error, State, read};

const SETTLE: Duration = Duration::from_millis(700);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateFile {
    /// Absent until it has been read whole.
    pub good: Option<Arc<State>>,
    pub error: Option<Error>,
    pub run: Option<Run>,
}

#[derive(Default)]
pub struct Tracked {
    pub file: StateFile,
    /// The stamp of the content that `file` describes.
    read_at: Option<Stamp>,
    pub is_unsettled: bool,
}

impl Tracked {
    /// An event is surer than a stamp, whose clock may be coarse.
    pub fn forget_stamp(&mut self) {
        self.read_at = None;
    }

    /// Returns whether anything changed.
    pub fn refresh(&mut self, path: &Path, stamp: Stamp) -> bool {
        if self.read_at == Some(stamp) && self.file.run.is_none() {
            return false;
        }
        let mut file = StateFile { run: Run::on(path), ..self.file.clone() };
        self.is_unsettled = false;
        if self.read_at != Some(stamp) {
            match read(path) {
                Ok(state) => (file.good, file.error, self.read_at) = (Some(Arc::new(state)), None, Some(stamp)),
                // Terraform creates the file empty, before the first resource exists.
                Err(Error { cause: Cause::Empty, .. })
                    if file.good.as_ref().is_none_or(|good| good.clusters.is_empty()) && !is_fresh(path) =>
                {
                    (file.error, self.read_at) = (None, Some(stamp));
                }
                Err(_) if is_fresh(path) => self.is_unsettled = true,
                Err(_) if file.run.is_some() => {}
                Err(error) => (file.error, self.read_at) = (Some(error), Some(stamp)),
            }
        }
        std::mem::replace(&mut self.file, file) != self.file
    }
}

fn is_fresh(path: &Path) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| SystemTime::now().duration_since(modified).is_ok_and(|age| age < SETTLE))
}
