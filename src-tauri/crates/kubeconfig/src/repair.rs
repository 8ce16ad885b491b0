//! Changes to how one context reaches its cluster.

use serde_json::{Map, Value};

use crate::origin::KEYS_FROM_STATE;
use crate::{Block, Error, Kubeconfig, Section};

impl Kubeconfig {
    /// Takes the server and the CA of `endpoint`. The proxy stays.
    pub fn set_endpoint(&mut self, context: &str, endpoint: &Block) -> Result<(), Error> {
        let cluster = self.cluster_mut(context)?;
        cluster.retain(|key, _| !KEYS_FROM_STATE.contains(&key.as_str()) || endpoint.get(key).is_some());
        cluster.extend(endpoint.0.clone().into_iter().filter(|(key, _)| KEYS_FROM_STATE.contains(&key.as_str())));
        Ok(())
    }

    pub fn set_proxy(&mut self, context: &str, url: Option<&str>) -> Result<(), Error> {
        let cluster = self.cluster_mut(context)?;
        match url {
            Some(url) => cluster.insert("proxy-url".into(), url.into()),
            None => cluster.shift_remove("proxy-url"),
        };
        Ok(())
    }

    /// A user that other contexts share stays theirs, and this context gets one of its own.
    pub fn set_user(&mut self, context: &str, user: &Block) -> Result<(), Error> {
        let name = self.context(context)?.user_name().to_owned();
        let sharers = self.all_entries(Section::Context).filter(|other| other.body["user"] == name.as_str()).count();
        if let Some(body) = self.body_mut(Section::User, &name).filter(|_| sharers == 1) {
            *body = user.expose();
            return Ok(());
        }
        let name = self.free_name_in(Section::User, context);
        self.append(Section::User, &name, user.expose());
        self.context_mut(context)?["user"] = name.into();
        Ok(())
    }

    fn cluster_mut(&mut self, context: &str) -> Result<&mut Map<String, Value>, Error> {
        let name = self.context(context)?.cluster_name().to_owned();
        let dangling = Error::Dangling { context: context.into(), kind: "cluster", name: name.clone() };
        self.body_mut(Section::Cluster, &name).and_then(Value::as_object_mut).ok_or(dangling)
    }
}
