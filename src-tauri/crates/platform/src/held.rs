//! Tells whether a process still has a file open, even a child that has outlived the one that opened it.

use std::fs::File;
use std::io;
use std::path::Path;

/// The file counts as held until every copy of this handle, which is open for writing, is closed.
pub fn hold(file: &File) -> io::Result<()> {
    // On Windows a lock would keep a child from writing, and the open handle shows by itself.
    if cfg!(windows) { Ok(()) } else { file.lock() }
}

/// Nothing if there is no such file.
pub fn is_held(path: &Path) -> Option<bool> {
    let mut options = File::options();
    #[cfg(windows)]
    {
        // This fails while anyone may write to the file, and neither minds nor hinders its readers.
        const FILE_SHARE_READ_AND_DELETE: u32 = 1 | 4;
        std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, FILE_SHARE_READ_AND_DELETE);
    }
    match options.read(true).open(path) {
        Ok(file) => Some(cfg!(unix) && file.try_lock_shared().is_err()),
        Err(cause) => (cause.kind() != io::ErrorKind::NotFound).then_some(true),
    }
}
