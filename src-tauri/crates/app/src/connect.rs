//! From a cluster in state to a context in the user's kubeconfig.

use std::path::PathBuf;

use fitout_cloud::{Access, Auth, Choice, Live, Setup, Signer};
use fitout_cluster::{plugin_of, token_request};
use fitout_kubeconfig::{Connection, Kubeconfig};
use fitout_platform::{plugin, process};
use fitout_terraform::{Found, Snapshot};
use serde::Serialize;
use ts_rs::TS;

use crate::sources::{Links, origin_of};
use crate::{App, Problem, ProblemCode, Result, Scan};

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
    /// Whose plugin signs in, where the cluster takes a cloud's identity.
    pub plugin: Option<Auth>,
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
    pub choice: Choice,
}

impl App {
    /// `cluster` is a name, an address or an id, and may be left out where there is only one.
    pub fn plan_connect(&self, scan: &Scan, cluster: Option<&str>, options: &ConnectOptions) -> Result<ConnectPlan> {
        let found = scan.pick(cluster)?;
        let access = self.access(scan, found, options)?;
        let config = self.kubeconfig.read()?;
        let existing = existing_context(&config, found, options.admin);
        let file = existing
            .as_ref()
            .map_or(Ok(config.default_file()), |name| config.context(name).map(|context| context.file))?;
        let (plugin, obstacle) = match access.signer {
            Signer::Stored => (None, None),
            Signer::Vendor(plugin) => (Some(Auth::Vendor), absent(&plugin)),
            // A file that awaits approval is not read.
            Signer::Fitout(chosen) if chosen.unvouched_file.is_some() => (Some(Auth::Fitout), None),
            Signer::Fitout(chosen) => (Some(Auth::Fitout), crate::identity::obstacle(&chosen.request.identity())),
        };
        let news = self.cloud_answer(found).and_then(|live| news(found, &live));
        Ok(ConnectPlan {
            file: file.to_string_lossy().into(),
            refreshes: existing.is_some(),
            context: existing.unwrap_or_else(|| config.free_name(&context_name(found, options.admin))),
            sign_in: access.description,
            plugin,
            needs_approval: access.needs_approval,
            warnings: news.into_iter().chain(obstacle).collect(),
        })
    }

    /// Returns the context's name.
    pub fn connect(&self, scan: &Scan, cluster: Option<&str>, options: &ConnectOptions) -> Result<String> {
        let found = scan.pick(cluster)?;
        let Access { connection, signer, .. } = self.approved_access(scan, found, options)?;
        // The mark records what state said, so that the cloud's newer word stays until state changes.
        let from_state = Connection { cluster: found.cluster.endpoint.clone(), ..connection.clone() };
        let origin = origin_of(found, options.admin);
        self.edit(|config| {
            let name = match existing_context(config, found, options.admin) {
                Some(name) => config.refresh_from_state(&name, &from_state, origin).map(|()| name)?,
                None => config.add_from_state(&context_name(found, options.admin), &from_state, origin)?,
            };
            if connection.cluster != from_state.cluster {
                config.set_endpoint(&name, &connection.cluster)?;
            }
            let written = config.context(&name)?.connection()?.user;
            if !matches!(signer, Signer::Stored) && token_request(&written) != token_request(&connection.user) {
                config.set_user(&name, &connection.user)?;
            }
            if options.make_current {
                config.switch_to(&name)?;
            }
            Ok((name.clone(), format!("Connect {name}")))
        })
    }

    /// A whole kubeconfig for one cluster, credentials included.
    pub fn standalone_kubeconfig(
        &self,
        scan: &Scan,
        cluster: Option<&str>,
        options: &ConnectOptions,
    ) -> Result<String> {
        let found = scan.pick(cluster)?;
        Ok(self.approved_access(scan, found, options)?.connection.standalone_text(&context_name(found, options.admin)))
    }

    pub fn needs_approval(&self, scan: &Scan, cluster: Option<&str>, options: &ConnectOptions) -> Result<Vec<String>> {
        Ok(self.access(scan, scan.pick(cluster)?, options)?.needs_approval)
    }

    /// A connection that kubectl and Helm can use as it is.
    pub(crate) fn approved_access(&self, scan: &Scan, found: Found, options: &ConnectOptions) -> Result<Access> {
        let access = self.access(scan, found, options)?;
        if !access.needs_approval.iter().all(|item| options.approved.contains(item)) {
            let message =
                format!("To sign in to “{}”, state asks to:\n{}", found.cluster.name, access.needs_approval.join("\n"));
            return Err(Problem::new(ProblemCode::NeedsApproval, message)
                .hint("If you trust this state, approve that (`--approve`)."));
        }
        if matches!(access.signer, Signer::Fitout(_)) {
            install_plugin()?;
        }
        Ok(access)
    }

