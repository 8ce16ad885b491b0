//! The copy of `fitout` that kubeconfigs name. The program's own path would not do: an AppImage's changes at every
//! start, a package manager's at every upgrade, and an app can be moved.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{files, folders, process};

pub fn path() -> io::Result<PathBuf> {
    Ok(folders::fitout_local()?.join("bin").join(format!("fitout{}", std::env::consts::EXE_SUFFIX)))
}

/// Makes the copy, unless it is there and as new as this build.
pub fn install() -> io::Result<PathBuf> {
    let copy = path()?;
    match update(&copy) {
        // An older copy serves until next time.
        Err(cause) if !copy.is_file() => Err(cause),
        _ => Ok(copy),
    }
}

/// After an upgrade. It makes no copy for a user who has never needed one.
pub fn keep_up_to_date() {
    path().ok().filter(|copy| copy.is_file()).map(|copy| update(&copy));
}

fn update(copy: &Path) -> io::Result<()> {
    let original = process::find_beside("fitout").or_else(|| process::find_on_path("fitout"));
    let original =
        original.ok_or_else(|| io::Error::other("the fitout command is neither beside the app nor on PATH"))?;
    let wanted = edition(&original)?;
    // Of two installed versions the newer wins. Nix dates every build alike.
    let is_current = || edition(copy).is_ok_and(|present| present == wanted || present.0 > wanted.0);
    if is_current() {
        return Ok(());
    }
    let _turn = files::take_turn(copy.parent().ok_or(io::ErrorKind::InvalidFilename)?)?;
    if is_current() {
        return Ok(());
    }
    // Only the bytes: macOS's quarantine mark must not come along.
    let (unfinished, mut options) = (copy.with_extension("new"), File::options());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
    let mut file = options.write(true).create(true).truncate(true).open(&unfinished)?;
    io::copy(&mut File::open(original)?, &mut file)?;
    file.set_modified(wanted.0)?;
    file.sync_data()?;
    drop(file);
    replace_program(&unfinished, copy)
}

/// Windows does not replace a program while it runs, but lets it be renamed.
fn replace_program(new: &Path, program: &Path) -> io::Result<()> {
    let aside = program.with_extension("old");
    fs::remove_file(&aside).ok();
    fs::rename(new, program).or_else(|_| {
        fs::rename(program, &aside)?;
        fs::rename(new, program).inspect_err(|_| _ = fs::rename(&aside, program))
    })
}

fn edition(program: &Path) -> io::Result<(SystemTime, u64)> {
    let file = fs::metadata(program)?;
    Ok((file.modified()?, file.len()))
}

#[test]
fn a_program_that_cannot_be_replaced_is_moved_aside_and_never_lost() {
    let folder = tempfile::tempdir().unwrap();
    let [new, program] = ["fitout.new", "fitout"].map(|name| folder.path().join(name));
    // Like a program that runs on Windows, a folder can be renamed and not replaced.
    fs::create_dir(&program).unwrap();
    assert!(replace_program(&new, &program).is_err() && program.is_dir());
    fs::write(&new, "new").unwrap();
    replace_program(&new, &program).unwrap();
    assert_eq!(fs::read_to_string(program).unwrap(), "new");
}
