//! Pinned programs from conda-forge, in prefixes under `target/tools`.

use std::env::{self, consts};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::paths;
use crate::process::{Run, announce};

const HELM: &str = "kubernetes-helm=4.2.0";

#[cfg(target_os = "linux")]
pub fn lab() -> Result<PathBuf> {
    let kubernetes = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16"];
    prefix("lab", &[&kubernetes[..], &[HELM, "terraform=1.15.5"]].concat())
}

/// OpenTofu, Terragrunt, the AWS provider, and stand-ins for the clouds' storage services.
#[cfg(target_os = "linux")]
pub fn backends() -> Result<PathBuf> {
    const FROM_PYPI: [&str; 2] = ["moto[server]==5.2.7", "gcp-storage-emulator==2026.7.19"];
    const FROM_NPM: &str = "azurite@3.35.0";

    let terraform = ["opentofu=1.11.5", "terragrunt=1.0.6", "terraform-provider-aws=6.46.0"];
    let prefix = prefix("backends", &[&terraform[..], &["python=3.12", "pip"]].concat())?;
    let (pins, receipt) = (format!("{} {FROM_NPM}", FROM_PYPI.join(" ")), prefix.join("stand-ins.txt"));
    if !fs::read_to_string(&receipt).is_ok_and(|installed| installed == pins) {
        announce(format!("Installing {pins} into {}", prefix.display()));
        let pip = ["-m", "pip", "install", "--quiet", "--root-user-action=ignore"];
        Command::new(prefix.join("bin/python")).args(pip).args(FROM_PYPI).run()?;
        super::npm::command()?
            .args(["install", "--global", "--loglevel=error", FROM_NPM, "--prefix"])
            .arg(&prefix)
            .run()?;
        fs::write(receipt, pins)?;
    }
    Ok(prefix)
}

/// The programs that Fitout must agree with, or outrun. They are not on the lab's PATH.
#[cfg(target_os = "linux")]
pub fn peers() -> Result<PathBuf> {
    prefix("peers", &["awscli=2.36.47", "aws-iam-authenticator=1.11.5", "kubernetes-helm=3.19.0", "helmfile=1.5.2"])
}

/// What runs or checks a stack's exports.
#[cfg(target_os = "linux")]
pub fn exports() -> Result<PathBuf> {
    prefix("exports", &["terraform-provider-helm=3.1.2", "terraform-provider-kubernetes=3.1.0", "powershell=7.6.6"])
}

/// A toolchain with the standard libraries of Windows and macOS, whatever rustup has.
#[cfg(target_os = "linux")]
pub fn cross_rust() -> Result<PathBuf> {
    let [windows, macos] = crate::cross::TARGETS.map(|target| format!("rust-std-{target}=1.96.0"));
    prefix("cross", &["rust=1.96.0", &windows, &macos])
}

pub struct Helm {
    pub prefix: PathBuf,
    pub program: PathBuf,
}

pub fn pinned_helm() -> Result<Helm> {
    let prefix = prefix("helm", &[HELM])?;
    let folders = env::join_paths(["bin", "Library/bin"].map(|bin| prefix.join(bin)))?;
    let program = which::which_in("helm", Some(folders), &prefix);
    Ok(Helm { program: program.with_context(|| format!("no helm in {}", prefix.display()))?, prefix })
}

/// The Helm to hand to the app, or `None` to let it use the developer's own.
pub fn helm() -> Result<Option<PathBuf>> {
    if env::var_os("FITOUT_HELM").is_some() {
        return Ok(None);
    }
    match pinned_helm() {
        Ok(helm) => Ok(Some(helm.program)),
        Err(error) if cfg!(target_os = "linux") => Err(error),
        Err(error) => {
            eprintln!(
                "warning: {error:#}\n\
                 conda-forge may have no build of {HELM} for {} on {}. Fitout will use `helm` from \
                 PATH, which must be Helm 4: https://helm.sh/docs/intro/install/",
                consts::OS,
                consts::ARCH,
            );
            Ok(None)
        }
    }
}

fn prefix(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = paths::tools().join(name);
    let pins = packages.join(" ");
    // Written last, so that an interrupted install is done again.
    let receipt = prefix.join("pins.txt");

    // Labs that start together install once.
    fs::create_dir_all(paths::tools())?;
    let lock = File::create(prefix.with_extension("lock"))?;
    lock.lock()?;
    if fs::read_to_string(&receipt).is_ok_and(|installed| installed == pins) {
        return Ok(prefix);
    }

    let mut installer = Command::new(installer()?);
    announce(format!("Installing {pins} from conda-forge into {}", prefix.display()));
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    installer.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
    installer.arg("--prefix").arg(&prefix).args(packages);
    // Standard output belongs to the command that was asked for.
    installer.stdout(std::io::stderr()).run()?;
    // The lab's daemons run under other ids, whatever the developer's umask.
    #[cfg(target_os = "linux")]
    Command::new("chmod").args(["-R", "go+rX"]).arg(&prefix).run()?;
    fs::write(receipt, pins)?;
    Ok(prefix)
}

fn installer() -> Result<PathBuf> {
    let on_path = ["micromamba", "mamba", "conda"].into_iter().flat_map(which::which);
    // Their shell set-up often defines only a function, and names the program in a variable.
    let named = ["MAMBA_EXE", "CONDA_EXE"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    on_path.chain(named).next().context(
        "micromamba, mamba or conda is needed to install the pinned tools, and none is on PATH.\n\
         Install micromamba: \
         https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
    )
}
