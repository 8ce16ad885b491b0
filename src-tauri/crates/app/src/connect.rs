//! From a cluster in state to a context in the user's kubeconfig.

use fitout_cloud::Access;
use fitout_kubeconfig::Kubeconfig;
use fitout_platform::process;
use fitout_terraform::{Found, Snapshot};
use serde::Serialize;
use ts_rs::TS;

use crate::sources::{Links, origin_of};
use crate::{App, Event, Problem, ProblemCode, Result, Scan};

/// What Connect would write. Nothing is contacted to work it out.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConnectPlan {
    pub context: String,
    pub file: String,
    /// True if it refreshes a context that Fitout made earlier.
    pub refreshes: bool,
    /// How the context signs in, in a sentence.
    pub sign_in: String,
    /// Commands or local files that state names and that Fitout does not know. Connect needs `approved` to equal this.
    pub needs_approval: Vec<String>,
    /// Such as a sign-in plugin that is not installed.
    pub warnings: Vec<Problem>,
}

#[derive(Default)]
pub struct ConnectOptions {
    pub admin: bool,
    pub make_current: bool,
    /// The plan's `needs_approval`, as the user saw it.
    pub approved: Vec<String>,
}

impl App {
    /// `cluster` is a name, an address or an id, and may be left out where there is only one.
    pub fn plan_connect(&self, scan: &Scan, cluster: Option<&str>, admin: bool) -> Result<ConnectPlan> {
        let found = scan.pick(cluster)?;
        let access = fitout_cloud::access(found.cluster, admin)?;
        let config = self.kubeconfig.read()?;
        let existing = existing_context(&config, found, admin);
        let file = existing
            .as_ref()
            .map_or(Ok(config.default_file()), |name| config.context(name).map(|context| context.file))?;
        let absent = access.plugin.filter(|plugin| process::find_on_path(plugin.program).is_none()).map(|plugin| {
            Problem::new(
                ProblemCode::Unauthorized,
                format!("This context signs in through {}, which is not on PATH.", plugin.program),
            )
            .hint(plugin.install_hint)
        });
        Ok(ConnectPlan {
            file: file.to_string_lossy().into(),
            refreshes: existing.is_some(),
            context: existing.unwrap_or_else(|| config.free_name(&context_name(found, admin))),
            sign_in: access.description,
            needs_approval: access.needs_approval,
            warnings: absent.into_iter().collect(),
        })
    }

    /// Returns the context's name.
    pub fn connect(&self, scan: &Scan, cluster: Option<&str>, options: &ConnectOptions) -> Result<String> {
        let found = scan.pick(cluster)?;
        let Access { connection, .. } = approved_access(found, options)?;
        let origin = origin_of(found, options.admin);
        let name = self.kubeconfig.edit(|config| {
            let name = match existing_context(config, found, options.admin) {
                Some(name) => config.refresh_from_state(&name, &connection, origin).map(|()| name)?,
                None => config.add_from_state(&context_name(found, options.admin), &connection, origin)?,
            };
            if options.make_current {
                config.switch_to(&name)?;
            }
            Ok((name.clone(), format!("Connect {name}")))
        })?;
        self.stale(Event::Contexts);
        self.stale(Event::Sources);
        Ok(name)
    }

    /// A whole kubeconfig for one cluster, credentials included.
    pub fn standalone_kubeconfig(
        &self,
        scan: &Scan,
        cluster: Option<&str>,
        options: &ConnectOptions,
    ) -> Result<String> {
        let found = scan.pick(cluster)?;
        Ok(approved_access(found, options)?.connection.standalone_text(&context_name(found, options.admin)))
    }

    /// Refreshes the contexts whose cluster has been re-created, once Terraform is done with its state.
    pub(crate) fn follow_terraform(&self, snapshot: &Snapshot) {
        let Ok(config) = self.kubeconfig.read() else { return };
        let links = Links::new(&config);
        for found in snapshot.sightings().filter(|found| found.is_settled) {
            for link in links.to(found) {
                let options = ConnectOptions { admin: link.origin.admin, ..ConnectOptions::default() };
                let Ok(Access { connection, .. }) = fitout_cloud::access(found.cluster, options.admin) else {
                    continue;
                };
                if !config.is_outdated(link.context, &connection) {
                    continue;
                }
                let refreshed = approved_access(found, &options).and_then(|_| {
                    let refresh = |config: &mut Kubeconfig| {
                        config.refresh_from_state(link.context, &connection, origin_of(found, options.admin))
                    };
                    Ok(self.kubeconfig.edit(|config| Ok((refresh(config)?, format!("Refresh {}", link.context))))?)
                });
                match refreshed {
                    Ok(()) => self.notify(
                        format!("Refreshed the context {}", link.context),
                        "It follows its cluster in Terraform.".into(),
                    ),
                    Err(_) => self.notify(
                        format!("The context {} is out of date", link.context),
                        "Connect to its cluster again.".into(),
                    ),
                }
            }
        }
    }
}

impl Scan {
    pub fn needs_approval(&self, cluster: Option<&str>, admin: bool) -> Result<Vec<String>> {
        Ok(fitout_cloud::access(self.pick(cluster)?.cluster, admin)?.needs_approval)
    }
}

pub(crate) fn approved_access(found: Found, options: &ConnectOptions) -> Result<Access> {
    let access = fitout_cloud::access(found.cluster, options.admin)?;
    if access.needs_approval.iter().all(|item| options.approved.contains(item)) {
        return Ok(access);
    }
    let message =
        format!("To sign in to “{}”, state asks to:\n{}", found.cluster.name, access.needs_approval.join("\n"));
    Err(Problem::new(ProblemCode::NeedsApproval, message).hint("If you trust this state, approve that (`--approve`)."))
}

fn existing_context(config: &Kubeconfig, found: Found, admin: bool) -> Option<String> {
    Links::new(config).to(found).find(|link| link.origin.admin == admin).map(|link| link.context.into())
}

fn context_name(found: Found, admin: bool) -> String {
    format!("{}{}", found.cluster.name, if admin { "-admin" } else { "" })
}
