//! kubectl's lock: a `FILE.lock` beside each listed file, which exists while someone writes.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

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
            loop {
                match File::create_new(&lock) {
                    Ok(mut file) => {
                        file.write_all(owner.as_bytes()).ok();
                        held.0.push(lock);
                    }
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                        if Instant::now() > deadline {
                            return Err(Error::Locked { lock });
                        }
                        if !(is_abandoned(&lock, owner) && fs::remove_file(&lock).is_ok()) {
                            std::thread::sleep(RETRY);
                        }
                        continue;
                    }
                    // Nobody can lock in a missing or read-only folder, and a write there reports its own failure.
                    Err(_) => {}
                }
                break;
            }
        }
        Ok(held)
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
    let age = || lock.metadata().ok()?.modified().ok()?.elapsed().ok();
    fs::read(lock).is_ok_and(|signature| signature == owner.as_bytes()) || age().is_some_and(|age| age > ABANDONED)
}
