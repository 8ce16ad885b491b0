//! What the node starts from: settings, certificates, a kubeconfig and the one image.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::process::Run;
use crate::setup::system;

/// Within the scratch folder.
pub const FOLDER: &str = "node";
pub const KUBECONFIG: &str = "admin.kubeconfig";

const IMAGE: &str = "lab.invalid/busybox:1";

pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("cni"))?;
    fs::write(folder.join("kubelet.yaml"), include_str!("config/kubelet.yaml"))?;
    fs::write(folder.join("containerd.toml"), include_str!("config/containerd.toml"))?;
    fs::write(folder.join("cni/pods.conflist"), include_str!("config/pods.conflist"))?;
    certificates(folder)?;
    kubeconfig(folder)?;
    image(folder)?;
    // For the daemons. Other users of the machine cannot get past the scratch folder above.
    run_in(folder, "chmod -R go+rX .")?;
    Ok(())
}

fn run_in(folder: &Path, line: &str) -> Result<String> {
    let mut words = line.split_whitespace();
    Command::new(words.next().expect("a program")).args(words).current_dir(folder).read()
}

fn certificates(folder: &Path) -> Result<()> {
    let issue = |name: &str, details: &str| {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        let files = format!("-keyout {name}.key -out {name}.crt");
        run_in(folder, &format!("openssl req -x509 -days 30 {key} {files} {details}"))
    };
    let signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=critical,CA:FALSE";
    let names = "-addext subjectAltName=DNS:localhost,IP:127.0.0.1";
    issue("ca", "-subj /CN=fitout-lab")?;
    issue("server", &format!("-subj /CN=kube-apiserver {signed} {names}"))?;
    issue("admin", &format!("-subj /O=system:masters/CN=admin {signed}"))?;
    run_in(folder, "openssl ecparam -name prime256v1 -genkey -noout -out tokens.key")?;
    Ok(())
}

fn kubeconfig(folder: &Path) -> Result<()> {
    let embed = |file| fs::read(folder.join(file)).map(|pem| BASE64_STANDARD.encode(pem));
    let (ca, certificate, key) = (embed("ca.crt")?, embed("admin.crt")?, embed("admin.key")?);
    let text = format!(
        "\
apiVersion: v1
kind: Config
current-context: lab
contexts:
- name: lab
  context:
    cluster: lab
    user: admin
clusters:
- name: lab
  cluster:
    server: https://127.0.0.1:6443
    certificate-authority-data: {ca}
users:
- name: admin
  user:
    client-certificate-data: {certificate}
    client-key-data: {key}
"
    );
    Ok(fs::write(folder.join(KUBECONFIG), text)?)
}

/// Writes `image.tar`, in the format of `docker save`, from the machine's busybox.
fn image(folder: &Path) -> Result<()> {
    let busybox = system::static_busybox().context("no statically linked busybox")?;
    let bin = folder.join("rootfs/bin");
    fs::create_dir_all(&bin)?;
    fs::create_dir(folder.join("rootfs/tmp"))?;
    fs::copy(&busybox, bin.join("busybox"))?;
    let applets = Command::new(&busybox).arg("--list").read()?;
    for applet in applets.lines().filter(|applet| *applet != "busybox") {
        symlink("busybox", bin.join(applet))?;
    }
    run_in(folder, "chmod 1777 rootfs/tmp")?;
    run_in(folder, "tar -cf layer.tar -C rootfs --owner=0 --group=0 --mode=a+rX bin tmp")?;

    let digest = &run_in(folder, "sha256sum layer.tar")?[..64];
    let architecture = match env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    // The default command idles, so that the image also serves as each pod's sandbox.
    let config = format!(
        r#"{{
          "os": "linux",
          "architecture": "{architecture}",
          "rootfs": {{ "type": "layers", "diff_ids": ["sha256:{digest}"] }},
          "config": {{ "Env": ["PATH=/bin"], "Cmd": ["sleep", "365d"] }}
        }}"#
    );
    let manifest = format!(r#"[{{ "RepoTags": ["{IMAGE}"], "Config": "image.json", "Layers": ["layer.tar"] }}]"#);
    fs::write(folder.join("image.json"), config)?;
    fs::write(folder.join("manifest.json"), manifest)?;
    run_in(folder, "tar -cf image.tar manifest.json image.json layer.tar")?;
    Ok(())
}
