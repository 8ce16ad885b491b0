//! Reading text as people save it, and writing files that are never seen half-written.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempDir};

const MAX_LINKS: usize = 40;
/// Windows refuses to replace a file while kubectl or a virus scanner is reading it.
const READER_PATIENCE: Duration = Duration::from_secs(if cfg!(windows) { 2 } else { 0 });

pub fn read_text(path: &Path, limit_mb: u64) -> io::Result<String> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_text_from(file, size, limit_mb)
}

/// A file named on the command line, where `-` is standard input.
pub fn read_argument(path: &Path, limit_mb: u64) -> io::Result<String> {
    if path == "-" { read_text_from(io::stdin(), 0, limit_mb) } else { read_text(path, limit_mb) }
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. `expected_size` may be zero for a pipe.
pub fn read_text_from(source: impl Read, expected_size: u64, limit_mb: u64) -> io::Result<String> {
    let limit = limit_mb << 20;
    let too_large =
        || io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {limit_mb} MB"));
    if expected_size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, encoding, true) => {
            Err(io::Error::new(io::ErrorKind::InvalidData, format!("it is not valid {} text", encoding.name())))
        }
        // Keeps the buffer, as a large state must not be held twice.
        (Cow::Borrowed(text), ..) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(io::Error::other),
        (text, ..) => Ok(text.into_owned()),
    }
}

/// The file that a path ends at, even if it does not exist yet.
pub fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.parent().unwrap_or(Path::new("")).join(target);
    }
    path
}

/// New content for a file, safely on disk beside it. Dropping it leaves the file as it was.
pub struct Replacement {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl Replacement {
    /// Writes through symlinks and keeps the mode and owner; a new file is owner-only.
    pub fn prepare(path: &Path, content: &str) -> io::Result<Self> {
        Self::new(path, content, true)
    }

    /// Owner-only, whatever the file that it replaces was.
    pub fn prepare_private(path: &Path, content: &str) -> io::Result<Self> {
        Self::new(path, content, false)
    }

    fn new(path: &Path, content: &str, keeps_mode: bool) -> io::Result<Self> {
        let target = follow_links(path);
        let folder = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        create_private_folder(folder)?;
        let prefix = format!(".{}.fitout-", target.file_name().unwrap_or_default().display());
        remove_leftovers(folder, &prefix);
        let mut temporary = tempfile::Builder::new().prefix(&prefix).tempfile_in(folder).map_err(without_path)?;
        if let Ok(original) = fs::metadata(&target) {
            if original.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            if !original.is_file() {
                return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
            }
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and only root's writes would change the owner.
                fchown(temporary.as_file(), Some(original.uid()), Some(original.gid())).ok();
            }
            if keeps_mode {
                temporary.as_file().set_permissions(original.permissions())?;
            }
        }
        #[cfg(windows)]
        restrict_to_owner(temporary.path());
        temporary.as_file_mut().write_all(content.as_bytes())?;
        temporary.as_file().sync_data()?;
        Ok(Self { temporary, target })
    }

    pub fn commit(self) -> io::Result<()> {
        self.commit_within(READER_PATIENCE)
    }

