//! Applies a stack beside helmfile, which runs Fitout's own export of it.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::json;

use super::Race;
use crate::paths;
use crate::process::Run;

const RELEASES: usize = 12;
/// Each release's seconds until it is ready, and the one that it needs. The longest chain is 0, 1, 2.
const UNEVEN: [(u32, Option<usize>); RELEASES] = [
    (2, None),
    (11, Some(0)),
    (7, Some(1)),
    (11, None),
    (1, Some(3)),
    (2, Some(4)),
    (2, None),
    (1, Some(6)),
    (11, Some(7)),
    (8, None),
    (6, Some(9)),
    (1, None),
];
const LONGEST_CHAIN: usize = 3;

const TEMPLATE: &str = r#"apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ .Values.replicas }}
  minReadySeconds: {{ .Values.seconds }}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{name: main, image: "lab.invalid/busybox:1", command: [sleep, "3600"]}]
"#;

pub fn unchanged(folder: &Path, count: usize) -> Result<Race> {
    write(folder, &format!("unchanged-{count}"), count, |_| json!({"values": {"replicas": 0, "seconds": 0}}))?;
    fitout(folder).args(["apply", "--yes"]).read()?;
    // helmfile upgrades all that it syncs, so it gets releases of its own.
    let helmfile = fs::read_to_string(folder.join("helmfile.yaml"))?;
    fs::write(folder.join("helmfile.yaml"), helmfile.replace("name: app", "name: peer"))?;
    Ok(Race {
        title: format!("Apply an unchanged stack of {count}"),
        rounds: (60 / count).max(1),
        target_ratio: 20.0,
        ..race()
    })
}

pub fn install(folder: &Path) -> Result<Race> {
    write(folder, "uneven", RELEASES, |index| {
        let (seconds, need) = UNEVEN[index];
        json!({"values": {"replicas": 1, "seconds": seconds}, "needs": need.map(|need| format!("app-{need}"))})
    })?;
    let started = Instant::now();
    for (index, (seconds, _)) in UNEVEN.iter().enumerate().take(LONGEST_CHAIN) {
        let mut helm = Command::new("helm");
        helm.args(["install", &format!("app-{index}"), "./app", "--namespace=uneven", "--create-namespace", "--wait"]);
        helm.arg(format!("--set=replicas=1,seconds={seconds}")).args(["--kubeconfig", "kubeconfig"]);
        helm.current_dir(folder).read()?;
    }
    let chain = started.elapsed().as_millis();
    Ok(Race {
        title: format!("Install {RELEASES} uneven releases, whose longest chain takes Helm alone {chain} ms"),
        reset: Some(vec!["teardown", "--yes"]),
        ..race()
    })
}

fn race() -> Race {
    let helmfile = paths::tools().join("peers/bin/helmfile").to_string_lossy().into_owned();
    Race {
        title: String::new(),
        ours: vec!["apply", "--yes"],
        peer: vec![helmfile.leak(), "sync"],
        reset: None,
        is_cold: false,
        // helmfile says all on standard error, so only its exit code tells.
        answer: "",
        rounds: 1,
        target_ratio: 1.0,
        target_mb: None,
    }
}

/// A state that holds the lab, a chart, the stack and its export.
fn write(folder: &Path, namespace: &str, count: usize, fields: impl Fn(usize) -> serde_json::Value) -> Result<()> {
    let kubeconfig = fs::read_to_string(env::var_os("FITOUT_LAB_KUBECONFIG").context("not in the lab")?)?;
    let state = json!({"version": 4, "outputs": {"kubeconfig": {"value": kubeconfig}}, "resources": []});
    let release = |index| {
        let mut release = fields(index);
        release["name"] = format!("app-{index}").into();
        (release["namespace"], release["chart"]) = (namespace.into(), "./app".into());
        release
    };
    let stack =
        json!({"version": 1, "state": "terraform.tfstate", "releases": Vec::from_iter((0..count).map(release))});
    fs::create_dir_all(folder.join("app/templates"))?;
    for (name, text) in [
        ("kubeconfig", &*kubeconfig),
        ("terraform.tfstate", &state.to_string()),
        ("fitout.yaml", &stack.to_string()),
        ("app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n"),
        ("app/templates/deployment.yaml", TEMPLATE),
    ] {
        fs::write(folder.join(name), text)?;
    }
    fitout(folder).args(["export", "--format=helmfile", "--output=helmfile.yaml"]).read().map(drop)
}

fn fitout(folder: &Path) -> Command {
    let mut command = Command::new(paths::binaries().with_file_name("release").join("fitout"));
    command.current_dir(folder).env("FITOUT_HOME", folder.join("fitout"));
    command
}
