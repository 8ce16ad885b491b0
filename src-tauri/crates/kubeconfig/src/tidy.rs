//! Finds entries that cannot work or add nothing, without asking any cluster.

use std::collections::HashMap;

use crate::{Error, Kubeconfig, Section, fingerprint};

#[derive(Clone, Debug, PartialEq)]
pub struct Clutter {
    pub section: Section,
    pub name: String,
    pub reason: String,
}

impl Kubeconfig {
    pub fn clutter(&self) -> Vec<Clutter> {
        let mut found = Vec::new();
        let mut contexts = self.contexts();
        // Of duplicates the first stays, so the current one and those that follow Terraform go first.
        contexts.sort_by_cached_key(|context| (self.current() != Some(context.name), context.origin().is_none()));
        let mut firsts = HashMap::new();
        for context in contexts {
            let reason = match context.connection() {
                Err(Error::Dangling { kind, name, .. }) => Some(format!("Its {kind} “{name}” is not defined")),
                Err(other) => Some(other.to_string()),
                Ok(connection) => {
                    let first =
                        *firsts.entry(fingerprint::of_value(&connection.standalone(""))).or_insert(context.name);
                    (first != context.name).then(|| format!("Same server, credentials and namespace as “{first}”"))
                }
            };
            found.extend(reason.map(|reason| Clutter { section: Section::Context, name: context.name.into(), reason }));
        }
        for section in [Section::Cluster, Section::User] {
            let in_use = self.names_in_use(section);
            let unused = self.entries(section).filter(|entry| !in_use.contains(entry.name));
            found.extend(unused.map(|entry| Clutter {
                section,
                name: entry.name.into(),
                reason: "No context uses it".into(),
            }));
        }
        found
    }

    /// Removes the named entries. A cluster or user stays if a context still uses it.
    pub fn tidy(&mut self, entries: &[(Section, String)]) -> Result<(), Error> {
        let named = |section| entries.iter().filter(move |entry| entry.0 == section).map(|entry| &entry.1);
        self.remove(&named(Section::Context).cloned().collect::<Vec<_>>())?;
        for section in [Section::Cluster, Section::User] {
            let in_use = self.names_in_use(section);
            let unused = named(section).map(String::as_str).filter(|name| !in_use.contains(name)).collect();
            self.remove_entries(section, unused);
        }
        Ok(())
    }
}
