//! A lock that lives in the cluster, so that it holds across computers. It lapses when its holder dies.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::{DeleteParams, ObjectMeta, PostParams, Preconditions};
use tokio::sync::Mutex;
use tokio::time::sleep;

use crate::{Error, Session};

/// Every cluster has it, and unlike `kube-system`, no managed one guards it.
const NAMESPACE: &str = "default";
const LAPSES_AFTER: Duration = Duration::from_secs(15);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// What a holder writes down for the next, in case it dies. They are annotations, so they must hold no secret.
pub type Notes = BTreeMap<String, String>;

pub struct Lock {
    session: Session,
    name: String,
    holder: String,
    /// Writes take turns, so that only another holder can clash with one.
    writing: Mutex<()>,
}

impl Lock {
    /// Waits for as long as another holds it, unless `wait_for` knows that one to be dead. `holder` must be unique.
    pub async fn take(
        session: &Session,
        name: &str,
        holder: String,
        wait_for: impl Fn(&str) -> bool,
    ) -> Result<(Self, Notes), Error> {
        let lock = Self { session: session.clone(), name: name.into(), holder, writing: Mutex::default() };
        // It has lapsed once it is seen not to change, so the two clocks need not agree.
        let mut unchanged = (None, Instant::now());
        loop {
            let blank = || Lease { metadata: ObjectMeta { name: Some(name.into()), ..Default::default() }, spec: None };
            let lease = lock.read().await?.unwrap_or_else(blank);
            if unchanged.0 != lease.metadata.resource_version {
                unchanged = (lease.metadata.resource_version.clone(), Instant::now());
            }
            let notes = lease.metadata.annotations.clone().unwrap_or_default();
            let is_held = unchanged.1.elapsed() < LAPSES_AFTER && holder_of(&lease).is_some_and(&wait_for);
            if !is_held && lock.write(lease, Some(&lock.holder)).await? {
                return Ok((lock, notes));
            }
            sleep(LOOK_EVERY).await;
        }
    }

    /// Renews it, and returns only if another has taken it.
    pub async fn keep(&self) {
        loop {
            sleep(RENEW_EVERY).await;
            if matches!(self.note(|_| {}).await, Ok(false)) {
                return;
            }
        }
    }

    /// False if another has taken the lock.
    pub async fn note(&self, change: impl FnOnce(&mut Notes)) -> Result<bool, Error> {
        let _turn = self.writing.lock().await;
        let Some(mut lease) = self.own().await? else { return Ok(false) };
        change(lease.metadata.annotations.get_or_insert_default());
        self.write(lease, Some(&self.holder)).await
    }

    /// Leaves nothing in the cluster, unless there are notes.
    pub async fn release(&self) -> Result<(), Error> {
        let Some(lease) = self.own().await? else { return Ok(()) };
        if lease.metadata.annotations.as_ref().is_some_and(|notes| !notes.is_empty()) {
            return self.write(lease, None).await.map(drop);
        }
        let unchanged = Preconditions { resource_version: lease.metadata.resource_version, uid: None };
        self.session
            .ask(self.api().delete(&self.name, &DeleteParams::default().preconditions(unchanged)))
            .await
            .map(drop)
    }

    async fn own(&self) -> Result<Option<Lease>, Error> {
        Ok(self.read().await?.filter(|lease| holder_of(lease) == Some(&self.holder)))
    }

    async fn read(&self) -> Result<Option<Lease>, Error> {
        self.session.ask(self.api().get_opt(&self.name)).await
    }

    /// False if somebody else wrote first.
    async fn write(&self, mut lease: Lease, holder: Option<&str>) -> Result<bool, Error> {
        lease.spec = Some(LeaseSpec {
            holder_identity: holder.map(Into::into),
            lease_duration_seconds: i32::try_from(LAPSES_AFTER.as_secs()).ok(),
            renew_time: Some(MicroTime(Timestamp::now())),
            ..Default::default()
        });
        let (api, options) = (self.api(), PostParams::default());
        let write = async {
            let written = match lease.metadata.resource_version {
                Some(_) => api.replace(&self.name, &options, &lease).await,
                None => api.create(&options, &lease).await,
            };
            match written {
                Err(kube::Error::Api(status)) if status.code == 409 => Ok(false),
                written => written.map(|_| true),
            }
        };
        self.session.ask(write).await
    }

    fn api(&self) -> Api<Lease> {
        Api::namespaced(self.session.client(), NAMESPACE)
    }
}

fn holder_of(lease: &Lease) -> Option<&str> {
    lease.spec.as_ref()?.holder_identity.as_deref().filter(|holder| !holder.is_empty())
}
