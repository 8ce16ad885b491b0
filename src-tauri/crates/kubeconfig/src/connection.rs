//! All that it takes to reach one cluster.

use std::fmt;
use std::path::{Path, is_separator};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::Error;

const FILE_KEYS: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/// The `cluster` or `user` of a kubeconfig entry. It may hold credentials, so it neither prints nor serialises.
#[derive(Clone, Default, PartialEq)]
pub struct Block(pub Map<String, Value>);

impl Block {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    pub fn expose(&self) -> Value {
        Value::Object(self.0.clone())
    }

    /// The local files that it names.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        FILE_KEYS.into_iter().filter_map(|key| self.text(key))
    }

    /// Relative paths count from the folder of the file that holds them.
    pub(crate) fn resolve_paths(mut self, folder: &Path) -> Self {
        let resolve = |path: &mut Value| {
            if let Some(relative) = path.as_str().filter(|path| !path.is_empty()) {
                *path = folder.join(relative).to_string_lossy().into();
            }
        };
        self.0.iter_mut().filter(|(key, _)| FILE_KEYS.contains(&key.as_str())).for_each(|(_, path)| resolve(path));
        let command = self.0.get_mut("exec").and_then(|exec| exec.get_mut("command"));
        command.filter(|command| command.as_str().is_some_and(|name| name.contains(is_separator))).map(resolve);
        self
    }

    fn embed_files(&mut self) -> Result<(), Error> {
        for key in FILE_KEYS {
            let Some(path) = self.text(key).map(Path::new) else { continue };
            let bytes = std::fs::read(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
            self.0.shift_remove(key);
            let content = match key {
                "tokenFile" => String::from_utf8_lossy(&bytes).trim().into(),
                _ => BASE64_STANDARD.encode(bytes),
            };
            self.set(&embedded_key(key), content);
        }
        Ok(())
    }
}

fn embedded_key(file_key: &str) -> String {
    if file_key == "tokenFile" { "token".into() } else { format!("{file_key}-data") }
}

impl From<&Value> for Block {
    fn from(value: &Value) -> Self {
        Self(value.as_object().cloned().unwrap_or_default())
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Connection {
    pub cluster: Block,
    pub user: Block,
    pub namespace: Option<String>,
}

impl Connection {
    pub fn server(&self) -> &str {
        self.cluster.text("server").unwrap_or_default()
    }

    /// The files that it names, except those whose content it also holds.
    pub fn files_in_use(&self) -> impl Iterator<Item = &str> {
        [&self.cluster, &self.user].into_iter().flat_map(|block| {
            let keys = FILE_KEYS.into_iter().filter(|key| block.text(&embedded_key(key)).is_none());
            keys.filter_map(|key| block.text(key))
        })
    }

    /// The same connection with no need of other files.
    pub fn with_files_embedded(mut self) -> Result<Self, Error> {
        self.cluster.embed_files()?;
        self.user.embed_files()?;
        Ok(self)
    }

    /// A whole kubeconfig with this one context, credentials included.
    pub fn standalone(&self, name: &str) -> Value {
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": self.cluster.expose()}],
            "contexts": [{"name": name, "context": self.context_body(name, name)}],
            "users": [{"name": name, "user": self.user.expose()}],
        })
    }

    pub fn standalone_text(&self, name: &str) -> String {
        fitout_yaml::to_text(&self.standalone(name))
    }

    pub(crate) fn context_body(&self, cluster: &str, user: &str) -> Value {
        let mut body = json!({"cluster": cluster, "user": user});
        if let Some(namespace) = &self.namespace {
            body["namespace"] = namespace.as_str().into();
        }
        body
    }
}
