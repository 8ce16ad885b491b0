//! kubectl's lock: a `FILE.lock` beside each listed file, which exists while someone writes.

use std::fs;
use std::io::ErrorKind::{AlreadyExists, NotADirectory, NotFound, PermissionDenied, ReadOnlyFilesystem};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fitout_platform::files;

use crate::Error;

const PATIENCE: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(5);
/// kubectl holds its lock for milliseconds, and never removes one that a killed run left.
const ABANDONED: Duration = Duration::from_secs(30);

pub struct Locks(Vec<PathBuf>);

impl Locks {
    /// The caller has the turn among all who sign as `owner`, so a lock already signed so is from a killed run.
    pub fn take(files: &[PathBuf], owner: &str) -> Result<Self, Error> {
        let mut paths: Vec<_> = files.iter().map(|file| file.with_added_extension("lock")).collect();
        paths.sort();
        let deadline = Instant::now() + PATIENCE;
        let mut held = Self(Vec::new());
        for lock in paths {
            held.add(lock, owner, deadline)?;
        }
        Ok(held)
    }

    fn add(&mut self, lock: PathBuf, owner: &str, deadline: Instant) -> Result<(), Error> {
        while let Err(cause) = files::create_signed(&lock, owner) {
            match cause.kind() {
                AlreadyExists if is_abandoned(&lock, owner) && fs::remove_file(&lock).is_ok() => {}
                AlreadyExists if Instant::now() < deadline => std::thread::sleep(RETRY),
                AlreadyExists => return Err(Error::Locked { lock }),
                // Nobody can lock in a missing or read-only folder, and a write there reports its own failure.
                NotFound | NotADirectory | PermissionDenied | ReadOnlyFilesystem => return Ok(()),
                _ => return Err(Error::Write { path: lock, cause }),
            }
        }
        self.0.push(lock);
        Ok(())
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        for lock in &self.0 {
            fs::remove_file(lock).ok();
        }
    }
}

fn is_abandoned(lock: &Path, owner: &str) -> bool {
    let age = || lock.symlink_metadata().ok()?.modified().ok()?.elapsed().ok();
    files::is_signed(lock, owner) || age().is_some_and(|age| age > ABANDONED)
}
