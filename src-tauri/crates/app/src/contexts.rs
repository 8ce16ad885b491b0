//! The user's contexts. Every edit can be undone.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use fitout_kubeconfig::{Error, Kubeconfig, Section};
use fitout_platform::files::Replacement;
use fitout_platform::folders;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::sources::Links;
use crate::{App, Event, Problem, ProblemCode, Result, ReturnOffer, Scan};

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
    pub production: bool,
    /// Not marked, but its name or its cluster's tags suggest production.
    pub looks_like_production: bool,
    /// The `FoundCluster.id` that it was made from.
    pub cluster: Option<String>,
    /// Fitout made it, and Terraform has since destroyed its cluster.
    pub gone: bool,
}

/// An entry that cannot work or adds nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Clutter {
    pub kind: EntryKind,
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    Context,
    Cluster,
    User,
}

const KINDS: [(EntryKind, Section); 3] =
    [(EntryKind::Context, Section::Context), (EntryKind::Cluster, Section::Cluster), (EntryKind::User, Section::User)];

impl App {
    /// `scan` tells which clusters they lead to, and which are gone.
    pub fn contexts(&self, scan: &Scan) -> Contexts {
        let (config, errors) = self.kubeconfig.read_what_works();
        let mut problems: Vec<_> = errors.into_iter().map(Problem::from).collect();
        let marked = self
            .settings
            .read()
            .map(|settings| settings.production)
            .map_err(|problem| problems.push(problem))
            .unwrap_or_default();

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
                found.and_then(|found| found.workspace()),
            ];
            Context {
                name: context.name.into(),
                current: config.current() == Some(context.name),
                server: context.server().map(Into::into),
                namespace: context.namespace().map(Into::into),
                file: context.file.to_string_lossy().into(),
                sign_in: context.sign_in(),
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

    pub fn use_context(&self, name: &str) -> Result<()> {
        self.edit(|config| Ok((config.switch_to(name)?, format!("Switch to {name}"))))
    }

    /// Returns its name.
    pub fn use_previous_context(&self) -> Result<String> {
        let switched = self.edit(|config| {
            let previous = self
                .kubeconfig
                .recent_contexts()
                .find(|name| config.current() != Some(name) && config.context(name).is_ok());
            previous.as_ref().map(|name| config.switch_to(name)).transpose()?;
            Ok((previous.clone(), format!("Switch to {}", previous.unwrap_or_default())))
        })?;
        switched.ok_or_else(|| {
            Problem::new(ProblemCode::NotFound, "Fitout has not switched from another context yet.").hint("Name one.")
        })
    }

    pub fn rename_context(&self, name: &str, to: &str) -> Result<()> {
        let is_production = self.is_production(name)?;
        self.edit(|config| Ok((config.rename(name, to)?, format!("Rename {name} to {to}"))))?;
        // The old name stays marked, in case the rename is undone.
        if is_production { self.set_production(to, true) } else { Ok(()) }
    }

    pub fn set_namespace(&self, name: &str, namespace: &str) -> Result<()> {
        if !namespace.is_empty() {
            fitout_helm::check_namespace(namespace)?;
        }
        self.edit(|config| Ok((config.set_namespace(name, namespace)?, format!("Set the namespace of {name}"))))
    }

    pub fn remove_contexts(&self, names: &[String]) -> Result<()> {
        self.edit(|config| Ok((config.remove(names)?, format!("Remove {}", summary(names)))))
    }

    pub fn set_production(&self, name: &str, production: bool) -> Result<()> {
        self.resolve_context(Some(name))?;
        self.settings.update(|settings| {
            _ = if production { settings.production.insert(name.into()) } else { settings.production.remove(name) }
        })?;
        self.stale(Event::Contexts);
        Ok(())
    }

    pub fn is_production(&self, name: &str) -> Result<bool> {
        Ok(self.settings.read()?.production.contains(name))
    }

    /// Returns the names that the new contexts got. A path of `-` is standard input.
    pub fn import_file(&self, path: &Path) -> Result<Vec<String>> {
        self.import(&Kubeconfig::open(&folders::canonical(path).unwrap_or_else(|_| path.into()))?)
    }

    pub fn import_text(&self, text: &str) -> Result<Vec<String>> {
        self.import(&Kubeconfig::parse(text, Path::new("The pasted text"))?)
    }

    fn import(&self, other: &Kubeconfig) -> Result<Vec<String>> {
        if other.contexts().is_empty() {
            return Err(Problem::new(ProblemCode::Kubeconfig, "It holds no contexts.")
                .hint("Give a kubeconfig. For Terraform state, use Connect."));
        }
        self.edit(|config| {
            let names: Vec<_> = config.import(other)?.into_iter().map(|(_, name)| name).collect();
            let label = format!("Import {}", summary(&names));
            Ok((names, label))
        })
    }

    /// A whole kubeconfig for one context, credentials included.
    pub fn export_context(&self, name: &str) -> Result<String> {
        Ok(self.kubeconfig.read()?.context(name)?.connection()?.with_files_embedded()?.standalone_text(name))
    }

    /// The file is owner-only, and never one of the user's own kubeconfigs.
    pub fn export_context_to(&self, name: &str, path: &Path) -> Result<()> {
        let real = |path: &Path| folders::canonical(path).unwrap_or_else(|_| folders::absolute(path));
        if self.kubeconfig.files().iter().any(|file| real(file) == real(path)) {
            return Err(Problem::new(ProblemCode::Invalid, format!("{} is your own kubeconfig.", path.display()))
                .hint("Choose another file."));
        }
        let written =
            Replacement::prepare_private(&real(path), &self.export_context(name)?).and_then(Replacement::commit);
        Ok(written.map_err(|cause| Error::Write { path: path.into(), cause })?)
    }

    pub fn clutter(&self, scan: &Scan) -> Result<Vec<Clutter>> {
        let gone = self.contexts(scan).contexts.into_iter().filter(|context| context.gone);
        let mut found: Vec<_> = gone
            .map(|context| Clutter {
                kind: EntryKind::Context,
                name: context.name,
                reason: "Terraform destroyed its cluster".into(),
            })
            .collect();
        let gone_count = found.len();
        for item in self.kubeconfig.read()?.clutter() {
            let kind = KINDS.iter().find(|kind| kind.1 == item.section).map_or(EntryKind::Context, |kind| kind.0);
            if !found[..gone_count].iter().any(|gone| gone.kind == kind && gone.name == item.name) {
                found.push(Clutter { kind, name: item.name, reason: item.reason });
            }
        }
        Ok(found)
    }

    pub fn tidy(&self, entries: &[Clutter]) -> Result<()> {
        let section =
            |entry: &Clutter| KINDS.iter().find(|kind| kind.0 == entry.kind).map(|kind| (kind.1, entry.name.clone()));
        self.edit(|config| {
            Ok((config.tidy(&entries.iter().filter_map(section).collect::<Vec<_>>())?, "Tidy up".into()))
        })
    }

    /// Returns what it took back.
    pub fn undo(&self) -> Result<String> {
        let undone = self.kubeconfig.undo();
        self.files_changed();
        Ok(undone?)
    }

    pub fn skip_undo(&self) -> Result<String> {
        Ok(self.kubeconfig.skip_undo()?)
    }

    pub(crate) fn edit<T>(
        &self,
        change: impl FnOnce(&mut Kubeconfig) -> std::result::Result<(T, String), Error>,
    ) -> Result<T> {
        let result = self.kubeconfig.edit(change)?;
        self.stale(Event::Contexts);
        self.stale(Event::Sources);
        Ok(result)
    }
}

fn summary(names: &[String]) -> String {
    if let [only] = names { only.clone() } else { format!("{} contexts", names.len()) }
}

fn says_production(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    has(&["prod", "production", "prd", "live"]) && !has(&["non", "pre", "not"])
}

#[cfg(test)]
mod tests {
    use super::says_production;

    #[test]
    fn production_is_suggested_by_whole_words() {
        assert!(["prod-eu", "gke_shop_europe_prd1", "Production"].into_iter().all(says_production));
        assert!(!["non-prod", "preprod", "product-dev", "delivery"].into_iter().any(says_production));
    }
}
