//! Tells whether a process still has a file open, even a child that has outlived the one that opened it.

use std::fs::File;
use std::io;
use std::path::Path;

/// The file counts as held until every copy of this handle is closed.
pub fn hold(file: &File) -> io::Result<()> {
    // On Windows a lock would keep a child from writing, and the open handle shows by itself.
    if cfg!(windows) { Ok(()) } else { file.lock() }
}

/// Nothing if there is no such file.
pub fn is_held(path: &Path) -> Option<bool> {
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
    match options.read(true).open(path) {
        Ok(file) => Some(file.try_lock_shared().is_err()),
        Err(cause) => (cause.kind() != io::ErrorKind::NotFound).then_some(true),
    }
}
