//! Reads state through the user's own `terraform` or `tofu`, which knows every backend and holds the keys.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use fitout_platform::{files, process, terraform};
use fitout_terraform::LIMIT_MB;
use serde_json::Value;

use crate::Cause;
use crate::error::without_queries;
use crate::remote::Remote;

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Each costs a run of Terraform. The selected workspace is always among them.
const MOST_WORKSPACES: usize = 25;

pub struct Puller<'a> {
    program: PathBuf,
    remote: &'a Remote,
    module: &'a Path,
}

/// The program that initialised the module, as far as its files tell.
pub fn program_name(module: &Path, is_encrypted: bool) -> &'static str {
    let is_tofu_s =
        fs::read_to_string(module.join(".terraform.lock.hcl")).is_ok_and(|lock| lock.contains("registry.opentofu.org"));
    let has_only_tofu = || process::find_on_path("terraform").is_none() && process::find_on_path("tofu").is_some();
    if is_encrypted || is_tofu_s || has_only_tofu() { "tofu" } else { "terraform" }
}

impl<'a> Puller<'a> {
    pub fn new(remote: &'a Remote, is_encrypted: bool) -> Result<Self, Cause> {
        let module = remote.module().ok_or_else(|| {
            Cause::Settings("only Terraform or OpenTofu can read it, so add its folder instead".into())
        })?;
        let name = program_name(module, is_encrypted);
        Ok(Self { program: process::find_on_path(name).ok_or(Cause::NoProgram(name))?, remote, module })
    }

    /// Nothing where the backend has no workspaces.
    pub async fn workspaces(&self) -> Result<Vec<String>, Cause> {
        let listed = match self.run(&["workspace", "list"], None).await {
            Err(Cause::Program { words, .. }) if words.contains("not support") => return Ok(Vec::new()),
            listed => listed?,
        };
        let mut lines: Vec<_> =
            listed.lines().filter(|line| line.starts_with(['*', ' ']) && !line.trim().is_empty()).collect();
        lines.sort_by_key(|line| !line.starts_with('*'));
        Ok(lines.iter().take(MOST_WORKSPACES).map(|line| line[1..].trim().into()).collect())
    }

    pub async fn state(&self, workspace: Option<&str>) -> Result<String, Cause> {
        self.run(&["state", "pull"], workspace).await
    }

    async fn run(&self, args: &[&str], workspace: Option<&str>) -> Result<String, Cause> {
        let mut command = process::command(&self.program);
        // A log would copy state to the disk.
        let is_unwanted = |name: &str| name.starts_with("TF_LOG") || name.starts_with("TF_CLI_ARGS");
        for (name, _) in env::vars_os().filter(|(name, _)| is_unwanted(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        command
            .env("TF_DATA_DIR", terraform::module_data_folder())
            .args(args)
            .arg("-no-color")
            .current_dir(self.module)
            .kill_on_drop(true)
            .envs(workspace.map(|name| ("TF_WORKSPACE", name)));
        command.envs([("TF_INPUT", "0"), ("CHECKPOINT_DISABLE", "1"), ("AWS_EC2_METADATA_DISABLED", "true")]);

        let program = self.program.file_stem().unwrap_or_default().to_string_lossy();
        let fail = |words: String| Cause::Program { program: program.clone().into(), words };
        let output = tokio::time::timeout(TIME_LIMIT, command.output())
            .await
            .map_err(|_| Cause::Unreachable(format!("{program} did not finish in time")))?;
        let output = output.map_err(|cause| fail(cause.to_string()))?;
        if !output.status.success() {
            let words = without_queries(&hide_secrets(
                String::from_utf8_lossy(&output.stderr).into(),
                &self.remote.backend.config,
            ));
            return Err(fail(
                words[..words.floor_char_boundary(400)].trim_start_matches("Error: ").trim_end_matches('.').into(),
            ));
        }
        files::read_text_from(output.stdout.as_slice(), output.stdout.len() as u64, LIMIT_MB)
            .map_err(|cause| Cause::Settings(cause.to_string()))
    }
}

fn hide_secrets(words: String, settings: &Value) -> String {
    let is_secret = |name: &str| {
        ["password", "token", "secret", "conn_str", "access_key", "credentials"].iter().any(|part| name.contains(part))
    };
    let secrets = settings
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| is_secret(name))
        .filter_map(|(_, value)| value.as_str());
    secrets.filter(|secret| !secret.is_empty()).fold(words, |words, secret| words.replace(secret, "••••••••"))
}
