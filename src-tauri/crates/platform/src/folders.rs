//! Where Fitout, kubectl and Helm keep their files.

use std::env;
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

pub(crate) fn from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}

/// `FITOUT_HOME`, if the user moved Fitout's files.
pub fn moved_fitout_home() -> Option<PathBuf> {
    from_env("FITOUT_HOME").map(|folder| absolute(&folder))
}

/// The folder of Fitout's settings and undo history.
pub fn fitout() -> io::Result<PathBuf> {
    if let Some(folder) = moved_fitout_home() {
        return Ok(folder);
    }
    let native = etcetera::base_strategy::choose_native_strategy().map_err(io::Error::other)?;
    Ok(if cfg!(target_os = "macos") { native.data_dir() } else { native.config_dir() }.join("fitout"))
}

/// The folder of what belongs to this computer alone, and so stays out of synced settings: tokens and the plugin.
pub fn fitout_local() -> io::Result<PathBuf> {
    if let Some(folder) = moved_fitout_home() {
        return Ok(folder);
    }
    let native = etcetera::base_strategy::choose_native_strategy().map_err(io::Error::other)?;
    Ok(if cfg!(windows) { native.cache_dir() } else { native.data_dir() }.join("fitout"))
}

/// The files that kubectl reads, in its order.
pub fn kubeconfigs() -> Vec<PathBuf> {
    let list = env::var_os("KUBECONFIG").unwrap_or_default();
    let listed: Vec<_> = env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect();
    if !listed.is_empty() {
        return listed;
    }
    vec![default_kubeconfig(cfg!(windows), from_env)]
}

/// On Windows kubectl prefers a home that holds a config, and Git Bash sets a HOME of its own.
fn default_kubeconfig(is_windows: bool, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
    let config = |home: PathBuf| home.join(".kube").join("config");
    let drive = || Some(variable("HOMEDRIVE")?.join(variable("HOMEPATH")?));
    let mut candidates = [variable("HOME"), drive(), variable("USERPROFILE")].into_iter().flatten().map(config);
    let existing = candidates.find(|file| is_windows && file.exists());
    existing.unwrap_or_else(|| config(variable("HOME").unwrap_or_else(home)))
}

/// Where the Azure CLI keeps its accounts.
pub fn azure() -> PathBuf {
    from_env("AZURE_CONFIG_DIR").map_or_else(|| home().join(".azure"), |folder| absolute(&expand_home(&folder)))
}

/// Where gcloud keeps its accounts, and application default credentials.
pub fn gcloud() -> PathBuf {
    from_env("CLOUDSDK_CONFIG")
        .unwrap_or_else(|| per_os(home().join(".config"), home().join(".config"), "APPDATA").join("gcloud"))
}

pub fn helm_repository_config() -> PathBuf {
    from_env("HELM_REPOSITORY_CONFIG").unwrap_or_else(|| helm_config().join("repositories.yaml"))
}

/// The files with logins to OCI registries, in Helm's order: its own, then Docker's.
pub fn registry_configs() -> [PathBuf; 2] {
    [
        from_env("HELM_REGISTRY_CONFIG").unwrap_or_else(|| helm_config().join("registry").join("config.json")),
        from_env("DOCKER_CONFIG").unwrap_or_else(|| home().join(".docker")).join("config.json"),
    ]
}

fn helm_config() -> PathBuf {
    helm("CONFIG", || per_os(home().join(".config"), home().join("Library/Preferences"), "APPDATA"))
}

pub fn helm_repository_cache() -> PathBuf {
    let native = || per_os(home().join(".cache"), home().join("Library/Caches"), "TEMP");
    from_env("HELM_REPOSITORY_CACHE").unwrap_or_else(|| helm("CACHE", native).join("repository"))
}

fn helm(kind: &str, native: impl FnOnce() -> PathBuf) -> PathBuf {
    from_env(&format!("HELM_{kind}_HOME"))
        .unwrap_or_else(|| from_env(&format!("XDG_{kind}_HOME")).unwrap_or_else(native).join("helm"))
}

fn per_os(linux: PathBuf, macos: PathBuf, windows_variable: &str) -> PathBuf {
    match env::consts::OS {
        "windows" => from_env(windows_variable).unwrap_or_default(),
        "macos" => macos,
        _ => linux,
    }
}

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// The one name of an existing path, with `~` expanded, since a path typed in the window meets no shell.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(expand_home(path))
}

pub fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.into(), |rest| home().join(rest))
}

#[test]
fn on_windows_the_home_that_holds_a_kubeconfig_wins() {
    let homes = tempfile::tempdir().unwrap();
    let variable = |name: &str| Some(homes.path().join(name));
    let config = |name| variable(name).unwrap().join(".kube").join("config");
    assert_eq!(default_kubeconfig(true, variable), config("HOME"));
    std::fs::create_dir_all(config("USERPROFILE")).unwrap();
    assert_eq!(default_kubeconfig(true, variable), config("USERPROFILE"));
    assert_eq!(default_kubeconfig(false, variable), config("HOME"));
}
