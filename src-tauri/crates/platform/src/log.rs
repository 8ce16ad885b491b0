//! One log for the app and the CLI. When it is full it becomes the previous log, and the one before that goes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{files, folders};

const LIMIT_MB: u64 = 1;
const NAMES: [&str; 2] = ["previous.log", "fitout.log"];

pub fn folder() -> io::Result<PathBuf> {
    Ok(folders::fitout_local()?.join("logs"))
}

pub fn append(folder: &Path, line: &str) -> io::Result<()> {
    let [previous, current] = NAMES.map(|name| folder.join(name));
    let _turn = files::take_turn(folder)?;
    if fs::metadata(&current).is_ok_and(|file| file.len() + line.len() as u64 >= LIMIT_MB << 20) {
        fs::rename(&current, previous)?;
    }
    match File::options().append(true).open(&current) {
        Ok(mut file) => writeln!(file, "{line}"),
        Err(_) => files::write_new_private(&current, format!("{line}\n").as_bytes()),
    }
}

pub fn last_lines(folder: &Path, count: usize) -> Vec<String> {
    let text = NAMES.map(|name| files::read_text(&folder.join(name), LIMIT_MB).unwrap_or_default()).concat();
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].iter().map(|line| (*line).into()).collect()
}

#[test]
fn the_log_stays_under_twice_its_limit_and_keeps_the_latest() {
    let folder = tempfile::tempdir().unwrap();
    (0..50).for_each(|number| append(folder.path(), &format!("{number:>60000}")).unwrap());
    let size: u64 = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(size <= 2 << 20);
    let kept: Vec<u32> = last_lines(folder.path(), 17).iter().map(|line| line.trim().parse().unwrap()).collect();
    assert_eq!(kept, Vec::from_iter(33..50));
}
