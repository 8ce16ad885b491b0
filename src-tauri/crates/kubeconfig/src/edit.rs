//! The changes that Fitout can make. Each goes to the file that kubectl would choose.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::merged::{name_of, text};
use crate::{Connection, Error, Kubeconfig, Section};

impl Kubeconfig {
    pub fn switch_to(&mut self, name: &str) -> Result<(), Error> {
        self.context_mut(name)?;
        if self.current() != Some(name) {
            self.default_config()["current-context"] = name.into();
        }
        Ok(())
    }

    /// An empty namespace goes back to the default.
    pub fn set_namespace(&mut self, name: &str, namespace: &str) -> Result<(), Error> {
        let context = self.context_mut(name)?;
        if namespace.is_empty() {
            context.as_object_mut().map(|context| context.shift_remove("namespace"));
        } else {
            context["namespace"] = namespace.into();
        }
        Ok(())
    }

    pub fn rename(&mut self, name: &str, to: &str) -> Result<(), Error> {
        check_name(to)?;
        if to != name && self.entries(Section::Context).any(|context| context.name == to) {
            return Err(Error::NameTaken(to.into()));
        }
        let was_current = self.current() == Some(name);
        self.entry_mut(Section::Context, name).ok_or_else(|| Error::NoSuchContext(name.into()))?["name"] = to.into();
        if was_current { self.switch_to(to) } else { Ok(()) }
    }

    /// Removes contexts, and those of their clusters and users that no other context needs.
    pub fn remove(&mut self, names: &[String]) -> Result<(), Error> {
        let contexts: HashMap<_, _> = self.entries(Section::Context).map(|entry| (entry.name, entry.body)).collect();
        let body = |name: &String| {
            contexts.get(name.as_str()).map(|&body| body.clone()).ok_or_else(|| Error::NoSuchContext(name.clone()))
        };
        let removed = names.iter().map(body).collect::<Result<Vec<_>, _>>()?;

        if self.current().is_some_and(|current| names.iter().any(|name| name == current)) {
            // Left in a later file, another current context would take over unnoticed.
            let currents = self.files.iter_mut().filter_map(|(_, config)| config.get_mut("current-context"));
            currents.filter(|current| text(current).is_some()).for_each(|current| *current = "".into());
        }
        self.remove_entries(Section::Context, names.iter().map(String::as_str).collect());
        for section in [Section::Cluster, Section::User] {
            let in_use = self.names_in_use(section);
            let unused = removed
                .iter()
                .filter_map(|body| text(&body[section.body()]))
                .filter(|name| !in_use.contains(name))
                .collect();
            self.remove_entries(section, unused);
        }
        Ok(())
    }

    /// Adds another kubeconfig's contexts, except those already here. Returns each one's name there and here.
    pub fn import(&mut self, other: &Self) -> Result<Vec<(String, String)>, Error> {
        let identity = |connection: &Connection| crate::fingerprint::of_value(&connection.standalone(""));
        let mut present: HashMap<String, Vec<&str>> = HashMap::new();
        for context in self.contexts() {
            if let Ok(connection) = context.connection() {
                present.entry(identity(&connection)).or_default().push(context.name);
            }
        }
        let mut fresh = Vec::new();
        for context in other.contexts() {
            let connection = context.connection()?;
            let twins = present.get(&identity(&connection)).map_or(&[][..], Vec::as_slice);
            if !twins.iter().any(|twin| is_numbered(twin, context.name)) {
                fresh.push((context.name, connection));
            }
        }
        let names = self.add(&fresh.iter().map(|(name, connection)| (*name, connection)).collect::<Vec<_>>())?;
        Ok(fresh.iter().map(|(wanted, _)| (*wanted).to_owned()).zip(names).collect())
    }

    /// The name that a new context would get.
    pub fn free_name(&self, wanted: &str) -> String {
        self.free_name_in(Section::Context, wanted)
    }

    pub(crate) fn free_name_in(&self, section: Section, wanted: &str) -> String {
        claim(&mut self.taken_names(section), wanted)
    }

    /// Each context gets a cluster and a user of its own, so that equal names never cross wires.
    pub(crate) fn add(&mut self, contexts: &[(&str, &Connection)]) -> Result<Vec<String>, Error> {
        let [mut clusters, mut names, mut users] = Section::ALL.map(|section| self.taken_names(section));
        let mut added = Vec::new();
        for (wanted, connection) in contexts {
            check_name(wanted)?;
            let name = claim(&mut names, wanted);
            let (cluster, user) = (claim(&mut clusters, &name), claim(&mut users, &name));
            self.append(Section::Cluster, &cluster, connection.cluster.expose());
            self.append(Section::Context, &name, connection.context_body(&cluster, &user));
            self.append(Section::User, &user, connection.user.expose());
            added.push(name);
        }
        Ok(added)
    }

    /// A name that a context refers to is taken even if nothing defines it: defining it would rewire that context.
    fn taken_names(&self, section: Section) -> HashSet<String> {
        self.entries(section).map(|entry| entry.name).chain(self.names_in_use(section)).map(Into::into).collect()
    }

    pub(crate) fn append(&mut self, section: Section, name: &str, body: Value) {
        section.entries_mut(self.default_config()).push(json!({"name": name, section.body(): body}));
    }

    /// Removes the definition that wins, as kubectl does.
    pub(crate) fn remove_entries(&mut self, section: Section, mut names: HashSet<&str>) {
        for entries in self.files.iter_mut().filter_map(|(_, config)| config.get_mut(section.list())?.as_array_mut()) {
            entries.retain(|entry| !names.remove(name_of(entry)));
        }
    }

    pub(crate) fn context_mut(&mut self, name: &str) -> Result<&mut Value, Error> {
        self.body_mut(Section::Context, name).ok_or_else(|| Error::NoSuchContext(name.into()))
    }

    pub(crate) fn body_mut(&mut self, section: Section, name: &str) -> Option<&mut Value> {
        self.entry_mut(section, name).map(|entry| &mut entry[section.body()])
    }

    fn entry_mut(&mut self, section: Section, name: &str) -> Option<&mut Value> {
        let lists = self.files.iter_mut().filter_map(|(_, config)| config.get_mut(section.list())?.as_array_mut());
        lists.flatten().find(|entry| name_of(entry) == name)
    }

    fn default_config(&mut self) -> &mut Value {
        let index = self.default_index();
        let config = &mut self.files[index].1;
        if config.is_null() {
            *config = json!({"apiVersion": "v1", "kind": "Config"});
        }
        config
    }
}

fn claim(taken: &mut HashSet<String>, wanted: &str) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{wanted}-{number}");
    }
    name
}

/// Whether [`claim`] could have made `name` from `wanted`.
fn is_numbered(name: &str, wanted: &str) -> bool {
    name.strip_prefix(wanted)
        .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(|n| n.parse::<u32>().is_ok()))
}

fn check_name(name: &str) -> Result<(), Error> {
    if name.is_empty() || name.trim() != name || name.contains(char::is_control) { Err(Error::BadName) } else { Ok(()) }
}
