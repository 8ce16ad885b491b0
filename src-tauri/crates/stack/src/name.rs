//! What a stack is called when its file gives it no name.

use std::path::Path;

use fitout_platform::files;

use crate::digest::of_text;
use crate::file::spelled;

/// With the digest, it still fits a label.
const LONGEST_WORDS: usize = 44;

/// Such as `infra-1a2b3c4d`: the same in each clone of a repository, and different for any other file.
pub fn default_name(file: &Path) -> String {
    let in_repository = git_top(file).and_then(|top| Some((origin_name(top)?, spelled(top, file))));
    let place = match in_repository {
        Some((repository, path)) => format!("{repository}{}", path.trim_start_matches('.')),
        None => file.to_string_lossy().replace('\\', "/"),
    };
    let folder = place.rsplit('/').nth(1).unwrap_or_default().to_lowercase();
    let words: String =
        folder.chars().take(LONGEST_WORDS).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    format!("{words}-{}", &of_text(&place)[..8]).trim_start_matches('-').into()
}

/// Such as `infra/fitout.yaml`.
pub fn default_label(file: &Path) -> String {
    let names = [file.parent().and_then(Path::file_name), file.file_name()];
    names.map(|name| name.unwrap_or_default().to_string_lossy()).join("/")
}

pub fn git_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Only the end of its address, since one clone may use SSH and another HTTPS.
fn origin_name(top: &Path) -> Option<String> {
    let (read, git) = (|file: &Path| files::read_text(file, 1).ok(), top.join(".git"));
    // In a worktree or a submodule, `.git` is a file that names the folder.
    let linked = read(&git).and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim())));
    let config = linked.unwrap_or(git).ancestors().take(3).find_map(|folder| read(&folder.join("config")))?;
    let mut settings = config.split_once("[remote \"origin\"]")?.1.lines().filter_map(|line| line.split_once('='));
    let (_, url) = settings.find(|(key, _)| key.trim() == "url")?;
    let name = url.trim().trim_end_matches('/').rsplit(['/', ':']).next()?;
    Some(name.trim_end_matches(".git").to_lowercase())
}
