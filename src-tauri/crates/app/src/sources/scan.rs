//! Clusters in paths that are named for one command, and not remembered.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use fitout_terraform::{ChangeKind, Found, Snapshot, Watcher, changes};
use serde::Serialize;

use super::{FoundCluster, Links, Source, existing, view};
use crate::{App, Problem, ProblemCode, Result};

#[derive(Default)]
pub struct Scan(pub(super) Vec<Arc<Snapshot>>);

#[derive(Serialize)]
pub struct WatchEvent {
    pub event: ChangeKind,
    /// It changed, and has a new endpoint or CA.
    pub recreated: bool,
    pub cluster: FoundCluster,
}

impl Scan {
    pub(crate) fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.0.iter().map(Arc::as_ref)
    }

    /// The only cluster, or the one with this name, address or id.
    pub(crate) fn pick(&self, wanted: Option<&str>) -> Result<Found<'_>> {
        // Sources may overlap.
        let mut ids = HashSet::new();
        let all: Vec<_> =
            self.snapshots().flat_map(Snapshot::clusters).filter(|found| ids.insert(found.id())).collect();
        let is_wanted = |found: &Found| {
            wanted.is_none_or(|wanted| {
                [&found.cluster.name, &found.cluster.address, &found.id()].iter().any(|name| *name == wanted)
            })
        };
        let listed = |clusters: &[Found]| {
            clusters
                .iter()
                .map(|found| format!("{} ({})", found.cluster.name, found.id()))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let names = || all.iter().map(|found| found.cluster.name.as_str()).collect::<Vec<_>>().join(", ");
        match (&all.iter().copied().filter(is_wanted).collect::<Vec<_>>()[..], wanted) {
            (&[only], _) => Ok(only),
            ([], _) if let Some(problem) = self.snapshots().flat_map(view::problems).next() => Err(problem),
            ([], Some(name)) if !all.is_empty() => {
                Err(Problem::new(ProblemCode::NotFound, format!("There is no cluster “{name}” here."))
                    .hint(format!("There are: {}.", names())))
            }
            ([], _) => {
                Err(Problem::new(ProblemCode::NotFound, "There is no cluster here.")
                    .hint("Run `terraform apply` first."))
            }
            (_, None) => {
                Err(Problem::new(ProblemCode::Invalid, format!("There are several clusters here: {}.", names()))
                    .hint("Choose one with --cluster."))
            }
            (several, Some(name)) => {
                let problem = Problem::new(ProblemCode::Invalid, format!("“{name}” fits several clusters."));
                Err(problem
                    .hint(format!("Give its state file as the path, or its id with --cluster:\n{}", listed(several))))
            }
        }
    }
}

impl App {
    /// With no paths, the watched sources.
    pub fn scan(&self, paths: &[PathBuf]) -> Result<Scan> {
        Ok(Scan(self.roots(paths)?.iter().map(|root| Arc::new(fitout_terraform::scan(root))).collect()))
    }

    /// Only the state files that contexts were made from.
    pub fn scan_origins(&self) -> Scan {
        let (config, _) = self.kubeconfig.read_what_works();
        let states: HashSet<_> =
            config.contexts().iter().filter_map(|context| Some(PathBuf::from(context.origin()?.state))).collect();
        Scan(
            states
                .iter()
                .filter(|state| state.is_file())
                .map(|state| Arc::new(fitout_terraform::scan(state)))
                .collect(),
        )
    }

    pub fn sources_in(&self, scan: &Scan) -> Vec<Source> {
        let (config, _) = self.kubeconfig.read_what_works();
        let links = Links::new(&config);
        scan.snapshots().map(|snapshot| Source::new(&snapshot.root, Some(snapshot), &links, &HashSet::new())).collect()
    }

    /// Reports what is there as added, then each change and each new problem, until `report` says false.
    pub fn watch(&self, paths: &[PathBuf], mut report: impl FnMut(Result<WatchEvent>) -> bool) -> Result<()> {
        let (sender, snapshots) = mpsc::channel();
        let watcher = Watcher::start(move |snapshot| drop(sender.send(snapshot)));
        watcher.set_roots(self.roots(paths)?);
        let mut known: HashMap<PathBuf, Snapshot> = HashMap::new();
        for after in snapshots {
            let before = known.remove(&after.root).unwrap_or_default();
            let (config, _) = self.kubeconfig.read_what_works();
            let (links, old_problems) = (Links::new(&config), view::problems(&before));
            let problems =
                view::problems(&after).into_iter().filter(|problem| !old_problems.contains(problem)).map(Err);
            let events = changes(&before, &after).into_iter();
            let events = events.map(|change| {
                Ok(WatchEvent {
                    event: change.kind,
                    recreated: change.is_recreated,
                    cluster: FoundCluster::new(change.found, &links),
                })
            });
            if !events.chain(problems).all(&mut report) {
                break;
            }
            known.insert(after.root.clone(), after);
        }
        Ok(())
    }

    fn roots(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        if !paths.is_empty() {
            // A pipe, as in `<(terraform state pull)`, exists and has no canonical name.
            return paths
                .iter()
                .map(|path| existing(path).or_else(|problem| path.exists().then(|| path.clone()).ok_or(problem)))
                .collect();
        }
        let none = || {
            Problem::new(ProblemCode::Source, "No folders are being watched.")
                .hint("Name a Terraform folder, or add one with `fitout sources add`.")
        };
        Some(self.settings.read()?.sources).filter(|roots| !roots.is_empty()).ok_or_else(none)
    }
}
