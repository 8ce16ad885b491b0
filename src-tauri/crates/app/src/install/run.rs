//! Runs a reviewed install. It belongs to the app, so it goes on whatever becomes of the window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fitout_cluster::Workload;
use fitout_helm::{Level, Record, Release, Secrets, Target};
use jiff::Timestamp;
use serde::Serialize;
use tokio::sync::Notify;
use ts_rs::TS;

use super::review::Reviewed;
use crate::{App, Event, Problem, ProblemCode, Result, lock};

const WORKLOAD_POLL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, TS)]
pub struct Install {
    pub id: u32,
    pub context: String,
    pub namespace: String,
    pub name: String,
    pub chart: String,
    pub version: String,
    pub upgrade: bool,
    pub state: InstallState,
    pub started: String,
    pub finished: Option<String>,
    /// Helm's output so far, oldest first.
    pub log: Vec<LogLine>,
    pub workloads: Vec<Workload>,
    /// When failed or cancelled: why, and the state that the release is left in.
    pub problem: Option<Problem>,
    /// When succeeded.
    pub notes: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum InstallState {
    Running,
    Cancelling,
    Succeeded,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LogLine {
    pub seconds: f64,
    pub level: Level,
    pub text: String,
}

impl Install {
    pub fn is_running(&self) -> bool {
        self.finished.is_none()
    }
}

pub(super) struct Job {
    install: Install,
    cancel: Arc<Notify>,
}

impl App {
    /// Returns the install's id at once. It is refused if anything that was reviewed has changed since.
    pub async fn start_install(self: &Arc<Self>, review: u32, confirmation: Option<&str>) -> Result<u32> {
        let conflict = |message: String| Problem::new(ProblemCode::Conflict, message).hint("Review it again.");
        let reviewed = lock(&self.installs)
            .reviews
            .get(review)
            .cloned()
            .ok_or_else(|| conflict("That review is no longer open.".into()))?;
        let Target { context, namespace, name } = reviewed.request.target.clone();
        if self.is_production(&context)? && confirmation != Some(&context) {
            return Err(Problem::new(ProblemCode::NeedsConfirmation, format!("“{context}” is marked production."))
                .hint("Type its name to confirm."));
        }
        if self.kubeconfig.read()?.context(&context)?.connection()?.cluster
            != reviewed.cluster.session.connection().cluster
        {
            return Err(conflict(format!("“{context}” has been pointed at another server since the review.")));
        }
        if reviewed.cluster.latest_if_any(&namespace, &name).await?.map(|record| record.release().revision)
            != reviewed.latest_revision
        {
            return Err(conflict(format!("Somebody has changed “{name}” since the review.")));
        }

        let mut installs = lock(&self.installs);
        let mut running = installs.jobs.values().map(|job| &job.install).filter(|install| install.is_running());
        if running.any(|other| (&other.context, &other.namespace, &other.name) == (&context, &namespace, &name)) {
            return Err(Problem::new(ProblemCode::Conflict, format!("“{name}” is already being installed."))
                .hint("Wait for that to end."));
        }
        installs.last_id += 1;
        let (id, cancel, chart) = (installs.last_id, Arc::new(Notify::new()), &reviewed.request.chart.metadata);
        let install = Install {
            id,
            context,
            namespace,
            name,
            chart: chart.name.clone(),
            version: chart.version.clone(),
            upgrade: reviewed.request.is_upgrade,
            state: InstallState::Running,
            started: Timestamp::now().to_string(),
            finished: None,
            log: Vec::new(),
            workloads: Vec::new(),
            problem: None,
            notes: String::new(),
        };
        installs.jobs.insert(id, Job { install, cancel: cancel.clone() });
        drop(installs);
        self.stale(Event::Installs);
        let app = self.clone();
        tokio::spawn(async move { app.run(id, &reviewed, &cancel).await });
        Ok(id)
    }

    pub fn installs(&self) -> Vec<Install> {
        lock(&self.installs).jobs.values().map(|job| job.install.clone()).collect()
    }

    pub fn cancel_install(&self, id: u32) {
        if let Some(job) = lock(&self.installs).jobs.get_mut(&id).filter(|job| job.install.is_running()) {
            job.install.state = InstallState::Cancelling;
            job.cancel.notify_one();
        }
        self.stale(Event::Installs);
    }

    /// Forgets a finished install.
    pub fn dismiss_install(&self, id: u32) {
        lock(&self.installs).jobs.retain(|_, job| job.install.id != id || job.install.is_running());
        self.stale(Event::Installs);
    }

    async fn run(&self, id: u32, reviewed: &Reviewed, cancel: &Notify) {
        let started = Instant::now();
        let say = |level, text| {
            self.update(id, |install| {
                install.log.push(LogLine { seconds: started.elapsed().as_secs_f64(), level, text })
            })
        };
        let helm = async {
            Ok(self.helm().await?.install(&reviewed.request, &reviewed.secrets, cancel.notified(), say).await?)
        };
        let poll = async {
            loop {
                tokio::time::sleep(WORKLOAD_POLL).await;
                self.look_at_workloads(id, reviewed).await;
            }
        };
        let outcome: Result<()> = tokio::select! { outcome = helm => outcome, never = poll => never };

        let Target { context, namespace, name } = &reviewed.request.target;
        let (record, ()) =
            tokio::join!(reviewed.cluster.latest_if_any(namespace, name), self.look_at_workloads(id, reviewed));
        let verb = if reviewed.request.is_upgrade { "upgrade" } else { "install" };
        let (state, title) = match &outcome {
            Ok(()) => (InstallState::Succeeded, Some(format!("{name} is ready"))),
            Err(problem) if problem.code == ProblemCode::Cancelled => (InstallState::Cancelled, None),
            Err(_) => (InstallState::Failed, Some(format!("Could not {verb} {name}"))),
        };
        self.update(id, |install| {
            install.state = state;
            install.finished = Some(Timestamp::now().to_string());
            match (outcome, record) {
                (Ok(()), Ok(Some(record))) => install.notes = Secrets::of(&[&record]).mask_text(record.notes()),
                (Ok(()), _) => {}
                (Err(mut problem), record) => {
                    let trouble = install.workloads.iter().find_map(|workload| workload.trouble.as_ref());
                    if let Some(trouble) = trouble.filter(|_| problem.code == ProblemCode::Install) {
                        problem.message += &format!(" {}.", trouble.trim_end_matches('.'));
                    }
                    problem.message += &format!(" {}", what_is_left(record, reviewed.latest_revision));
                    install.problem = Some(problem);
                }
            }
        });
        if let Some(title) = title {
            self.notify(title, format!("In {namespace} on {context}"));
        }
    }

    async fn look_at_workloads(&self, id: u32, reviewed: &Reviewed) {
        let Ok(mut workloads) = reviewed.cluster.session.workloads(reviewed.workloads.clone()).await else { return };
        for trouble in workloads.iter_mut().filter_map(|workload| workload.trouble.as_mut()) {
            *trouble = reviewed.secrets.mask_text(trouble);
        }
        self.update(id, |install| install.workloads = workloads);
    }

    fn update(&self, id: u32, change: impl FnOnce(&mut Install)) {
        if let Some(job) = lock(&self.installs).jobs.get_mut(&id) {
            change(&mut job.install);
        }
        self.stale(Event::Installs);
    }
}

fn what_is_left(latest: std::result::Result<Option<Record>, fitout_helm::Error>, reviewed: Option<u32>) -> String {
    match latest.map(|record| record.as_ref().map(Record::release)) {
        Ok(Some(Release { revision, status, .. })) if Some(revision) != reviewed => {
            format!("Revision {revision} is recorded as {status}, and the objects that it applied stay.")
        }
        Ok(_) => "Helm recorded no new revision.".into(),
        Err(_) => "The cluster did not say what state the release is in.".into(),
    }
}
