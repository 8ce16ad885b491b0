//! Several files read as one, as kubectl does: the first to define a name wins the whole entry.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use fitout_platform::files;
use serde_json::Value;

use crate::{Block, Connection, Error, Origin, Section, file};

pub struct Kubeconfig {
    pub(crate) files: Vec<(PathBuf, Value)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub name: &'a str,
    pub body: &'a Value,
    pub file: &'a Path,
}

impl Entry<'_> {
    fn block(self) -> Block {
        Block::from(self.body).resolve_paths(self.file.parent().unwrap_or(Path::new("")))
    }
}

/// A context with the entries that it names.
pub struct Context<'a> {
    pub name: &'a str,
    pub file: &'a Path,
    body: &'a Value,
    cluster: Option<Entry<'a>>,
    user: Option<Entry<'a>>,
}

impl<'a> Context<'a> {
    pub fn server(&self) -> Option<&'a str> {
        text(&self.cluster?.body["server"])
    }

    pub fn cluster_name(&self) -> &'a str {
        text(&self.body["cluster"]).unwrap_or_default()
    }

    pub fn user_name(&self) -> &'a str {
        text(&self.body["user"]).unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&'a str> {
        text(&self.body["namespace"])
    }

    pub fn origin(&self) -> Option<Origin> {
        Origin::of(self.body)
    }

    /// How it signs in, in a few words that give nothing away.
    pub fn sign_in(&self) -> String {
        let user = self.user.map_or(&Value::Null, |user| user.body);
        let has = |keys: &[&str]| keys.iter().any(|key| text(&user[key]).is_some());
        match (text(&user["exec"]["command"]), text(&user["auth-provider"]["name"])) {
            _ if has(&["client-certificate", "client-certificate-data"]) => "Client certificate".into(),
            _ if has(&["token", "tokenFile"]) => "Token".into(),
            _ if has(&["password"]) => "Password".into(),
            (Some(command), _) => format!("Runs {command}"),
            (_, Some(provider)) => format!("Auth provider {provider}"),
            _ => "No credentials".into(),
        }
    }

    pub fn connection(&self) -> Result<Connection, Error> {
        let dangling = |kind, name: &str| Error::Dangling { context: self.name.into(), kind, name: name.into() };
        let user = match self.user {
            None if !self.user_name().is_empty() => return Err(dangling("user", self.user_name())),
            user => user.map(Entry::block).unwrap_or_default(),
        };
        let cluster = self.cluster.ok_or_else(|| dangling("cluster", self.cluster_name()))?.block();
        Ok(Connection { cluster, user, namespace: self.namespace().map(Into::into) })
    }
}

impl Kubeconfig {
    /// A kubeconfig from outside the user's own. `path` names it in errors, and its folder is where relative paths start.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let document = file::parse(file::unwrap_terraform_output(text))
            .map_err(|cause| Error::Invalid { path: path.into(), cause })?;
        Ok(Self { files: vec![(path.into(), document.into_value())] })
    }

    /// Like [`Self::parse`], from a file, or from standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let text =
            files::read_argument(path, file::LIMIT_MB).map_err(|cause| Error::Read { path: path.into(), cause })?;
        Self::parse(&text, &fitout_platform::folders::absolute(path))
    }

    pub fn current(&self) -> Option<&str> {
        self.files.iter().find_map(|(_, config)| text(&config["current-context"]))
    }

    pub fn contexts(&self) -> Vec<Context<'_>> {
        let index = |section| self.entries(section).map(|entry| (entry.name, entry)).collect::<HashMap<_, _>>();
        let (clusters, users) = (index(Section::Cluster), index(Section::User));
        self.entries(Section::Context)
            .map(|Entry { name, body, file }| Context {
                name,
                file,
                body,
                cluster: text(&body["cluster"]).and_then(|name| clusters.get(name).copied()),
                user: text(&body["user"]).and_then(|name| users.get(name).copied()),
            })
            .collect()
    }

    pub fn context(&self, name: &str) -> Result<Context<'_>, Error> {
        self.contexts()
            .into_iter()
            .find(|context| context.name == name)
            .ok_or_else(|| Error::NoSuchContext(name.into()))
    }

    /// A file to list ahead of these, which pins a context for one shell. It has the context itself, so that a change
    /// of namespace stays there too, and no credentials.
    pub fn pin(&self, name: &str) -> Result<String, Error> {
        let contexts = [serde_json::json!({"name": name, "context": self.context(name)?.body})];
        Ok(fitout_yaml::to_text(
            &serde_json::json!({"apiVersion": "v1", "kind": "Config", "current-context": name, "contexts": contexts}),
        ))
    }

    pub fn has_credentials(&self) -> bool {
        self.entries(Section::Cluster).chain(self.entries(Section::User)).next().is_some()
    }

    /// The file that takes new entries and the current context: the first that exists, or else the last.
    pub fn default_file(&self) -> &Path {
        &self.files[self.default_index()].0
    }

    pub(crate) fn default_index(&self) -> usize {
        self.files.iter().position(|(path, _)| path.exists()).unwrap_or(self.files.len() - 1)
    }

    /// The entries that win.
    pub(crate) fn entries(&self, section: Section) -> impl Iterator<Item = Entry<'_>> {
        let mut seen = HashSet::new();
        self.all_entries(section).filter(move |entry| seen.insert(entry.name))
    }

    pub(crate) fn all_entries(&self, section: Section) -> impl Iterator<Item = Entry<'_>> {
        self.files.iter().flat_map(move |(file, config)| {
            section.entries(config).iter().map(move |entry| Entry {
                name: name_of(entry),
                body: &entry[section.body()],
                file,
            })
        })
    }

    /// The clusters or users that any context names, even one that another file hides.
    pub(crate) fn names_in_use(&self, section: Section) -> HashSet<&str> {
        self.all_entries(Section::Context).filter_map(|context| text(&context.body[section.body()])).collect()
    }
}

pub(crate) fn name_of(entry: &Value) -> &str {
    entry["name"].as_str().unwrap_or_default()
}

pub(crate) fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
