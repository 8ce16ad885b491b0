//! An AppImage runs from a folder that is gone when it ends, and points variables at its own libraries there.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::folders::from_env;

/// The AppImage's own file, if this program runs from one.
pub fn file() -> Option<PathBuf> {
    from_env("APPIMAGE")
}

/// Each variable that points into the AppImage, with what else it lists. Inherited, they would break `az`, `gcloud`,
/// a terminal and a browser.
pub fn variables_to_restore() -> Vec<(OsString, Option<OsString>)> {
    let Some(mount) = file().and(from_env("APPDIR")) else { return Vec::new() };
    let points_in = |list: &OsStr| env::split_paths(list).any(|path| path.starts_with(&mount));
    env::vars_os().filter(|(_, list)| points_in(list)).map(|(name, list)| (name, outside(&mount, &list))).collect()
}

fn outside(mount: &Path, list: &OsStr) -> Option<OsString> {
    let others = env::split_paths(list).filter(|path| !path.starts_with(mount) && !path.as_os_str().is_empty());
    env::join_paths(others).ok().filter(|others| !others.is_empty())
}
