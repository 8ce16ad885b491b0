//! Lists many releases whose records are as large as those of real charts.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::Race;
use crate::process::Run;

const RELEASES: usize = 250;
const REVISIONS: usize = 10;
/// From a small application to a monitoring stack.
const STORED_KB: [usize; 5] = [20, 30, 60, 120, 320];
const TITLE: &str = "List 250 releases of 10 revisions";

pub fn cold(folder: &Path) -> Result<Race> {
    prepare(folder)?;
    Ok(Race {
        title: format!("{TITLE}, cold"),
        ours: vec!["releases"],
        peer: vec!["helm", "list", "--all-namespaces", "--max=0"],
        reset: None,
        is_cold: true,
        answer: "app-249",
        rounds: 3,
        target_ratio: 20.0,
        target_mb: Some(80.0),
    })
}

/// Against the least that could tell: one request for the records' metadata, which is not even parsed.
pub fn again(folder: &Path) -> Result<Race> {
    prepare(folder)?;
    let lab = PathBuf::from(env::var_os("FITOUT_LAB_KUBECONFIG").context("not in the lab")?);
    for file in ["ca.crt", "admin.crt", "admin.key"] {
        fs::copy(lab.with_file_name(file), folder.join(file))?;
    }
    Ok(Race {
        title: format!("{TITLE}, again"),
        ours: vec!["releases"],
        peer: vec![
            "curl",
            "--silent",
            "--cacert",
            "ca.crt",
            "--cert",
            "admin.crt",
            "--key",
            "admin.key",
            "--header",
            "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1",
            "https://127.0.0.1:6443/api/v1/secrets?labelSelector=owner%3Dhelm",
        ],
        reset: None,
        is_cold: false,
        answer: "app-249",
        rounds: 15,
        target_ratio: 0.87,
        target_mb: Some(80.0),
    })
}

/// The two jobs share a lab, and so the records.
fn prepare(folder: &Path) -> Result<()> {
    let kubeconfig = folder.join("kubeconfig");
    fs::copy(env::var_os("FITOUT_LAB_KUBECONFIG").context("not in the lab")?, &kubeconfig)?;
    let kubectl =
        |args: &[&str]| Command::new("kubectl").args(args).current_dir(folder).env("KUBECONFIG", &kubeconfig).read();
    if kubectl(&["get", "secret", "sh.helm.release.v1.app-0.v1"]).is_ok() {
        return Ok(());
    }
    let bytes_per_kb = 1e6 / (stored(folder, &bulk(1_000_000))?.len() as f64 / 1024.0);
    let bulks = STORED_KB.map(|size| bulk((size as f64 * bytes_per_kb) as usize));
    for (number, bulk) in bulks.iter().cycle().take(RELEASES).enumerate() {
        let secrets = (1..=REVISIONS).map(|revision| secret(folder, &format!("app-{number}"), revision, bulk));
        fs::write(folder.join("secrets.json"), secrets.collect::<Result<String>>()?)?;
        kubectl(&["create", "--validate=false", "--filename=secrets.json"])?;
    }
    Ok(())
}

/// The end of a chart and the manifest: about `size` bytes of JSON that pack much as templates do.
fn bulk(size: usize) -> String {
    let word = || (0..fastrand::usize(4..12)).map(|_| fastrand::lowercase()).collect::<String>();
    let mut lines = Vec::new();
    lines.resize_with(200, || format!("    {}: {{{{ .Values.{}.{} }}}}\n", word(), word(), word()));
    let text = |size: usize| (0..size / 45).map(|_| lines[fastrand::usize(..lines.len())].as_str()).collect::<String>();
    let templates = json!([{"name": "templates/all.yaml", "data": BASE64_STANDARD.encode(text(size / 2))}]);
    format!(r#""templates":{templates}}},"manifest":{}"#, json!(text(size / 3)))
}

/// Written as text, since serialising the bulk anew each time would take minutes in a debug build.
fn secret(folder: &Path, name: &str, revision: usize, bulk: &str) -> Result<String> {
    let status = if revision == REVISIONS { "deployed" } else { "superseded" };
    let info = json!({"last_deployed": "2026-01-01T00:00:00Z", "description": "Upgrade complete", "status": status});
    let chart = json!({"apiVersion": "v2", "name": "app", "version": format!("1.{revision}.0")});
    let record = format!(
        r#"{{"name":"{name}","info":{info},"chart":{{"metadata":{chart},{bulk},"version":{revision},"namespace":"default"}}"#
    );
    let labels = json!({"owner": "helm", "name": name, "status": status, "version": revision.to_string()});
    let metadata = json!({"name": format!("sh.helm.release.v1.{name}.v{revision}"), "labels": labels});
    let release = stored(folder, &record)?;
    Ok(format!(
        r#"{{"apiVersion":"v1","kind":"Secret","type":"helm.sh/release.v1","metadata":{metadata},"stringData":{{"release":"{release}"}}}}"#
    ))
}

fn stored(folder: &Path, record: &str) -> Result<String> {
    fs::write(folder.join("record"), record)?;
    Command::new("sh").args(["-c", "gzip -1 <record | base64 -w0"]).current_dir(folder).read()
}
