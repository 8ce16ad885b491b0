use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{ChangeKind, Run, Snapshot, StateFile, Watcher, changes, scan};
use crate::Cause;
use crate::tests::{eks, kubeconfig, state_of};

struct Watched {
    root: PathBuf,
    last: Snapshot,
    snapshots: Receiver<Snapshot>,
    _keep: (Watcher, TempDir),
}

impl Watched {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = fitout_platform::folders::canonical(folder.path()).unwrap().join("infra 基盤");
        fs::create_dir(&root).unwrap();
        let (sender, snapshots) = mpsc::channel();
        let watcher = Watcher::start(move |snapshot| drop(sender.send(snapshot)));
        watcher.set_roots(vec![root.clone()]);
        Self { root, last: snapshots.recv().unwrap(), snapshots, _keep: (watcher, folder) }
    }

    /// Every change up to the first snapshot that satisfies `done`.
    fn until(&mut self, done: impl Fn(&Snapshot) -> bool) -> Vec<(ChangeKind, bool, String)> {
        let mut seen = Vec::new();
        while !done(&self.last) {
            let next = self.snapshots.recv_timeout(Duration::from_secs(60)).unwrap();
            seen.extend(
                changes(&self.last, &next)
                    .iter()
                    .map(|change| (change.kind, change.is_recreated, change.found.cluster.name.clone())),
            );
            self.last = next;
        }
        seen
    }
}

fn write(root: &Path, file: &str, resources: &[Value]) {
    let path = root.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, state_of(resources, &json!({}))).unwrap();
}

fn marked_stale_or_fresh() -> (ChangeKind, bool, String) {
    (ChangeKind::Changed, false, "prod".into())
}

fn serves(id: &'static str) -> impl Fn(&Snapshot) -> bool {
    move |snapshot| snapshot.clusters().iter().any(|found| found.cluster.server().unwrap().contains(id))
}

#[test]
fn creating_recreating_and_destroying_are_distinct() {
    let mut watched = Watched::new();
    let state = "envs/prod/terraform.tfstate.d/eu/terraform.tfstate";
    write(&watched.root, state, &[eks("prod", "ONE")]);
    assert_eq!(watched.until(serves("ONE")), [(ChangeKind::Added, false, "prod".into())]);
    assert_eq!(watched.last.clusters()[0].workspace, Some("eu"));
    write(&watched.root, state, &[eks("prod", "TWO")]);
    assert_eq!(watched.until(serves("TWO")), [(ChangeKind::Changed, true, "prod".into())]);
    write(&watched.root, state, &[]);
    assert_eq!(watched.until(|snapshot| snapshot.clusters().is_empty()), [(ChangeKind::Removed, false, "prod".into())]);
}

#[test]
fn an_empty_or_half_written_state_is_never_taken_for_a_destroy() {
    let mut watched = Watched::new();
    write(&watched.root, "terraform.tfstate", &[eks("prod", "ONE")]);
    watched.until(serves("ONE"));
    for (text, cause) in [("", Cause::Empty), ("{\"version\": 4,", Cause::Truncated { line: 1 })] {
        fs::write(watched.root.join("terraform.tfstate"), text).unwrap();
        let seen = watched.until(|snapshot| snapshot.errors().any(|error| error.cause == cause));
        assert!(seen.iter().all(|change| *change == marked_stale_or_fresh()));
        assert!(watched.last.clusters()[0].is_stale);
    }
    write(&watched.root, "terraform.tfstate", &[eks("prod", "ONE")]);
    assert_eq!(watched.until(|snapshot| snapshot.errors().count() == 0), [marked_stale_or_fresh()]);
}

#[test]
fn a_root_that_goes_and_comes_back_is_followed_again() {
    let mut watched = Watched::new();
    write(&watched.root, "a/terraform.tfstate", &[eks("prod", "ONE")]);
    watched.until(serves("ONE"));
    fs::rename(&watched.root, watched.root.with_file_name("away")).unwrap();
    assert_eq!(
        watched.until(|snapshot| snapshot.errors().any(|error| error.cause == Cause::Missing)),
        [marked_stale_or_fresh()]
    );
    write(&watched.root, "a/terraform.tfstate", &[eks("prod", "TWO")]);
    watched.until(serves("TWO"));
    write(&watched.root, "a/terraform.tfstate", &[eks("prod", "THREE")]);
    assert_eq!(watched.until(serves("THREE")), [(ChangeKind::Changed, true, "prod".into())]);
}

