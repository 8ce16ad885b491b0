//! Whose identity a cluster in state should get, and what its cloud says when asked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use fitout_cloud::{Choice, Live, Proposal, Setup};
use fitout_identity::{Identity, TokenRequest};
use fitout_kubeconfig::Context;
use fitout_terraform::{Cluster, Found, RemoteModule};

use crate::connect::existing_context;
use crate::{App, Event, Problem, ProblemCode, Result, Scan, lock};

/// By cluster id. An answer counts only while state says what it said when the cloud was asked.
#[derive(Default)]
pub(crate) struct CloudAnswers(Mutex<HashMap<String, (Cluster, Arc<Live>)>>);

impl App {
    /// The identities that a cluster could sign in with, or its cloud be asked with. Nothing is contacted.
    pub fn identities(&self, scan: &Scan, cluster: Option<&str>, choice: &Choice) -> Result<Proposal> {
        let found = scan.pick(cluster)?;
        Ok(fitout_cloud::propose(found.cluster, &self.setup(scan, found), choice)?)
    }

    /// Asks a cluster's cloud about it. Connect then takes from the answer what state lacks, or has wrong.
    pub async fn ask_cloud(&self, scan: &Scan, cluster: Option<&str>, choice: &Choice) -> Result<()> {
        let (found, identity) = (scan.pick(cluster)?, self.identity_to_ask_with(scan, cluster, choice)?);
        let live = fitout_cloud::ask(found.cluster, &identity).await;
        let live =
            live.map_err(|error| Problem::of_identity(&format!("Cannot ask about “{}”", found.cluster.name), error))?;
        lock(&self.cloud_answers.0).insert(found.id(), (found.cluster.clone(), Arc::new(live)));
        self.stale(Event::Sources);
        Ok(())
    }

    pub(crate) fn identity_to_ask_with(&self, scan: &Scan, cluster: Option<&str>, choice: &Choice) -> Result<Identity> {
        let chosen = self.identities(scan, cluster, choice)?.chosen;
        let Some(file) = chosen.unvouched_file else { return Ok(chosen.request.identity()) };
        Err(Problem::new(ProblemCode::NeedsApproval, format!("The module names the key file {}.", file.display()))
            .hint("If you trust it, choose that file as the identity."))
    }

    pub(crate) fn cloud_answer(&self, found: Found) -> Option<Arc<Live>> {
        let answers = lock(&self.cloud_answers.0);
        answers.get(&found.id()).filter(|(asked, _)| asked == found.cluster).map(|(_, live)| live.clone())
    }

    pub(crate) fn setup(&self, scan: &Scan, found: Found) -> Setup {
        let Some(provider) = Setup::provider_of(found.cluster) else { return Setup::default() };
        let (config, _) = self.kubeconfig.read_what_works();
        let pinned = existing_context(&config, found, false).and_then(|name| pinned_by(&config.context(&name).ok()?));
        let Some(folder) = scan.module_of(found.state) else { return Setup { pinned, ..Setup::default() } };
        let backend =
            scan.snapshots().find_map(|snapshot| match snapshot.remote_modules().remove(folder.as_path())? {
                RemoteModule::Backend(backend) => Some((backend.kind.clone(), backend.config.clone())),
                RemoteModule::Encrypted(_) => None,
            });
        Setup { providers: fitout_hcl::provider_settings(&folder, provider), folder, backend, pinned }
    }
}

pub(crate) fn pinned_by(context: &Context) -> Option<TokenRequest> {
    // Every context is asked whenever they are listed, and most can answer without a copy of their certificates.
    context.sign_in().contains("fitout").then(|| fitout_cluster::token_request(&context.connection().ok()?.user))?
}

/// What stands in an identity's way already, as far as files and variables tell.
pub(crate) fn obstacle(identity: &Identity) -> Option<Problem> {
    let error = match identity {
        Identity::Eks(identity) => identity.chain().err(),
        Identity::Aks(identity) => identity.caller().err(),
        Identity::Gke(identity) => identity.caller().and_then(|caller| caller.credentials.require_supported()).err(),
    };
    Some(Problem::of_identity("It cannot sign in yet", identity.with_next_step(error?)))
}
