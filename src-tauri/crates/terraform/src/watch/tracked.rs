//! Keeps a local state file read. Terraform rewrites it in place, so a failed read keeps the last good result and
//! counts as a fault only once the file has been left alone.

use std::path::Path;
use std::time::Duration;

use fitout_platform::watch::Stamp;

use super::{Run, StateFile};
use crate::{Cause, read};

const SETTLE: Duration = Duration::from_millis(700);

pub struct Tracked {
    pub file: StateFile,
    /// The stamp of the content that `file` describes.
    read_at: Option<Stamp>,
    pub is_unsettled: bool,
}

impl Tracked {
    pub fn new(path: &Path) -> Self {
        let folder =
            path.parent().filter(|folder| folder.parent().is_some_and(|all| all.ends_with("terraform.tfstate.d")));
        let mut file = StateFile::default();
        file.workspace = folder.and_then(Path::file_name).map(|name| name.to_string_lossy().into());
        Self { file, read_at: None, is_unsettled: false }
    }

    /// An event is surer than a stamp, whose clock may be coarse.
    pub fn forget_stamp(&mut self) {
        self.read_at = None;
    }

    /// Returns whether anything changed.
    pub fn refresh(&mut self, path: &Path, stamp: Stamp) -> bool {
        let is_read = self.read_at == Some(stamp);
        if is_read && self.file.run().is_none() {
            return false;
        }
        let (before, run) = (self.file.clone(), Run::on(path));
        self.is_unsettled = false;
        // Other programs may write a file that was picked by its name all the time.
        let is_being_written = || (is_state_name(path) || before.state().is_some()) && is_fresh(path);
        let state = match (!is_read).then(|| read(path)).transpose() {
            Ok(state) => state,
            // Encryption is no passing fault, and whoever decrypts it is waiting to hear.
            Err(error) if !matches!(error.cause, Cause::Encrypted { .. }) && (is_being_written() || run.is_some()) => {
                self.is_unsettled = is_being_written();
                self.file.update(None, run);
                return self.file != before;
            }
            Err(error) => {
                // Terraform creates the file empty, before the first resource exists.
                let is_unused = error.cause == Cause::Empty && is_state_name(path) && !self.file.has_clusters();
                self.file.error = Some(error).filter(|_| !is_unused);
                None
            }
        };
        self.read_at = Some(stamp);
        self.file.update(state, run.or_else(|| Run::on(path)));
        self.file != before
    }
}

pub fn is_state_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tfstate")
}

/// A pipe cannot be read again, so it is never worth waiting for.
fn is_fresh(path: &Path) -> bool {
    let age = || path.metadata().ok().filter(|file| file.is_file())?.modified().ok()?.elapsed().ok();
    age().is_some_and(|age| age < SETTLE)
}
