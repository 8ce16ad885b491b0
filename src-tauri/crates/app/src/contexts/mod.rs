//! The user's contexts, as they are shown.

mod edit;
mod production;
mod tidy;
mod transfer;

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use ts_rs::TS;

use self::production::says_production;
pub use self::tidy::{Clutter, EntryKind};
use crate::identity::pinned_by;
use crate::sources::Links;
use crate::{App, Problem, ProblemCode, Result, ReturnOffer, Scan};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Contexts {
    pub contexts: Vec<Context>,
    /// Kubeconfig files that could not be read.
    pub problems: Vec<Problem>,
    /// What `undo` would take back, such as "Switch to prod-eu".
    pub undo: Option<String>,
    pub return_offer: Option<ReturnOffer>,
}

impl Contexts {
    pub fn current(&self) -> Option<&Context> {
        self.contexts.iter().find(|context| context.current)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    pub name: String,
    pub current: bool,
    pub server: Option<String>,
    pub namespace: Option<String>,
    /// The kubeconfig file that defines it.
    pub file: String,
    /// How it signs in: "Client certificate", "Token", "Runs aws".
    pub sign_in: String,
    /// Whether Fitout's plugin signs it in, so that Fitout can sign it in and out.
    pub has_identity: bool,
    pub production: bool,
    /// Not marked, but its name or its cluster's tags suggest production.
    pub looks_like_production: bool,
    /// The `FoundCluster.id` that it was made from.
    pub cluster: Option<String>,
    /// Fitout made it, and Terraform has since destroyed its cluster.
    pub gone: bool,
}

impl App {
    /// `scan` tells which clusters they lead to, and which are gone.
    pub fn contexts(&self, scan: &Scan) -> Contexts {
        let (config, errors) = self.kubeconfig.read_what_works();
        let mut problems: Vec<_> = errors.into_iter().map(Problem::from).collect();
        let marked = match self.settings.read() {
            Ok(settings) => settings.production,
            Err(problem) => {
                problems.push(problem);
                Default::default()
            }
        };

        let links = Links::new(&config);
        let found = scan.snapshots().flat_map(|snapshot| snapshot.sightings());
        let clusters: HashMap<_, _> =
            found.flat_map(|found| links.to(found).map(move |link| (link.context, found))).collect();
        let gone = links.all().filter(|link| scan.snapshots().any(|snapshot| link.is_destroyed_in(snapshot)));
        let gone: HashSet<_> = gone.map(|link| link.context).collect();

        let describe = |context: fitout_kubeconfig::Context| {
            let (found, production) = (clusters.get(context.name), marked.contains(context.name));
            let hints = [
                Some(context.name),
                found.and_then(|found| found.cluster.environment.as_deref()),
                found.and_then(|found| found.workspace),
            ];
            let pinned = pinned_by(&context);
            Context {
                name: context.name.into(),
                current: config.current() == Some(context.name),
                server: context.server().map(Into::into),
                namespace: context.namespace().map(Into::into),
                file: context.file.to_string_lossy().into(),
                has_identity: pinned.is_some(),
                sign_in: pinned
                    .map_or_else(|| context.sign_in(), |request| format!("Fitout, with {}", request.identity())),
                production,
                looks_like_production: !production && hints.into_iter().flatten().any(says_production),
                cluster: found.map(|found| found.id()),
                gone: gone.contains(context.name),
            }
        };
        let mut contexts: Vec<_> = config.contexts().into_iter().map(describe).collect();
        contexts.sort_by(|a, b| a.name.cmp(&b.name));
        Contexts { return_offer: self.return_offer(&contexts), contexts, problems, undo: self.kubeconfig.next_undo() }
    }

    /// The named context, or else the one that is current now.
    pub fn resolve_context(&self, name: Option<&str>) -> Result<String> {
        let config = self.kubeconfig.read()?;
        let none = || {
            Problem::new(ProblemCode::Kubeconfig, "There is no current context.")
                .hint("Name one with --context, or run `fitout use NAME`.")
        };
        Ok(config.context(name.or(config.current()).ok_or_else(none)?)?.name.into())
    }

    /// Latest first. Some may no longer exist.
    pub fn recent_contexts(&self) -> Vec<String> {
        self.kubeconfig.recent_contexts().collect()
    }
}