#[test]
fn a_scan_skips_backups_and_caches_and_a_broken_state_hides_no_other() {
    let folder = TempDir::new().unwrap();
    let root = fitout_platform::folders::canonical(folder.path()).unwrap().join("root");
    let skipped = [
        "terraform.tfstate.backup",
        "errored.tfstate",
        "node_modules/x.tfstate",
        ".git/x.tfstate",
        ".terraform/modules/m/x.tfstate",
    ];
    skipped.iter().for_each(|file| write(&root, file, &[eks("skipped", "NO")]));
    write(&root, "live/.terragrunt-cache/a/b/terraform.tfstate", &[eks("cached", "ONE")]);
    write(&root, "../elsewhere/state.json", &[eks("pointed-at", "TWO")]);
    let pointer = json!({"version": 3, "backend": {"type": "local", "config": {"path": "../elsewhere/state.json"}}});
    fs::write(root.join(".terraform/terraform.tfstate"), pointer.to_string()).unwrap();
    let mut reader = eks("cached", "STALE");
    reader["mode"] = "data".into();
    write(&root, "addons/terraform.tfstate", &[reader]);
    fs::write(root.join("broken.tfstate"), "oops").unwrap();
    write(&root, "addons/old-state.json", &[eks("skipped", "NO")]);
    fs::write(root.join("app-state.json"), "[]").unwrap();
    fs::write(root.join("kubeconfig_k3s"), kubeconfig("https://dock.invalid", "u", json!({"token": "t"}))).unwrap();

    let snapshot = scan(&root);
    let found: Vec<_> =
        snapshot.clusters().iter().map(|found| (found.cluster.name.clone(), found.cluster.address.clone())).collect();
    let expected =
        [("cached", "aws_eks_cluster.this"), ("dock", "kubeconfig_k3s"), ("pointed-at", "aws_eks_cluster.this")];
    assert_eq!(found, expected.map(|(name, address)| (name.into(), address.into())));
    assert_eq!(snapshot.errors().map(|error| &error.path).collect::<Vec<_>>(), [&root.join("broken.tfstate")]);
}

/// The changes as each state in turn is saved: its file, its resources, its outputs, and whether a run holds it.
fn replay(saves: &[(&str, Vec<Value>, Value, bool)]) -> Vec<(ChangeKind, bool)> {
    let (mut last, mut seen) = (Snapshot::default(), Vec::new());
    for (file, resources, outputs, is_locked) in saves {
        let state = crate::parse(&state_of(resources, outputs), Path::new(file)).unwrap();
        let run = Run::from_note(&json!({"Operation": "OperationTypeApply"})).filter(|_| *is_locked);
        let mut next = last.clone();
        StateFile::update(next.files.entry(file.into()).or_default(), Some(state), run);
        seen.extend(changes(&last, &next).iter().map(|change| (change.kind, change.is_recreated)));
        last = next;
    }
    seen
}

fn outputs_of(id: &str) -> Value {
    json!({"cluster_name": "prod", "cluster_endpoint": eks("prod", id)["instances"][0]["attributes"]["endpoint"]})
}

#[test]
fn a_replacement_is_one_event_though_terraform_saves_each_step() {
    let seen = replay(&[
        ("main", vec![eks("prod", "OLD")], outputs_of("OLD"), false),
        ("main", vec![], outputs_of("OLD"), true),
        ("main", vec![eks("prod", "NEW")], outputs_of("OLD"), true),
        ("main", vec![eks("prod", "NEW")], outputs_of("NEW"), false),
    ]);
    assert_eq!(seen, [(ChangeKind::Added, false), (ChangeKind::Changed, true)]);
}

#[test]
fn a_copy_elsewhere_makes_a_cluster_neither_appear_twice_nor_come_back() {
    let seen = replay(&[
        ("copy", vec![], outputs_of("ONE"), false),
        ("main", vec![eks("prod", "ONE")], json!({}), false),
        ("main", vec![], json!({}), false),
    ]);
    assert_eq!(seen, [(ChangeKind::Added, false), (ChangeKind::Changed, false), (ChangeKind::Removed, false)]);
}
