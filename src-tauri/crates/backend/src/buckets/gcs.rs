//! The `gcs` backend.

use std::path::Path;
use std::sync::Arc;

use fitout_identity::google::{Caller, Credentials};
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder};
use object_store::{ObjectStore, StaticCredentialProvider};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use url::Url;

use super::{Cloud, Connection, Workspace, client_options, key, retry};
use crate::Cause;
use crate::settings::{Settings, endpoint};

const SIGN_IN: &str = "Run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS.";

pub const CLOUD: Cloud = Cloud {
    kind: "gcs",
    from_address,
    base: |settings| format!("gs://{}", settings.get("bucket", &[]).unwrap_or_default()),
    place: "prefix",
    object: |settings, workspace| {
        format!("{}/{workspace}.tfstate", settings.get("prefix", &[]).unwrap_or_default().trim_end_matches('/'))
    },
    needs_terraform,
    connect: |settings, folder| Box::pin(connect(settings, folder)),
    list: |settings, store| Box::pin(list(settings, store)),
    lock_in_attributes: |_| None,
};

/// `gs://BUCKET/PREFIX` for all its workspaces, or `gs://BUCKET/PREFIX/NAME.tfstate` for one.
fn from_address(url: &Url, path: &str) -> Option<Value> {
    let (prefix, file) =
        if path.ends_with(".tfstate") { path.rsplit_once('/').unwrap_or(("", path)) } else { (path, "") };
    let settings = json!({"bucket": url.host_str()?, "prefix": prefix, "only": file.strip_suffix(".tfstate")});
    (url.scheme() == "gs" && url.query().is_none()).then_some(settings)
}

/// Terraform's order, less the instance-metadata server.
fn credentials(settings: Settings, folder: &Path) -> fitout_identity::Result<Credentials> {
    if let Some(token) = settings.get("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
        return Ok(Credentials::Token(token));
    }
    let variables = ["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"];
    let named = settings.get("credentials", &variables);
    named.map_or_else(Credentials::application_default, |named| Credentials::named(&named, folder))
}

fn impersonated(settings: Settings) -> Option<String> {
    let variables = ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
    let account = settings.get("impersonate_service_account", &variables)?;
    let delegates = settings.0["impersonate_service_account_delegates"].as_array().into_iter().flatten();
    Some(delegates.filter_map(Value::as_str).chain([account.as_str()]).collect::<Vec<_>>().join(","))
}

fn needs_terraform(settings: Settings) -> bool {
    let is_encrypted = settings.get("encryption_key", &["GOOGLE_ENCRYPTION_KEY"]).is_some();
    match credentials(settings, Path::new("")) {
        Ok(found) => is_encrypted || !found.is_supported(),
        // With no credentials at all, Terraform would ask instance metadata.
        Err(error) => is_encrypted && !error.is_cured_by_login(),
    }
}

async fn connect(settings: Settings<'_>, folder: &Path) -> Result<Connection, Cause> {
    let mut builder = GoogleCloudStorageBuilder::new()
        .with_client_options(client_options())
        .with_retry(retry())
        .with_bucket_name(settings.require("bucket")?);
    let custom = settings
        .get("storage_custom_endpoint", &["GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT"]);
    if let Some(url) = custom {
        // It names the JSON API, and the XML API is at the same host's root.
        builder = builder.with_base_url(endpoint(&url).trim_end_matches("/storage/v1"));
    }
    let token = async {
        Caller { credentials: credentials(settings, folder)?, impersonate: impersonated(settings) }.token().await
    };
    let token = token.await.map_err(|error| Cause::of_identity(error, SIGN_IN))?;
    let credential = GcpCredential { bearer: token.secret.expose_secret().into() };
    let builder = builder.with_credentials(Arc::new(StaticCredentialProvider::new(credential)));
    Ok(Connection::new(builder.build()?, Some(token.until.into())))
}

/// Each workspace is at `PREFIX/NAME.tfstate`, with its lock at `PREFIX/NAME.tflock`.
async fn list(settings: Settings<'_>, store: &dyn ObjectStore) -> Result<Vec<Workspace>, Cause> {
    let (prefix, only) = (key(&settings.get("prefix", &[]).unwrap_or_default())?, settings.get("only", &[]));
    let objects = store.list_with_delimiter(Some(&prefix)).await?.objects;
    let locks: Vec<_> =
        objects.iter().map(|object| object.location.clone()).filter(|key| key.extension() == Some("tflock")).collect();
    let workspace = |state: object_store::ObjectMeta| {
        let name = state.location.filename()?.strip_suffix(".tfstate")?.to_owned();
        let lock = locks.iter().find(|lock| lock.filename() == Some(&format!("{name}.tflock"))).cloned();
        only.as_ref().is_none_or(|only| *only == name).then_some(Workspace { name, state, lock })
    };
    Ok(objects.into_iter().filter_map(workspace).collect())
}
