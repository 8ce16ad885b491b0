//! The only changes that Fitout makes to a record itself, since Helm has no command for them.

use std::collections::BTreeMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use fitout_cluster::ObjectRef;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::Releases;
use super::stub::Stub;
use crate::record::unpacked;
use crate::{Driver, Error, ReleaseStatus};

/// A list reads no further than these, so they stay in front.
const HEAD: [&str; 3] = ["name", "info", "chart"];

impl Releases {
    /// Frees a release from an operation that was killed. Its objects and values stay as they are.
    pub async fn mark_failed(&self, namespace: &str, name: &str, revision: u32) -> Result<(), Error> {
        let stub = self.revision(namespace, name, Some(revision)).await?;
        let status = stub.release.status;
        if !status.is_pending() {
            return Ok(());
        }
        self.amend(&stub, "info", ReleaseStatus::Failed, |info| {
            info["status"] = "failed".into();
            info["description"] = format!("Interrupted while {status}").into();
        })
        .await
    }

    /// Has an uninstall leave these objects. Returns the manifest as it was, if any was not to be left already.
    pub async fn keep_objects(
        &self,
        namespace: &str,
        name: &str,
        is_kept: impl Fn(&ObjectRef) -> bool,
    ) -> Result<Option<String>, Error> {
        let stub = self.revision(namespace, name, None).await?;
        let record = self.decode(&stub).await?;
        let Some(manifest) = record.manifest_keeping(is_kept) else { return Ok(None) };
        self.amend(&stub, "manifest", stub.release.status, |text| *text = manifest.into()).await?;
        Ok(Some(record.manifest))
    }

    /// Takes [`Self::keep_objects`] back, after an uninstall that did not get to delete anything.
    pub async fn restore_manifest(
        &self,
        namespace: &str,
        name: &str,
        revision: u32,
        manifest: String,
    ) -> Result<(), Error> {
        let stub = self.revision(namespace, name, Some(revision)).await?;
        self.amend(&stub, "manifest", stub.release.status, |text| *text = manifest.into()).await
    }

    /// Fails if somebody has written the record since `stub` was read.
    async fn amend(
        &self,
        stub: &Stub,
        field: &str,
        status: ReleaseStatus,
        change: impl FnOnce(&mut Value),
    ) -> Result<(), Error> {
        let stored = self.fetch(stub).await?.unwrap_or_default();
        let stored = amended(&stored, field, change);
        let stored = stored.map_err(|cause| Error::BadRecord { name: stub.release.name.clone(), cause })?;
        let metadata = json!({"resourceVersion": stub.resource_version, "labels": {"status": status}});
        let (kind, data) = match stub.release.driver {
            Driver::Secret => ("Secret", "stringData"),
            Driver::ConfigMap => ("ConfigMap", "data"),
        };
        let record = ObjectRef::core(kind, &stub.release.namespace, &stub.object);
        Ok(self.inspector.patch(&record, &json!({"metadata": metadata, data: {"release": stored}})).await?)
    }
}

/// Every other field keeps its very bytes.
fn amended(stored: &[u8], field: &str, change: impl FnOnce(&mut Value)) -> Result<String, String> {
    let json = unpacked(stored)?;
    let rewrite = || -> std::io::Result<Vec<u8>> {
        let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(&json)?;
        let mut value = fields.get(field).map_or(Ok(Value::Null), |raw| serde_json::from_str(raw.get()))?;
        change(&mut value);
        fields.insert(field.into(), to_raw_value(&value)?);
        let mut fields: Vec<_> = fields.iter().collect();
        fields.sort_by_key(|(key, _)| HEAD.iter().position(|head| head == key).unwrap_or(HEAD.len()));
        let fields: Vec<_> = fields.iter().map(|(key, raw)| format!("{}:{}", json!(key), raw.get())).collect();
        let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
        write!(gzip, "{{{}}}", fields.join(","))?;
        gzip.finish()
    };
    rewrite().map(|packed| BASE64_STANDARD.encode(packed)).map_err(|_| "it is not a Helm release".into())
}

#[test]
fn an_amended_record_keeps_all_else_to_the_byte() {
    let json = r#"{"name":"web","info":{"status":"pending-install"},"chart":{},"config":{"id":12345678901234567890123,"x":1.10}}"#;
    let stored = amended(BASE64_STANDARD.encode(json).as_bytes(), "info", |info| info["status"] = "failed".into());
    assert_eq!(unpacked(stored.unwrap().as_bytes()).unwrap(), json.replace("pending-install", "failed").as_bytes());
}
