//! The `gcs` backend.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fitout_platform::{files, folders};
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder};
use object_store::{ObjectStore, StaticCredentialProvider};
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
    connect: |settings, folder| Box::pin(async move { connect(settings, folder) }),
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

enum Credentials {
    Token(String),
    Json(String),
    File(PathBuf),
}

/// Terraform's order, less the instance-metadata server.
fn credentials(settings: Settings, folder: &Path) -> Option<Credentials> {
    if let Some(token) = settings.get("access_token", &["GOOGLE_OAUTH_ACCESS_TOKEN"]) {
        return Some(Credentials::Token(token));
    }
    match settings
        .get("credentials", &["GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS", "GOOGLE_APPLICATION_CREDENTIALS"])
    {
        Some(json) if json.trim_start().starts_with('{') => Some(Credentials::Json(json)),
        Some(path) => Some(Credentials::File(
            folders::canonical(Path::new(&path)).ok().filter(|_| path.starts_with('~')).unwrap_or(folder.join(path)),
        )),
        None => Some(folders::gcloud().join("application_default_credentials.json"))
            .filter(|file| file.exists())
            .map(Credentials::File),
    }
}

fn needs_terraform(settings: Settings) -> bool {
    let kind =
        |json: &str| serde_json::from_str::<Value>(json).ok().and_then(|json| json["type"].as_str().map(String::from));
    let is_unusual = match credentials(settings, Path::new("")) {
        None => return false,
        Some(Credentials::Token(_)) => false,
        Some(Credentials::Json(json)) => kind(&json).is_some_and(|kind| kind != "service_account"),
        Some(Credentials::File(path)) => files::read_text(&path, 1)
            .ok()
            .and_then(|json| kind(&json))
            .is_some_and(|kind| kind != "service_account" && kind != "authorized_user"),
    };
    let impersonated = ["GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"];
    is_unusual
        || settings
            .get("impersonate_service_account", &impersonated)
            .or(settings.get("encryption_key", &["GOOGLE_ENCRYPTION_KEY"]))
            .is_some()
}

fn connect(settings: Settings, folder: &Path) -> Result<Connection, Cause> {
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
    let builder = match credentials(settings, folder)
        .ok_or_else(|| Cause::signed_out("there are no Google credentials", SIGN_IN))?
    {
        Credentials::Token(bearer) => {
            builder.with_credentials(Arc::new(StaticCredentialProvider::new(GcpCredential { bearer })))
        }
        Credentials::Json(json) => builder.with_service_account_key(json),
        Credentials::File(path) if path.is_file() => builder.with_application_credentials(path.to_string_lossy()),
        Credentials::File(_) => {
            return Err(Cause::signed_out("the file named as its Google credentials does not exist", SIGN_IN));
        }
    };
    Ok(Connection::new(
        builder.build().map_err(|_| Cause::signed_out("the Google credentials are not valid", SIGN_IN))?,
        None,
    ))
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
