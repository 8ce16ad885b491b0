//! Where Terraform and OpenTofu look for their CLI configuration.

use std::path::PathBuf;
use std::{env, fs};

use crate::folders;

/// The files that `program`, `terraform` or `tofu`, reads. The first is named even if it does not exist yet.
pub fn cli_configs(program: &str) -> Vec<PathBuf> {
    let from_env = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(file) = from_env("TF_CLI_CONFIG_FILE").or_else(|| from_env("TERRAFORM_CONFIG")) {
        return vec![folders::absolute(&file)];
    }
    let (base, [terraform, tofu, folder]) = match cfg!(windows) {
        true => (from_env("APPDATA").unwrap_or_default(), ["terraform.rc", "tofu.rc", "terraform.d"]),
        false => (folders::home(), [".terraformrc", ".tofurc", ".terraform.d"]),
    };
    let in_xdg = from_env("XDG_CONFIG_HOME").map(|config| config.join("opentofu").join("tofurc"));
    let mut tofu_s = [base.join(tofu), base.join(terraform)].into_iter().chain(in_xdg);
    let main = tofu_s.find(|file| program == "tofu" && file.exists()).unwrap_or_else(|| base.join(terraform));

    let mut more: Vec<_> =
        fs::read_dir(base.join(folder)).into_iter().flatten().flatten().map(|file| file.path()).collect();
    more.retain(|file| [".tfrc", ".tfrc.json"].iter().any(|end| file.to_string_lossy().ends_with(end)));
    more.sort();
    [main].into_iter().chain(more).collect()
}
