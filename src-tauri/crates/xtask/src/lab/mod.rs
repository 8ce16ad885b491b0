//! A real one-node Kubernetes in its own user, network, mount and process namespaces.
//!
//! ```text
//! xtask ─ sh                        removes the scratch folder when the rest has ended
//!     │    └ unshare                holds the namespaces
//!     │       └ sh                  process 1: when it ends, the kernel ends everything inside
//!     │          └ xtask lab-node   runs the daemons until its standard input closes
//!     └ nsenter ─ COMMAND           a program under test, as the invoking user
//! ```
//!
//! Only xtask holds the other end of that input, so the lab ends however xtask does, `kill -9`
//! included, with no signal handler.

mod files;
mod ids;
pub mod node;

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use self::ids::Privilege;
use crate::process::announce;
use crate::setup::system::SYSTEM_PATH;
use crate::{paths, setup};

/// Variables that would lead a program to the developer's own clusters, clouds, files or screen.
const HIDDEN_PREFIXES: &[&str] = &[
    "KUBE",
    "HELM_",
    "TF_",
    "AWS_",
    "AZURE_",
    "ARM_",
    "GOOGLE_",
    "CLOUDSDK_",
    "XDG_",
    "DBUS_",
    "DISPLAY",
    "WAYLAND_",
    "XAUTHORITY",
    "FITOUT_HOME",
    "FITOUT_HELM",
];

pub struct Lab {
    keeper: Child,
    /// The process that holds the namespaces.
    pid: u32,
    scratch: PathBuf,
    tools: PathBuf,
    privilege: Privilege,
}

/// `cargo xtask lab`: runs a command, or a shell, in a new lab and passes on its exit code.
pub fn visit(words: &[OsString]) -> Result<ExitCode> {
    let lab = Lab::start()?;
    let mut command = match words {
        [program, args @ ..] => {
            let mut command = lab.command(program);
            command.args(args);
            command
        }
        [] => {
            eprintln!("For kubectl: export KUBECONFIG=$FITOUT_LAB_KUBECONFIG. `exit` ends the lab.");
            lab.command(env::var_os("SHELL").unwrap_or("sh".into()))
        }
    };
    let status = command.status().context("cannot start nsenter")?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

impl Lab {
    /// Returns once the node can run pods.
    pub fn start() -> Result<Self> {
        let xtask = paths::xtask();
        let tools = setup::for_lab()?;
        let privilege = Privilege::find()?;
        announce("Starting the lab");
        let started = Instant::now();

        // Not under TMPDIR: socket paths must be short, and the node hides /run from itself.
        let scratch = tempfile::Builder::new()
            .prefix("fitout-lab-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in("/tmp")?;
        let keeper = Command::new("sh")
            .args(["-c", r#"trap : HUP TERM; "$@"; rm -rf -- "$0""#])
            .arg(scratch.path())
            .args(privilege.launcher())
            .args(["sh", "-c", r#"echo $$; exec "$@""#, "sh"])
            .args(["unshare", "--user", "--keep-caps", "--net", "--mount", "--pid"])
            .args(["--fork", "--kill-child", "--mount-proc"])
            // While a shell waits, it also reaps the orphans that process 1 inherits.
            .args(["sh", "-c", r#""$@"; exit"#, "sh"])
            // The node's mounts stay out of sight of the programs under test.
            .args(["unshare", "--mount"])
            .args([xtask, node::COMMAND.as_ref(), scratch.path(), &tools])
            .current_dir("/")
            // Ctrl-C must not reach the shell that cleans up.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start sh")?;

        let mut lab = Self { keeper, pid: 0, scratch: scratch.keep(), tools, privilege };
        if let Err(error) = lab.boot() {
            return Err(anyhow!("the lab did not start: {error:#}\n{}", lab.last_words().trim()));
        }
        eprintln!("Ready in {:.0?}. Logs: {}/logs", started.elapsed(), lab.scratch.display());
        Ok(lab)
    }

    fn boot(&mut self) -> Result<()> {
        for folder in ["home", "tmp", "run", "logs"] {
            fs::DirBuilder::new().mode(0o700).create(self.scratch.join(folder))?;
        }
        let mut lines = BufReader::new(self.keeper.stdout.take().expect("piped")).lines();
        let mut next_line = || anyhow::Ok(lines.next().context("it ended early")??);

        self.pid = next_line()?.parse()?;
        ensure!(next_line()? == node::AWAITING_IDS, "unexpected output from the node");
        self.privilege.map_ids(self.pid)?;
        writeln!(self.keeper.stdin.as_ref().expect("piped"))?;
        ensure!(next_line()? == node::READY, "unexpected output from the node");
        Ok(())
    }

    /// Ends the lab and returns what it wrote to standard error.
    fn last_words(&mut self) -> String {
        drop(self.keeper.stdin.take());
        let mut said = String::new();
        // Only ever added to another error, which matters more than a failure to read.
        let _ = self.keeper.stderr.take().expect("piped").read_to_string(&mut said);
        said
    }

    /// A folder that ends with the lab.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// A command that runs in the lab as the invoking user, with a scratch home.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.command_in(Path::new("."), program)
    }

    pub fn command_in(&self, folder: &Path, program: impl AsRef<OsStr>) -> Command {
        let namespaces = format!("/proc/{}/ns", self.pid);
        let mut command = Command::new("nsenter");
        // Root needs no more rights than it has, and has no id in the lab.
        if !matches!(self.privilege, Privilege::Root) {
            command.args([&format!("--user={namespaces}/user"), "--preserve-credentials"]);
        }
        command.arg(format!("--net={namespaces}/net"));
        command.arg(format!("--mount={namespaces}/mnt"));
        command.arg(format!("--pid={namespaces}/pid_for_children"));
        // nsenter's own --wd opens the folder outside, which leaves `getcwd` without an answer.
        let folder = std::path::absolute(folder).unwrap_or_else(|_| paths::root());
        command.args(["env", "--chdir"]).arg(folder).arg(program);

        for (name, _) in env::vars_os().filter(|(name, _)| is_hidden(&name.to_string_lossy())) {
            command.env_remove(name);
        }
        let mut path = self.tools.join("bin").into_os_string();
        let inherited = env::var_os("PATH").unwrap_or_default();
        for folders in [paths::binaries().as_os_str(), &inherited, SYSTEM_PATH.as_ref()] {
            path.push(":");
            path.push(folders);
        }
        let kubeconfig = self.scratch.join(files::FOLDER).join(files::KUBECONFIG);
        command
            .env("PATH", path)
            .env("HOME", self.scratch.join("home"))
            .env("TMPDIR", self.scratch.join("tmp"))
            .env("XDG_RUNTIME_DIR", self.scratch.join("run"))
            .env("CHECKPOINT_DISABLE", "1")
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env("FITOUT_BACKEND_TOOLS", paths::tools().join("backends"))
            .env("FITOUT_EXPORT_TOOLS", paths::tools().join("exports"))
            .env("FITOUT_PEER_TOOLS", paths::tools().join("peers"))
            .env("FITOUT_BIN", paths::binaries())
            .env("FITOUT_LAB_KUBECONFIG", &kubeconfig)
            .env("TF_VAR_lab_kubeconfig", &kubeconfig);
        command
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        // `wait` closes standard input first, which is the order to stop.
        let _ = self.keeper.wait();
    }
}

fn is_hidden(variable: &str) -> bool {
    HIDDEN_PREFIXES.iter().any(|prefix| variable.starts_with(prefix))
        || variable.to_ascii_lowercase().ends_with("_proxy")
}
