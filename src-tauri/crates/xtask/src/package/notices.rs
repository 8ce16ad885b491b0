//! The licences of all that the installers hold: crates, npm packages, and Helm with its Go modules.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::build::{PRODUCT, cargo};
use crate::paths;
use crate::process::Run;

const HEAD: &str = "Fitout includes the software below. Each text is given once, after all that it covers.\n";
const FILE_NAMES: [&str; 6] = ["licen", "copying", "copyright", "notice", "unlicense", "patents"];

/// By text.
#[derive(Default)]
struct Notices(BTreeMap<String, BTreeSet<String>>);

pub fn collect(target: &str, helm_prefix: &Path) -> Result<String> {
    let mut notices = Notices::default();
    notices.add_crates(target)?;
    notices.add_npm_packages()?;
    notices.add_helm(helm_prefix)?;
    let mut sections: Vec<_> =
        notices.0.into_iter().map(|(text, names)| (Vec::from_iter(names).join("\n"), text)).collect();
    sections.sort();
    let rule = "=".repeat(80);
    Ok(sections.iter().fold(HEAD.into(), |all, (names, text)| format!("{all}\n{rule}\n{names}\n\n{text}\n")))
}

impl Notices {
    fn add_crates(&mut self, target: &str) -> Result<()> {
        let mut tree = cargo("tree");
        tree.args(PRODUCT).args(["--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}"]);
        let tree = tree.read()?;
        let linked: HashSet<_> = tree.lines().map(|line| line.split(" (").next().unwrap_or_default()).collect();
        let metadata =
            cargo("metadata").args(["--locked", "--format-version=1", "--filter-platform", target]).read()?;
        let metadata: Value = serde_json::from_str(&metadata)?;
        for package in
            metadata["packages"].as_array().into_iter().flatten().filter(|package| !package["source"].is_null())
        {
            let name = format!("{} v{}", text(&package["name"]), text(&package["version"]));
            if linked.contains(name.as_str()) {
                let folder = Path::new(text(&package["manifest_path"])).parent().context("a manifest has a folder")?;
                self.add(name, folder, text(&package["license"]))?;
            }
        }
        Ok(())
    }

    fn add_npm_packages(&mut self) -> Result<()> {
        let lock: Value = serde_json::from_slice(&fs::read(paths::ui().join("package-lock.json"))?)?;
        for (path, package) in lock["packages"].as_object().into_iter().flatten() {
            let folder = paths::ui().join(path);
            if let Some((_, name)) =
                path.rsplit_once("node_modules/").filter(|_| package["dev"].is_null() && folder.is_dir())
            {
                self.add(format!("{name} v{}", text(&package["version"])), &folder, text(&package["license"]))?;
            }
        }
        Ok(())
    }

    /// conda-forge's package has the licence of each Go module, in a folder named after it.
    fn add_helm(&mut self, prefix: &Path) -> Result<()> {
        let is_helm = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("kubernetes-helm-"))
        };
        let receipt = entries(&prefix.join("conda-meta"))?.into_iter().find(is_helm).context("Helm has no receipt")?;
        let receipt: Value = serde_json::from_slice(&fs::read(receipt)?)?;
        let root = Path::new(text(&receipt["extracted_package_dir"])).join("info/licenses");
        let mut folders = vec![root.clone()];
        while let Some(folder) = folders.pop() {
            folders.extend(entries(&folder)?.into_iter().filter(|path| path.is_dir()));
            let module = folder
                .strip_prefix(root.join("license-files"))
                .map_or("Helm".into(), |module| module.display().to_string());
            self.add_files(&format!("{module}, in fitout-helm v{}", text(&receipt["version"])), &folder)?;
        }
        Ok(())
    }

    /// A package that ships no text is listed by its licence's name.
    fn add(&mut self, name: String, folder: &Path, licence: &str) -> Result<()> {
        if self.add_files(&name, folder)? == 0 {
            ensure!(!licence.is_empty(), "{name} states no licence");
            self.0.entry(format!("Licensed under {licence}.")).or_default().insert(name);
        }
        Ok(())
    }

    fn add_files(&mut self, name: &str, folder: &Path) -> Result<usize> {
        let is_notice = |path: &PathBuf| {
            let file = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            path.is_file() && FILE_NAMES.iter().any(|start| file.starts_with(start)) && !file.ends_with(".go")
        };
        let files: Vec<_> = entries(folder)?.into_iter().filter(is_notice).collect();
        for file in &files {
            let text = String::from_utf8_lossy(&fs::read(file)?).trim().replace("\r\n", "\n");
            self.0.entry(text).or_default().insert(name.into());
        }
        Ok(files.len())
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    Ok(entries.flatten().map(|entry| entry.path()).collect())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
