//! The release that an install finds in its place.

use fitout_helm::{Record, Release, ReleaseStatus, Releases};

use crate::{Problem, ProblemCode, Result};

pub(crate) struct Present {
    pub latest_revision: Option<u32>,
    /// The latest revision, unless that uninstalled the release.
    pub installed: Option<Record>,
    /// The last revision that succeeded, if the latest did not.
    deployed: Option<Record>,
}

impl Present {
    /// Fails if another operation holds the release.
    pub async fn read(cluster: &Releases, namespace: &str, name: &str) -> Result<Self> {
        let Some(latest) = cluster.latest_if_any(namespace, name).await? else {
            return Ok(Self { latest_revision: None, installed: None, deployed: None });
        };
        let release = latest.release();
        if release.status.is_pending() {
            return Err(held(&release));
        }
        let (installed, deployed) = match release.status {
            ReleaseStatus::Uninstalled => (None, None),
            ReleaseStatus::Deployed => (Some(latest), None),
            _ => (Some(latest), cluster.last_deployed(namespace, name).await?),
        };
        Ok(Self { latest_revision: Some(release.revision), installed, deployed })
    }

    /// What Helm upgrades from: after a failed upgrade, the revision that last succeeded.
    pub fn base(&self) -> Option<&Record> {
        self.deployed.as_ref().or(self.installed.as_ref())
    }

    pub fn records(&self) -> Vec<&Record> {
        self.installed.iter().chain(&self.deployed).collect()
    }
}

fn held(Release { name, namespace, status, .. }: &Release) -> Problem {
    Problem::new(
        ProblemCode::Conflict,
        format!("“{name}” is {status}: another operation on it is running, or was killed."),
    )
    .hint(format!("Wait for it. If it was killed, `fitout release recover {name} -n {namespace}` frees it."))
}
