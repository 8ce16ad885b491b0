//! The inside of the lab: its mounts, its network and the Kubernetes daemons.
//!
//! This process keeps the invoking user's id, which can reach the checkout and the scratch folder.
//! The daemons run as the lab's root, which may not; they get both through mounts. All that they
//! write stays in memory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, bail};

use super::files::{self, KUBECONFIG};
use crate::process::Run;
use crate::setup::system::{self, SYSTEM_PATH};

/// The hidden xtask command that runs [`run`].
pub const COMMAND: &str = "lab-node";
/// Printed once the namespaces exist. A line on standard input answers that the ids are mapped.
pub const AWAITING_IDS: &str = "awaiting ids";
pub const READY: &str = "ready";

const FILES: &str = "/run/lab";
/// A file beside the kubeconfig.
const OUTAGE: &str = "outage";
const ADDRESS: &str = "10.88.0.1";
/// Per step, and generous: the machine may be compiling at the same time.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn run(scratch: &Path, tools: &Path) -> Result<()> {
    println!("{AWAITING_IDS}");
    if io::stdin().read_line(&mut String::new())? == 0 {
        return Ok(());
    }
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(0)
    });

    let folder = scratch.join(files::FOLDER);
    files::write(&folder)?;
    mount(&folder, tools)?;
    env::set_current_dir(FILES)?;
    connect()?;

    let mut daemons = Daemons { logs: scratch.join("logs"), running: Vec::new() };
    daemons.boot()?;
    println!("{READY}");
    daemons.stage_outages()
}

/// A command of the lab's root. No word of `line` may hold a space.
fn as_root(line: &str) -> Command {
    let mut command = Command::new("setpriv");
    command.args(["--reuid=0", "--regid=0", "--clear-groups"]).args(line.split_whitespace());
    command.env_clear().env("PATH", format!("/run/tools/bin:{SYSTEM_PATH}"));
    command.env("HOME", "/var/lib").env("KUBECONFIG", format!("{FILES}/{KUBECONFIG}"));
    // etcd 3.4 runs on Arm only when told to.
    command.envs(cfg!(target_arch = "aarch64").then_some(("ETCD_UNSUPPORTED_ARCH", "arm64")));
    command.stdin(Stdio::null());
    command
}

fn mount(files: &Path, tools: &Path) -> Result<()> {
    let plugins = system::cni_plugins().context("no CNI plugins")?;
    // Handed over open, so the lab's root need not be able to walk to them, as it cannot under a
    // private home folder.
    let shared =
        [(File::open(files)?, FILES), (File::open(tools)?, "/run/tools"), (File::open(plugins)?, "/run/cni-plugins")];
    for folder in ["/run", "/var/lib", "/var/log"] {
        as_root(&format!("mount --no-mtab --types tmpfs lab {folder}")).read()?;
    }
    for (folder, place) in shared {
        as_root(&format!("mkdir {place}")).read()?;
        let bind = format!("mount --no-mtab --no-canonicalize --bind /proc/self/fd/0 {place}");
        as_root(&bind).stdin(folder).read()?;
    }
    Ok(())
}

/// Loopback and a bridge for the pods. Nothing leads out.
fn connect() -> Result<()> {
    as_root("ip link set lo up").read()?;
    as_root("ip link add lab0 up type bridge").read()?;
    as_root(&format!("ip address add {ADDRESS}/24 dev lab0")).read()?;
    Ok(())
}

struct Daemons {
    logs: PathBuf,
    running: Vec<(String, Child)>,
}

impl Daemons {
    fn boot(&mut self) -> Result<()> {
        self.start("etcd --data-dir=/var/lib/etcd --unsafe-no-fsync")?;
        self.start("containerd --config=containerd.toml")?;
        self.start_api_server()?;
        self.wait_for("containerd", "ctr version")?;
        as_root("ctr --namespace=k8s.io images import --snapshotter=native image.tar").read()?;
        self.wait_for("kube-apiserver", "kubectl get --raw=/readyz")?;

        let client = format!("--kubeconfig={FILES}/{KUBECONFIG}");
        let alone = "--leader-elect=false --secure-port=0";
        self.start(&format!("kube-scheduler {client} {alone}"))?;
        self.start(&format!(
            "kube-controller-manager {client} {alone} --root-ca-file=ca.crt
             --service-account-private-key-file=tokens.key
             --flex-volume-plugin-dir=/var/lib/volume-plugins"
        ))?;
        self.start(&format!("kubelet {client} --config=kubelet.yaml --hostname-override=lab --node-ip={ADDRESS}"))?;
        self.wait_for("kubelet", "kubectl wait node/lab --for=condition=Ready --timeout=5s")?;
        // No pod is admitted until its namespace has this account.
        self.wait_for("kube-controller-manager", "kubectl get serviceaccount/default")
    }

    fn start_api_server(&mut self) -> Result<()> {
        self.start(&format!(
            "kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address={ADDRESS}
             --tls-cert-file=server.crt --tls-private-key-file=server.key
             --client-ca-file=ca.crt --authorization-mode=RBAC
             --service-account-issuer=https://lab.invalid --service-cluster-ip-range=10.96.0.0/16
             --service-account-key-file=tokens.key --service-account-signing-key-file=tokens.key
             --kubelet-client-certificate=admin.crt --kubelet-client-key=admin.key
             --kubelet-preferred-address-types=InternalIP"
        ))
    }

    /// Keeps the API server down for as long as a journey asks.
    fn stage_outages(&mut self) -> Result<()> {
        loop {
            thread::sleep(Duration::from_millis(200));
            match (Path::new(OUTAGE).exists(), self.running.iter().position(|(name, _)| name == "kube-apiserver")) {
                (true, Some(at)) => {
                    let (_, mut server) = self.running.remove(at);
                    server.kill()?;
                    server.wait()?;
                }
                (false, None) => self.start_api_server()?,
                _ => {}
            }
        }
    }

    fn start(&mut self, line: &str) -> Result<()> {
        let name = line.split_whitespace().next().expect("a program");
        let log = File::create(self.log(name))?;
        let child = as_root(line).stdout(log.try_clone()?).stderr(log).spawn();
        self.running.push((name.into(), child.with_context(|| format!("cannot start {name}"))?));
        Ok(())
    }

    fn wait_for(&mut self, daemon: &str, probe: &str) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while let Err(error) = as_root(probe).read() {
            let ended = self
                .running
                .iter_mut()
                .find_map(|(name, child)| child.try_wait().ok().flatten().map(|status| (name.clone(), status)));
            if let Some((name, status)) = ended {
                bail!("{name} ended ({status}). Its log ends:\n{}", self.tail(&name));
            }
            if Instant::now() > deadline {
                bail!("{daemon} is not ready: {error:#}\nIts log ends:\n{}", self.tail(daemon));
            }
            thread::sleep(Duration::from_millis(250));
        }
        Ok(())
    }

    fn log(&self, daemon: &str) -> PathBuf {
        self.logs.join(daemon).with_extension("log")
    }

    fn tail(&self, daemon: &str) -> String {
        let log = fs::read_to_string(self.log(daemon)).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(15)..].join("\n")
    }
}