    fn commit_within(self, patience: Duration) -> io::Result<()> {
        let (mut temporary, deadline) = (self.temporary, Instant::now() + patience);
        while let Err(failed) = temporary.persist(&self.target) {
            if Instant::now() >= deadline {
                return Err(failed.error);
            }
            temporary = failed.file;
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

/// The name of a temporary file would mean nothing to the user.
fn without_path(error: io::Error) -> io::Error {
    error.kind().into()
}

/// A killed run leaves its unfinished copy, which may hold credentials. Writers of one file take turns, so no copy
/// found here is still in use.
fn remove_leftovers(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// A new file inherits its folder's access list. Drives that have none, such as FAT and WSL's, refuse this.
#[cfg(windows)]
fn restrict_to_owner(path: &Path) {
    // Alone, a user's name that is also the computer's would name the computer, and lock the user out.
    let [Ok(domain), Ok(user)] = ["USERDOMAIN", "USERNAME"].map(std::env::var) else { return };
    let mut icacls = crate::process::command("icacls").into_std();
    icacls.arg(path).args(["/inheritance:r", "/grant:r", &format!(r"{domain}\{user}:F")]).output().ok();
}

pub fn write_new_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)?.write_all(content)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// An owner-only folder that is removed when dropped.
pub fn scratch_folder() -> io::Result<TempDir> {
    scratch_folder_in(&std::env::temp_dir())
}

pub fn scratch_folder_in(parent: &Path) -> io::Result<TempDir> {
    create_private_folder(parent)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("fitout-").tempdir_in(parent)
}

/// Waits for the other Fitout processes that use `folder`. The turn ends with the handle, or with the process.
pub fn take_turn(folder: &Path) -> io::Result<File> {
    let file = open_lock(folder)?;
    file.lock()?;
    Ok(file)
}

/// The file that is locked for a turn at `folder`.
pub fn open_lock(folder: &Path) -> io::Result<File> {
    create_private_folder(folder)?;
    File::options().create(true).append(true).read(true).open(folder.join("lock"))
}

/// Creates a marker that says who made it, and fails if one exists. Where it can be a symlink, it appears together
/// with its signature, however the process ends.
pub fn create_signed(path: &Path, signature: &str) -> io::Result<()> {
    #[cfg(unix)]
    if std::os::unix::fs::symlink(signature, path).is_ok() {
        return Ok(());
    }
    // Unsigned, it is a marker all the same.
    File::create_new(path)?.write_all(signature.as_bytes()).ok();
    Ok(())
}

pub fn is_signed(path: &Path, signature: &str) -> bool {
    match fs::read_link(path) {
        Ok(target) => target == Path::new(signature),
        Err(_) => fs::read(path).is_ok_and(|content| content == signature.as_bytes()),
    }
}

/// Whether another process holds a write lock on the file. Asking takes no lock.
pub fn is_locked(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    #[cfg(unix)]
    {
        use rustix::process::{Flock, FlockType, fcntl_getlk};
        fcntl_getlk(&file, &Flock::from(FlockType::ReadLock)).is_ok_and(|holder| holder.is_some())
    }
    #[cfg(not(unix))]
    {
        // Windows locks are mandatory, so they show as a failed read.
        (&file).read(&mut [0]).is_err()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        for bytes in ["港: 1".into(), "\u{feff}港: 1".into(), utf16("港: 1")] {
            assert_eq!(read_text_from(bytes.as_slice(), 0, 1).unwrap(), "港: 1");
        }
    }

    #[test]
    fn damaged_or_oversized_text_is_refused() {
        let odd = [utf16("a"), vec![0]].concat();
        assert_eq!(read_text_from(odd.as_slice(), 0, 1).unwrap_err().to_string(), "it is not valid UTF-16LE text");
        assert_eq!(read_text_from(io::repeat(b'a'), 0, 1).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }

    #[test]
    fn a_replacement_waits_for_what_is_in_its_way_but_not_for_ever() {
        let folder = scratch_folder().unwrap();
        let file = folder.path().join("config");
        let blocked = || Replacement::prepare(&file, "new").inspect(|_| fs::create_dir(&file).unwrap()).unwrap();
        assert!(blocked().commit_within(Duration::from_millis(20)).is_err());
        fs::remove_dir(&file).unwrap();

        let replacement = blocked();
        let committing = std::thread::spawn(|| replacement.commit_within(Duration::from_secs(60)));
        fs::remove_dir(&file).unwrap();
        committing.join().unwrap().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    }

    #[test]
    #[cfg(unix)]
    fn a_replacement_goes_through_a_link_and_keeps_the_mode() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = scratch_folder().unwrap();
        let (link, real) = (folder.path().join("link"), folder.path().join("real"));
        let mode = || fs::metadata(&real).unwrap().permissions().mode() & 0o777;
        symlink("real", &link).unwrap();

        Replacement::prepare(&link, "new").unwrap().commit().unwrap();
        assert_eq!(mode(), 0o600);
        fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
        Replacement::prepare(&link, "newer").unwrap().commit().unwrap();

        assert_eq!((fs::read_to_string(&real).unwrap().as_str(), mode(), link.is_symlink()), ("newer", 0o640, true));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
