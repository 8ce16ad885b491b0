//! Submits objects to the API server as a dry run, which validates them as a real apply would and stores nothing.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use kube::Api;
use kube::api::{DynamicObject, Patch, PatchParams};
use kube::core::GroupVersion;
use kube::discovery::{Scope, pinned_group};
use serde_json::Value;

use crate::{Cause, Error, Session};

const CONCURRENT_REQUESTS: usize = 8;

pub struct Trial {
    pub object: Value,
    /// Where it goes, if its kind has namespaces.
    pub namespace: String,
    /// Takes over the fields that others manage, rather than failing on them.
    pub force: bool,
}

pub struct Refusal {
    /// Its place among the trials.
    pub index: usize,
    pub message: String,
}

impl Session {
    /// Kinds that the server does not know are passed over.
    pub async fn dry_run(&self, manager: &str, trials: Vec<Trial>) -> Result<Vec<Refusal>, Error> {
        let mut groups = HashMap::new();
        for version in trials.iter().filter_map(|trial| trial.object["apiVersion"].as_str()) {
            if !groups.contains_key(version)
                && let Ok(parsed) = version.parse::<GroupVersion>()
            {
                let group = self.ask(pinned_group(&self.client(), &parsed)).await.ok();
                groups.insert(version.to_owned(), group.map(|group| group.recommended_resources()));
            }
        }
        let groups = &groups;
        let submit = |(index, Trial { mut object, namespace, force }): (usize, Trial)| async move {
            let resources = groups.get(object["apiVersion"].as_str()?)?.as_ref()?;
            let (resource, capabilities) = resources.iter().find(|(resource, _)| object["kind"] == resource.kind)?;
            let name = object["metadata"]["name"].as_str()?.to_owned();
            object["metadata"].as_object_mut()?.remove("namespace");
            let api: Api<DynamicObject> = match capabilities.scope {
                Scope::Namespaced => Api::namespaced_with(self.client(), &namespace, resource),
                Scope::Cluster => Api::all_with(self.client(), resource),
            };
            let options = PatchParams { force, ..PatchParams::apply(manager).dry_run() };
            let error = self.ask(api.patch(&name, &options, &Patch::Apply(object))).await.err()?;
            Some(match error.cause {
                Cause::Forbidden(message) | Cause::NotFound(message) | Cause::Server(message) => {
                    Ok(Refusal { index, message })
                }
                _ => Err(error),
            })
        };
        let answers: Vec<_> =
            stream::iter(trials.into_iter().enumerate()).map(submit).buffered(CONCURRENT_REQUESTS).collect().await;
        answers.into_iter().flatten().collect()
    }
}
