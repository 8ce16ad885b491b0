//! Works out what an install or upgrade would do, and changes nothing.

use std::sync::Arc;
use std::time::Duration;

use fitout_helm::{ObjectChange, Record, Release, Request, Secrets, Target};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::present::Present;
use super::{Operation, Overrides, Plan};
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
    pub plan: Arc<Plan>,
}

impl App {
    pub async fn review_install(&self, install: InstallRequest) -> Result<Review> {
        let InstallRequest { context, namespace, name, chart, values: overrides, timeout } = install;
        fitout_helm::check_release_name(&name)?;
        fitout_helm::check_namespace(&namespace)?;
        let (chart, production) = (self.archive(chart)?, self.is_production(&context)?);
        // Standard input may keep it waiting, and Ctrl-C must still be heard.
        let given = tokio::task::spawn_blocking(move || overrides.read()).await;
        let given = given.map_err(|cause| Problem::new(ProblemCode::Internal, cause))??;

        let cluster = self.cluster(&context).await?;
        let (present, creates_namespace) =
            tokio::join!(Present::read(&cluster, &namespace, &name), cluster.session.lacks_namespace(&namespace));
        let (present, creates_namespace) = (present?, creates_namespace?);
        let before = present.base();
        let driver = present.installed.as_ref().map(|record| record.driver).unwrap_or_default();
        let request = Request {
            kubeconfigs: self.kubeconfig.files().into(),
            target: Target { context: context.clone(), namespace: namespace.clone(), name: name.clone(), driver },
            chart,
            values: present.complete(given)?,
            is_upgrade: before.is_some(),
            creates_namespace,
            timeout,
            options: Default::default(),
        };

        let known = Secrets::with_values(&present.records(), &request.values);
        let preview = self.helm().await?.preview(&request, &known).await?;
        let secrets = Secrets::of(&[present.records(), vec![&preview.record]].concat());
        let doubts = cluster.preflight(&request, &preview.record, &secrets).await?;

        let upgrades = present.installed.as_ref().map(Record::release);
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
        let plan = Plan {
            target: request.target.clone(),
            operation: if request.is_upgrade { Operation::Upgrade } else { Operation::Install },
            chart: review.chart.clone(),
            version: review.version.clone(),
            cluster,
            latest_revision: present.latest_revision,
            objects: preview.record.applied_refs(request.is_upgrade),
            secrets,
        };
        let reviewed = Reviewed { request, plan: Arc::new(plan) };
        Ok(Review { id: lock(&self.installs).reviews.add(Arc::new(reviewed)), ..review })
    }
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
        chart.has_crds().then(|| crds.into()),
        (chart.metadata.deprecated == Some(true)).then(|| "The chart's authors have deprecated it.".into()),
    ]
    .into_iter()
    .flatten()
}
