//! The values of an installed release that came from Terraform, and whether state still agrees.

use fitout_helm::{MASK, Record, Releases, Secrets, values};
use fitout_values::{Binding, Dialect, dotted, keys_of, typed, unresolve};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{App, ContextState, Result};

#[derive(Debug, Serialize, TS)]
pub struct MovedBinding {
    /// The value's path.
    pub path: String,
    /// As it was written, such as `${tf:output.zone}`.
    pub reference: String,
    /// Both are masked if sensitive.
    pub installed: String,
    /// Null if state no longer has it.
    pub now: Option<String>,
}

impl App {
    /// The overrides to start an upgrade from: masked, and bound as they were when Fitout installed them.
    pub async fn editable_values(&self, context: &str, namespace: &str, name: &str) -> Result<String> {
        let cluster = self.cluster(context).await?;
        let record = cluster.record(namespace, name, None).await?;
        let masked = Secrets::of(&[&record]).mask_values(&record.config);
        // With its state out of reach, a reference would only stop the upgrade.
        let has_state = self.state_of_context(context).is_ok_and(|state| state.is_some());
        let bindings = if has_state { self.bindings(&cluster, &record).await? } else { Vec::new() };
        Ok(values::to_text(&unresolve(masked, &bindings, Dialect::Values)))
    }

    /// `values` are the record's overrides, masked or not.
    pub async fn rebound(&self, cluster: &Releases, record: &Record, values: Value, dialect: Dialect) -> Result<Value> {
        Ok(unresolve(values, &self.bindings(cluster, record).await?, dialect))
    }

    pub async fn moved_bindings(&self, context: &str, namespace: &str, name: &str) -> Result<Vec<MovedBinding>> {
        let cluster = self.cluster(context).await?;
        let record = cluster.record(namespace, name, None).await?;
        let bindings = self.bindings(&cluster, &record).await?;
        let state = if bindings.is_empty() { None } else { self.state_of_context(context)? };
        let Some(state) = state else { return Ok(Vec::new()) };
        let masked = Secrets::of(&[&record]).mask_values(&record.config);
        let moved = |binding: &Binding| {
            let (reference, installed) = (binding.written(Dialect::Values)?, record.config.pointer(&binding.pointer)?);
            let now = ContextState::scope(Some(&state)).resolve(&reference.as_str().into()).ok();
            let is_secret = binding.sensitive
                || masked.pointer(&binding.pointer) != Some(installed)
                || now.as_ref().is_some_and(|now| !now.secrets.is_empty());
            let show = |value: &Value| if is_secret { MASK.into() } else { typed(value) };
            now.as_ref().is_none_or(|now| now.value != *installed).then(|| MovedBinding {
                path: dotted(&keys_of(&binding.pointer)),
                installed: show(installed),
                now: now.map(|now| show(&now.value)),
                reference,
            })
        };
        Ok(bindings.iter().filter_map(moved).collect())
    }

    /// A value that a rollback or Helm's CLI has changed since is bound no longer.
    pub(super) async fn bindings(&self, cluster: &Releases, record: &Record) -> Result<Vec<Binding>> {
        let (release, provenances) = (record.release(), self.provenances()?);
        let Some(made) = provenances.of(cluster.session.connection().server(), &release) else { return Ok(Vec::new()) };
        let mut bindings = made.bindings.clone();
        if made.revision != release.revision && !bindings.is_empty() {
            let then = cluster.record(&release.namespace, &release.name, Some(made.revision)).await.ok();
            let is_same = |pointer| {
                then.as_ref().is_some_and(|then| then.config.pointer(pointer) == record.config.pointer(pointer))
            };
            bindings = made.bindings.iter().filter(|binding| is_same(&binding.pointer)).cloned().collect();
        }
        Ok(bindings)
    }
}