    fn access(&self, scan: &Scan, found: Found, options: &ConnectOptions) -> Result<Access> {
        let live = self.cloud_answer(found);
        let filled = live.as_ref().map(|live| live.fill(found.cluster));
        let cluster = filled.as_ref().unwrap_or(found.cluster);
        let setup = if fitout_cloud::uses_identity(cluster) { self.setup(scan, found) } else { Setup::default() };
        let mut access = fitout_cloud::access(cluster, options.admin, &setup, &options.choice)?;
        if let Some(live) = live.filter(|live| live.outdates(&cluster.endpoint).is_some()) {
            access.connection.cluster = live.endpoint_for(&cluster.endpoint).clone();
        }
        let is_chosen = options.choice.identity.is_some() || options.choice.role.is_some();
        if is_chosen && matches!(access.signer, Signer::Stored) && filled.is_none() {
            let message = format!("“{}” signs in with what state holds, so it takes no identity.", cluster.name);
            return Err(Problem::new(ProblemCode::Invalid, message));
        }
        Ok(access)
    }

    /// Refreshes the contexts whose cluster has been re-created, once Terraform is done with its state.
    pub(crate) fn follow_terraform(&self, snapshot: &Snapshot) {
        let Ok(config) = self.kubeconfig.read() else { return };
        let links = Links::new(&config);
        for found in snapshot.sightings().filter(|found| found.is_settled) {
            for link in links.to(found) {
                let Some(access) = renewal(&config, link.context, found, link.origin.admin) else { continue };
                let refresh = |config: &mut Kubeconfig| {
                    config.refresh_from_state(link.context, &access.connection, origin_of(found, link.origin.admin))?;
                    Ok(((), format!("Refresh {}", link.context)))
                };
                match access.needs_approval.is_empty() && self.kubeconfig.edit(refresh).is_ok() {
                    true => self.notify(
                        format!("Refreshed the context {}", link.context),
                        "It follows its cluster in Terraform.".into(),
                    ),
                    false => self.notify(
                        format!("The context {} is out of date", link.context),
                        "Connect to its cluster again.".into(),
                    ),
                }
            }
        }
    }
}

/// What a context should now hold, if state has changed. Its plugin and identity are the user's choice, and stay.
fn renewal(config: &Kubeconfig, context: &str, found: Found, admin: bool) -> Option<Access> {
    let vendor = Choice { auth: Some(Auth::Vendor), ..Choice::default() };
    let mut access = fitout_cloud::access(found.cluster, admin, &Setup::default(), &vendor).ok()?;
    if matches!(access.signer, Signer::Stored) {
        return config.is_outdated(context, &access.connection).then_some(access);
    }
    config.has_moved(context, &access.connection.cluster).then_some(())?;
    access.connection.user = config.context(context).ok()?.connection().ok()?.user;
    if plugin_of(&access.connection.user).is_none() {
        // It had a certificate, and now needs an identity, which is the user's to choose.
        access.needs_approval.push(access.description.clone());
    }
    Some(access)
}

pub(crate) fn install_plugin() -> Result<PathBuf> {
    plugin::install().map_err(|cause| {
        Problem::new(ProblemCode::Settings, format!("Cannot install Fitout's sign-in plugin: {cause}."))
            .hint("Correct that, or use the cloud's own plugin (`--auth vendor`).")
    })
}

fn absent(plugin: &fitout_cloud::Plugin) -> Option<Problem> {
    let message = format!("This context signs in through {}, which is not on PATH.", plugin.program);
    let is_absent = process::find_on_path(plugin.program).is_none();
    is_absent.then(|| Problem::new(ProblemCode::Unauthorized, message).hint(plugin.install_hint))
}

fn news(found: Found, live: &Live) -> Option<Problem> {
    if let Some(trouble) = &live.trouble {
        return Some(Problem::new(ProblemCode::Unreachable, format!("Its cloud says that the cluster is {trouble}.")));
    }
    let what = live.outdates(&found.cluster.endpoint)?;
    let message = format!("State is stale: the cluster has another {what} now, which the context gets.");
    Some(Problem::new(ProblemCode::State, message).hint("Run `terraform apply -refresh-only`."))
}

pub(crate) fn existing_context(config: &Kubeconfig, found: Found, admin: bool) -> Option<String> {
    Links::new(config).to(found).find(|link| link.origin.admin == admin).map(|link| link.context.into())
}

fn context_name(found: Found, admin: bool) -> String {
    format!("{}{}", found.cluster.name, if admin { "-admin" } else { "" })
}
