//! Asks the API server what it would do. It validates a dry run as it would a real apply, and stores nothing.

use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use kube::Api;
use kube::api::{Patch, PatchParams, PostParams};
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
        let answer = async {
            let Some(api) = self.api(&place.api_version, &place.kind, Some(&place.namespace)).await? else {
                return Ok(Answer::UnknownKind);
            };
            let mut object = object.clone();
            object["metadata"].as_object_mut().map(|metadata| metadata.remove("namespace"));
            let options = PatchParams { force, ..PatchParams::apply(manager).dry_run() };
            let stored = self.session.ask(api.patch(&place.name, &options, &Patch::Apply(object))).await?;
            Ok(Answer::Accepted(serde_json::to_value(stored).unwrap_or_default()))
        };
        answer.await.or_else(|error: Error| match error.cause {
            Cause::Forbidden(message) | Cause::NotFound(message) | Cause::Server(message) => {
                Ok(Answer::Refused(message))
            }
            _ => Err(error),
        })
    }

    /// Nothing if it is allowed, or the server will not say. An empty name stands for every object of the kind.
    pub async fn denial(&self, verb: &'static str, object: &ObjectRef) -> Option<Denial> {
        let api = self.api(&object.api_version, &object.kind, Some(&object.namespace)).await.ok()??;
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
        let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), ..Default::default() };
        let question = SelfSubjectAccessReview { spec, ..Default::default() };
        let answer = self.session.ask(Api::all(self.session.client()).create(&PostParams::default(), &question)).await;
        (!answer.ok()?.status?.allowed).then_some(Denial { namespace, resource, verb })
    }
}
