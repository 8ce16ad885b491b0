//! Works out what an install or upgrade would do, and changes nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fitout_cluster::WorkloadRef;
use fitout_helm::{ObjectChange, Record, Release, ReleaseStatus, Releases, Request, Secrets, Target, values};
use fitout_platform::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{App, Problem, ProblemCode, Result, lock};

#[derive(Deserialize, TS)]
pub struct InstallRequest {
    pub context: String,
    pub namespace: String,
    pub name: String,
    pub chart: u32,
    /// The whole set of overrides, as YAML. A `••••••••` left in it keeps the installed release's secret.
    #[ts(as = "String")]
    pub values: Overrides,
    #[serde(skip, default = "default_timeout")]
    pub timeout: Duration,
}

fn default_timeout() -> Duration {
    Duration::from_secs(300)
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub enum Overrides {
    Text(String),
    /// Merged in order. A path of `-` is standard input.
    Files(Vec<PathBuf>),
    /// Those of the installed release stay.
    Installed,
}

impl From<String> for Overrides {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub id: u32,
    pub context: String,
    pub server: String,
    pub namespace: String,
    pub name: String,
    pub chart: String,
    pub version: String,
    /// The revision that this upgrades; null for a first install.
    pub upgrades: Option<Release>,
    pub creates_namespace: bool,
    pub objects: Vec<ObjectChange>,
    pub warnings: Vec<String>,
    /// The equivalent Helm command.
    pub command: String,
    /// The context is production: `start_install` needs its name typed as `confirmation`.
    pub production: bool,
}

/// All that the install will use, fixed at the moment of the review.
pub(super) struct Reviewed {
    pub request: Request,
    pub cluster: Arc<Releases>,
    pub latest_revision: Option<u32>,
    pub is_upgrade: bool,
    pub secrets: Secrets,
    pub workloads: Vec<WorkloadRef>,
}

impl App {
    pub fn check_values(&self, text: &str) -> Result<()> {
        parse(text).map(drop)
    }

    pub async fn review_install(&self, install: InstallRequest) -> Result<Review> {
        let InstallRequest { context, namespace, name, chart, values: overrides, timeout } = install;
        fitout_helm::check_release_name(&name).and(fitout_helm::check_namespace(&namespace))?;
        let (given, chart, production) = (overrides.read()?, self.archive(chart)?, self.is_production(&context)?);

        let cluster = self.cluster(&context).await?;
        let (latest, creates_namespace) =
            tokio::join!(cluster.latest_if_any(&namespace, &name), cluster.session.lacks_namespace(&namespace));
        let (latest, creates_namespace) = (latest?, creates_namespace?);
        let latest_release = latest.as_ref().map(Record::release);
        if let Some(release) = latest_release.as_ref().filter(|release| release.status.is_pending()) {
            let message = format!("“{name}” is {}: another operation on it is running, or was killed.", release.status);
            return Err(Problem::new(ProblemCode::Conflict, message)
                .hint("Wait for it. If it was killed, `helm rollback` to the last good revision."));
        }
        let installed = latest.filter(|record| record.release().status != ReleaseStatus::Uninstalled);
        let present = installed
            .as_ref()
            .map(|record| record.config.clone())
            .filter(Value::is_object)
            .unwrap_or_else(values::none);
        let mut values = given.unwrap_or_else(|| present.clone());
        values::unmask(&mut values, &present, &Secrets::of(&Vec::from_iter(&installed)))?;

        // After a failed upgrade, Helm works from the revision that last succeeded.
        let deployed = match installed.as_ref().filter(|record| record.release().status != ReleaseStatus::Deployed) {
            Some(_) => cluster.last_deployed(&namespace, &name).await?,
            None => None,
        };
        let before = deployed.as_ref().or(installed.as_ref());
        let target = Target { context: context.clone(), namespace: namespace.clone(), name: name.clone() };
        let request =
            Request { kubeconfigs: self.kubeconfig.files().into(), target, chart, values, creates_namespace, timeout };
        let known = Secrets::with_values(&Vec::from_iter(before), &request.values);
        let preview = self.helm().await?.preview(&request, before.is_none(), &known).await?;
        let secrets = Secrets::of(&before.into_iter().chain([&preview.record]).collect::<Vec<_>>());
        let doubts = cluster.preflight(&request, &preview.record, &secrets).await?;

        let upgrades = latest_release.clone().filter(|_| installed.is_some());
        let review = Review {
            id: 0,
            server: cluster.session.connection().server().into(),
            chart: request.chart.metadata.name.clone(),
            version: request.chart.metadata.version.clone(),
            objects: fitout_helm::changes(before, &preview.record, &secrets),
            warnings: warnings(&request, upgrades.as_ref()).chain(preview.warnings).chain(doubts).collect(),
            upgrades: upgrades
                .map(|release| Release { description: secrets.mask_text(&release.description), ..release }),
            command: request.command_line(),
            context,
            namespace,
            name,
            creates_namespace,
            production,
        };
        let (latest_revision, workloads) =
            (latest_release.map(|release| release.revision), preview.record.workloads(true));
        let reviewed =
            Reviewed { request, cluster, latest_revision, is_upgrade: review.upgrades.is_some(), secrets, workloads };
        Ok(Review { id: lock(&self.installs).reviews.add(Arc::new(reviewed)), ..review })
    }
}

impl Overrides {
    fn read(&self) -> Result<Option<Value>> {
        match self {
            Self::Text(text) => parse(text).map(Some),
            Self::Files(paths) => paths
                .iter()
                .try_fold(values::none(), |merged, path| Ok(values::merge(merged, read_file(path)?)))
                .map(Some),
            Self::Installed => Ok(None),
        }
    }
}

fn parse(text: &str) -> Result<Value> {
    Ok(values::parse(text).map_err(fitout_helm::Error::from)?)
}

fn read_file(path: &Path) -> Result<Value> {
    let unreadable = |cause: &dyn ToString| {
        Problem::new(ProblemCode::Values, format!("Cannot read {}: {}.", path.display(), cause.to_string()))
    };
    values::parse(&files::read_argument(path, values::LIMIT_MB).map_err(|cause| unreadable(&cause))?)
        .map_err(|cause| unreadable(&cause))
}

fn warnings(request: &Request, upgrades: Option<&Release>) -> impl Iterator<Item = String> {
    let chart = &request.chart;
    let replaces = upgrades.filter(|release| release.chart != chart.metadata.name);
    let crds = match upgrades {
        None => "The chart also applies CRDs from its crds/ folder, over any that exist. They are not listed here.",
        Some(_) => "Helm does not upgrade the CRDs in the chart's crds/ folder.",
    };
    [
        replaces.map(|release| {
            format!("“{}” is a release of another chart, {}, and this replaces it.", release.name, release.chart)
        }),
        (chart.crd_files > 0).then(|| crds.into()),
        (chart.metadata.deprecated == Some(true)).then(|| "The chart's authors have deprecated it.".into()),
    ]
    .into_iter()
    .flatten()
}
