//! A release as it is in the cluster now: its health, drift, events and logs.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use fitout_cluster::{ClusterEvent, Health, LogPage, ObjectHealth, ObjectRef, Tail, Trouble, forwardable_ports};
use fitout_helm::{Baseline, ObjectDrift, Record, ReleaseStatus, Releases, Secrets};
use serde::Serialize;
use ts_rs::TS;

use super::{ReleaseId, Task};
use crate::{App, Result, lock};

/// Logs that nobody has asked for in this long are no longer followed.
const TAIL_LEASE: Duration = Duration::from_secs(10);

/// The latest record, decoded once for all the looks that follow.
pub(super) struct Opened {
    pub id: ReleaseId,
    pub cluster: Arc<Releases>,
    edition: String,
    record: Record,
    secrets: Secrets,
    objects: Vec<ObjectRef>,
    pub ports: Vec<ServicePort>,
    baseline: OnceLock<Baseline>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ServicePort {
    pub namespace: String,
    pub service: String,
    pub port: u16,
    pub name: Option<String>,
}

#[derive(Serialize, TS)]
pub struct Overview {
    /// What is wrong and why, worst first.
    pub faults: Vec<Fault>,
    pub objects: Vec<ObjectHealth>,
    /// Those that can be forwarded to this machine.
    pub ports: Vec<ServicePort>,
}

#[derive(Serialize, TS)]
pub struct Fault {
    /// Such as "Deployment web".
    pub object: String,
    /// The other objects that have the very same trouble.
    pub alike: Vec<String>,
    pub health: Health,
    pub trouble: Trouble,
}

#[derive(Serialize, TS)]
pub struct Drift {
    pub objects: Vec<ObjectDrift>,
    pub compared: u32,
    /// Why nothing was compared.
    pub skipped: Option<String>,
}

pub(super) struct Tailing {
    pub id: ReleaseId,
    tail: Arc<Tail>,
    /// The caller's word for this reading of the logs, to which its cursor belongs.
    reader: String,
    last_asked: Arc<Mutex<Instant>>,
    opened: Arc<Opened>,
    task: Task,
}

impl App {
    pub(super) async fn opened(&self, id: &ReleaseId) -> Result<Arc<Opened>> {
        let cluster = self.cluster(&id.context).await?;
        let edition = cluster.edition(&id.namespace, &id.name).await?;
        let is_current = |opened: &Arc<Opened>| Arc::ptr_eq(&opened.cluster, &cluster) && opened.edition == edition;
        if let Some(opened) = lock(&self.in_view).opened.clone().filter(is_current) {
            return Ok(opened);
        }
        let record = cluster.record(&id.namespace, &id.name, None).await?;
        // Its pods may still run, and print what they were given.
        let deployed = match record.release().status {
            ReleaseStatus::Deployed => None,
            _ => cluster.last_deployed(&id.namespace, &id.name).await.ok().flatten(),
        };
        let secrets = Secrets::of(&Vec::from_iter(deployed.iter().chain([&record])));
        let (objects, ports, baseline) = (record.object_refs(), service_ports(&record), OnceLock::new());
        let opened = Arc::new(Opened { id: id.clone(), cluster, edition, record, secrets, objects, ports, baseline });
        Ok(lock(&self.in_view).opened.insert(opened).clone())
    }

    pub async fn release_overview(&self, id: &ReleaseId) -> Result<Overview> {
        let opened = self.opened(id).await?;
        let objects = opened.cluster.health(&opened.objects, &opened.secrets).await?;
        let mut faults = Vec::<Fault>::new();
        for fault in objects.iter().filter_map(|object| opened.fault(object)) {
            match faults.iter_mut().find(|first| first.is_like(&fault)) {
                Some(first) => first.alike.push(fault.object),
                None => faults.push(fault),
            }
        }
        faults.sort_by_key(|fault| fault.health);
        Ok(Overview { faults, objects, ports: opened.ports.clone() })
    }

    pub async fn release_drift(&self, id: &ReleaseId) -> Result<Drift> {
        let opened = self.opened(id).await?;
        let status = opened.record.release().status;
        if status.is_pending() || status == ReleaseStatus::Uninstalled {
            let skipped = Some(format!("“{}” is {status}, so its objects are not expected to match.", id.name));
            return Ok(Drift { objects: Vec::new(), compared: 0, skipped });
        }
        let baseline = opened.baseline.get_or_init(|| Baseline::of(&opened.record));
        let mut objects = opened.cluster.drift(baseline, &opened.secrets).await?;
        // Helm may never have got to them.
        objects.retain(|object| !object.deleted || status != ReleaseStatus::Failed);
        let compared = opened.objects.iter().filter(|object| object.hooks.is_empty()).count();
        Ok(Drift { objects, compared: compared.try_into().unwrap_or(u32::MAX), skipped: None })
    }

