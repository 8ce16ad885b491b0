//! Asks the API server what it would do. It validates a dry run as it would a real apply, and stores nothing.

use k8s_openapi::api::authorization::v1::ResourceAttributes;
use kube::api::{Patch, PatchParams};
use serde_json::Value;

use crate::{Cause, Error, Inspector, ObjectRef};

pub enum Answer {
    /// The object as it would be stored.
    Accepted(Value),
    Refused(String),
    UnknownKind,
}

/// Something that the user may not do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Denial {
    pub namespace: Option<String>,
    pub resource: String,
    pub verb: &'static str,
}

impl Inspector {
    /// Applies `object` at `place`. With `force`, it takes over the fields that others manage, rather than failing.
    pub async fn try_apply(
        &self,
        manager: &str,
        object: &Value,
        place: &ObjectRef,
        force: bool,
    ) -> Result<Answer, Error> {
        let options = PatchParams { force, ..PatchParams::apply(manager).dry_run() };
        match self.write(place, object, Patch::Apply, &options).await {
            Err(Error { cause: Cause::Forbidden(why) | Cause::NotFound(why) | Cause::Server(why), .. }) => {
                Ok(Answer::Refused(why))
            }
            stored => Ok(stored?.map_or(Answer::UnknownKind, Answer::Accepted)),
        }
    }

    /// What would be stored if `object` were merged into the live one. Nothing if the server will not say.
    pub async fn try_merge(&self, object: &Value, place: &ObjectRef) -> Option<Value> {
        self.write(place, object, Patch::Merge, &PatchParams::default().dry_run()).await.ok()?
    }

    /// Nothing if it is allowed, or the server will not say. An empty name stands for every object of the kind.
    pub async fn denial(&self, verb: &'static str, object: &ObjectRef) -> Option<Denial> {
        let api = self.api_of(object).await.ok()??;
        let (namespace, resource) =
            (api.namespace().map(String::from), api.resource_url().rsplit('/').next()?.to_owned());
        let attributes = ResourceAttributes {
            verb: Some(verb.into()),
            group: object.api_version.split_once('/').map(|(group, _)| group.into()),
            resource: Some(resource.clone()),
            namespace: namespace.clone(),
            name: Some(object.name.clone()),
            ..Default::default()
        };
        (!self.session.allows(attributes).await.ok()?).then_some(Denial { namespace, resource, verb })
    }
}
