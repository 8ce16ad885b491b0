//! The owner-only folder in which Helm finds the cluster's credentials during a run. It goes when the run ends.

use std::fs::{self, File};
use std::io;
use std::path::Component::Normal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fitout_cluster::Session;
use fitout_helm::Target;
use fitout_platform::files::{self, Replacement};
use fitout_platform::held;
use fitout_stack::Step;
use tempfile::TempDir;

use crate::{App, Problem, ProblemCode, Result};

const CONTEXT: &str = "stack";
const KUBECONFIG: &str = "kubeconfig";
const IN_USE: &str = "in-use";
/// How long the emptied logs of a killed run stay, as proof that its Helm has ended.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

pub struct HelmFolder {
    // Closed first, since Windows deletes no open file.
    _in_use: File,
    folder: TempDir,
}

impl HelmFolder {
    pub fn new(app: &App, session: &Session) -> Result<Self> {
        let parent = parent(app);
        let create = || {
            let _turn = files::take_turn(&parent)?;
            let folder = files::scratch_folder_in(&parent)?;
            let in_use = File::create_new(folder.path().join(IN_USE))?;
            held::hold(&in_use)?;
            let kubeconfig = session.connection().standalone_text(CONTEXT);
            Replacement::prepare_private(&folder.path().join(KUBECONFIG), &kubeconfig)?.commit()?;
            Ok(Self { _in_use: in_use, folder })
        };
        create().map_err(|cause: io::Error| {
            Problem::new(ProblemCode::Settings, format!("Cannot write in {}: {cause}.", parent.display()))
                .hint("Set FITOUT_HOME.")
        })
    }

    pub fn kubeconfigs(&self) -> Vec<PathBuf> {
        vec![self.folder.path().join(KUBECONFIG)]
    }

    pub fn target(&self, step: &Step) -> Target {
        Target {
            context: CONTEXT.into(),
            namespace: step.namespace.clone(),
            name: step.name.clone(),
            driver: Default::default(),
        }
    }

    pub fn log_file(&self, step: &Step, revision: u32) -> PathBuf {
        self.folder.path().join(format!("{}.{}.{revision}.log", step.namespace, step.name))
    }

    /// Names a file that is held for as long as this run lives.
    pub fn witness(&self) -> String {
        Self::witness_of(&self.folder.path().join(IN_USE))
    }

    /// Only the end of its path, which tells nothing about this computer.
    pub fn witness_of(file: &Path) -> String {
        let names = [file.parent().and_then(Path::file_name), file.file_name()];
        names.map(|name| name.unwrap_or_default().to_string_lossy()).join("/")
    }

    /// Whether the run or the Helm that held this file still lives. Nothing if it was on another computer.
    pub fn is_running(app: &App, witness: &str) -> Option<bool> {
        let is_plain = matches!(Vec::from_iter(Path::new(witness).components())[..], [Normal(_), Normal(_)]);
        is_plain.then(|| held::is_held(&parent(app).join(witness)))?
    }

    /// Removes the credentials that killed runs left.
    pub fn sweep(app: &App) {
        let Ok(entries) = fs::read_dir(parent(app)) else { return };
        let _turn = files::take_turn(&parent(app));
        for folder in entries.flatten().map(|entry| entry.path()) {
            if held::is_held(&folder.join(IN_USE)) != Some(false) || !folder.is_dir() {
                continue;
            }
            let age = fs::metadata(folder.join(IN_USE))
                .and_then(|file| file.modified())
                .ok()
                .and_then(|at| at.elapsed().ok());
            if age > Some(KEPT_FOR) {
                fs::remove_dir_all(&folder).ok();
            }
            for file in fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                match file.extension() {
                    Some(ending) if ending == "log" => {
                        _ = (held::is_held(&file) == Some(false)).then(|| File::create(&file))
                    }
                    _ if file.ends_with(IN_USE) => {}
                    _ => _ = fs::remove_file(&file),
                }
            }
        }
    }
}

fn parent(app: &App) -> PathBuf {
    app.home.join("helm-runs")
}
