//! What every kubectl command waits for: an EKS token, and a cached AKS or GKE one, beside the quickest EKS plugin.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::Race;
use crate::paths;
use crate::process::Run;

/// Stands in for `az` and `gcloud`, once, to fill the cache.
const CLI: &str = r#"#!/bin/sh
echo '{"accessToken": "token", "tokenType": "Bearer", "expires_on": 4000000000,
  "credential": {"access_token": "token", "token_expiry": "2096-01-01T00:00:00Z"}}'
"#;

pub fn race(folder: &Path, title: &str, line: &'static str) -> Result<Race> {
    // The lab's scratch home.
    let aws = env::home_dir().context("no home")?.join(".aws");
    fs::create_dir_all(&aws)?;
    fs::write(aws.join("credentials"), "[default]\naws_access_key_id = AKIDEXAMPLE\naws_secret_access_key = secret\n")?;
    fs::write(aws.join("config"), "[default]\nregion = us-west-2\n")?;
    for program in ["az", "gcloud"].map(|name| folder.join(name)) {
        fs::write(&program, CLI)?;
        fs::set_permissions(program, fs::Permissions::from_mode(0o755))?;
    }
    let ours: Vec<_> = line.split(' ').collect();
    let mut first = Command::new(paths::binaries().with_file_name("release").join("fitout"));
    first.args(&ours).env("PATH", folder).env("FITOUT_HOME", folder.join("fitout")).read()?;
    let peer = paths::tools().join("peers/bin/aws-iam-authenticator").to_string_lossy().into_owned();
    Ok(Race {
        title: title.into(),
        ours,
        peer: vec![peer.leak(), "token", "--cluster-id", "demo"],
        reset: None,
        is_cold: false,
        answer: "ExecCredential",
        rounds: 101,
        target_ratio: 5.0,
        target_mb: None,
    })
}