    pub async fn release_events(&self, id: &ReleaseId) -> Result<Vec<ClusterEvent>> {
        let opened = self.opened(id).await?;
        let mut events = opened.cluster.inspector.events_of(&opened.objects).await?;
        events.iter_mut().for_each(|event| event.message = opened.secrets.mask_text(&event.message));
        Ok(events)
    }

    pub async fn release_logs_so_far(&self, id: &ReleaseId) -> Result<LogPage> {
        let opened = self.opened(id).await?;
        Ok(opened.cluster.inspector.logs(&opened.objects, &|text| opened.secrets.mask_text(text)).await?)
    }

    /// The lines since `cursor`, which the page before gave to the same `reader`. Asking keeps the logs followed.
    pub async fn release_logs(&self, id: &ReleaseId, reader: String, cursor: u32) -> Result<LogPage> {
        let opened = self.opened(id).await?;
        let mut view = lock(&self.in_view);
        let before = view.tail.take().filter(|it| it.id == *id && it.reader == reader);
        let cursor = before.as_ref().map_or(0, |_| cursor);
        let tailing = view.tail.insert(match before {
            Some(tailing) if Arc::ptr_eq(&tailing.opened, &opened) && tailing.task.is_running() => tailing,
            before => Tailing::start(opened.clone(), reader, before.map(|it| it.tail).unwrap_or_default()),
        });
        *lock(&tailing.last_asked) = Instant::now();
        Ok(tailing.tail.since(cursor)?)
    }
}

impl Fault {
    /// The reason does not count, since a pull that fails goes back and forth between two.
    fn is_like(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.trouble, &other.trouble);
        self.health == other.health
            && (&own.message, &own.event, &own.log) == (&theirs.message, &theirs.event, &theirs.log)
    }
}

impl Tailing {
    fn start(opened: Arc<Opened>, reader: String, tail: Arc<Tail>) -> Self {
        let last_asked = Arc::new(Mutex::new(Instant::now()));
        let (of, into, asked) = (opened.clone(), tail.clone(), last_asked.clone());
        let task = Task::spawn(async move {
            let lease = async {
                while lock(&asked).elapsed() < TAIL_LEASE {
                    tokio::time::sleep(TAIL_LEASE / 4).await;
                }
            };
            let mask = |text: &str| of.secrets.mask_text(text);
            tokio::select! { () = lease => {}, () = of.cluster.inspector.tail(&of.objects, &into, &mask) => {} }
        });
        Self { id: opened.id.clone(), tail, reader, last_asked, opened, task }
    }
}

impl Opened {
    fn fault(&self, object: &ObjectHealth) -> Option<Fault> {
        let ObjectHealth { kind, name, hooks, health, trouble, .. } = object;
        let run =
            self.record.hook_runs().into_iter().find(|run| (&run.kind, &run.name, &run.events) == (kind, name, hooks));
        let phase = run.map(|run| run.phase);
        let said = |reason: &str, message: &str| Trouble {
            reason: reason.into(),
            message: message.into(),
            ..Default::default()
        };
        let (health, trouble) = match (health, phase.as_deref()) {
            (Health::Missing, Some("Failed")) => (
                Health::Failing,
                said("Failed", "It failed and has been deleted, with its log. Its events may still say why."),
            ),
            (Health::Missing, None) if self.record.release().status == ReleaseStatus::Deployed && kind != "Job" => {
                (Health::Missing, said("Missing", "It is part of the release, but not in the cluster."))
            }
            // What a hook left behind for an earlier revision is not this one's fault.
            (_, Some("")) | (Health::Unknown, _) => return None,
            _ => (*health, trouble.clone()?),
        };
        let role = if hooks.is_empty() { String::new() } else { format!(" ({} hook)", hooks.join(", ")) };
        Some(Fault { object: format!("{kind} {name}{role}"), alike: Vec::new(), health, trouble })
    }
}

fn service_ports(record: &Record) -> Vec<ServicePort> {
    let mut ports = Vec::new();
    for service in record.objects().iter().filter(|object| object["kind"] == "Service") {
        ports.extend(forwardable_ports(service).filter_map(|port| {
            let ObjectRef { namespace, name: service, .. } = ObjectRef::of(service, &record.namespace)?;
            let name = port["name"].as_str().map(Into::into);
            Some(ServicePort { namespace, service, port: port["port"].as_u64()?.try_into().ok()?, name })
        }));
    }
    ports
}
