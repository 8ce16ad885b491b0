//! Applies, patches and deletes objects of any kind.

use kube::Api;
use kube::api::{DeleteParams, DynamicObject, Patch, PatchParams};
use serde_json::Value;

use crate::{Cause, Error, Inspector, ObjectRef};

const MANAGER: &str = "fitout";

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// The server answers with what it would store.
    DryRun,
    Real,
}

impl Inspector {
    /// Applies on the server, taking over the fields that it sets. Returns the object as stored, or nothing if the
    /// cluster does not know its kind.
    pub async fn apply(&self, target: &ObjectRef, object: &Value, effect: Effect) -> Result<Option<Value>, Error> {
        let options = PatchParams { dry_run: effect == Effect::DryRun, ..PatchParams::apply(MANAGER).force() };
        self.write(target, object, Patch::Apply, &options).await
    }

    /// Sends a whole object as a patch of the given kind, and returns as [`Self::apply`] does.
    pub(crate) async fn write(
        &self,
        target: &ObjectRef,
        object: &Value,
        patch: fn(Value) -> Patch<Value>,
        options: &PatchParams,
    ) -> Result<Option<Value>, Error> {
        let Some(api) = self.api_of(target).await? else { return Ok(None) };
        let mut object = object.clone();
        // The address names it, and a kind without namespaces must have none.
        object["metadata"].as_object_mut().map(|metadata| metadata.remove("namespace"));
        let stored = self.session.ask(api.patch(&target.name, options, &patch(object))).await?;
        Ok(serde_json::to_value(stored).ok())
    }

    /// A JSON merge patch.
    pub async fn patch(&self, target: &ObjectRef, patch: &Value) -> Result<(), Error> {
        let Some(api) = self.api_of(target).await? else { return Ok(()) };
        self.session
            .ask(api.patch_metadata(&target.name, &PatchParams::default(), &Patch::Merge(patch)))
            .await
            .map(drop)
    }

    /// Does not wait for it to go. One that is gone already is no error.
    pub async fn delete(&self, target: &ObjectRef) -> Result<(), Error> {
        let Some(api) = self.api_of(target).await? else { return Ok(()) };
        match self.session.ask(api.delete(&target.name, &DeleteParams::background())).await {
            Err(error) if !matches!(error.cause, Cause::NotFound(_)) => Err(error),
            _ => Ok(()),
        }
    }

    /// Those of every namespace. None if the cluster does not know the kind.
    pub async fn all(&self, api_version: &str, kind: &str) -> Result<Vec<Value>, Error> {
        self.list((api_version, kind), None, Default::default(), Some).await
    }

    pub(crate) async fn api_of(&self, target: &ObjectRef) -> Result<Option<Api<DynamicObject>>, Error> {
        self.api(&target.api_version, &target.kind, Some(&target.namespace)).await
    }
}
