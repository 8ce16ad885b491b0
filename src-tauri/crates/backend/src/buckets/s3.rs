//! The `s3` backend.

use std::collections::HashSet;
use std::path::Path;

use fitout_identity::Attendant;
use fitout_identity::aws::{self, Chain, Credentials};
use futures::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::{Certificate, ClientOptions, ObjectStore, ObjectStoreExt};
use serde_json::{Value, json};
use url::Url;

use super::{Cloud, Connection, Workspace, client_options, key, retry};
use crate::Cause;
use crate::settings::{Settings, endpoint};

const SIGN_IN: &str =
    "Run `aws sso login` or `fitout login eks --profile NAME`, or set up the profile or keys that Terraform uses.";
const ONLY_IN_TERRAFORM: [&str; 11] = [
    "assume_role_with_web_identity",
    "assume_role/tags",
    "assume_role/source_identity",
    "shared_config_files",
    "shared_credentials_file",
    "shared_credentials_files",
    "http_proxy",
    "https_proxy",
    "use_fips_endpoint",
    "use_dualstack_endpoint",
    "insecure",
];

pub const CLOUD: Cloud = Cloud {
    kind: "s3",
    from_address,
    base: |settings| format!("s3://{}", settings.get("bucket", &[]).unwrap_or_default()),
    place: "key",
    object,
    needs_terraform: |settings| settings.has_any(&ONLY_IN_TERRAFORM),
    connect: |settings, folder| Box::pin(connect(settings, folder)),
    list: |settings, store| Box::pin(list(settings, store)),
    lock_in_attributes: |_| None,
};

/// `s3://BUCKET/KEY`, with `?region=` and `&profile=` if need be.
fn from_address(url: &Url, path: &str) -> Option<Value> {
    let mut settings = json!({"bucket": url.host_str()?, "key": path, "use_lockfile": true});
    for (name, value) in url.query_pairs() {
        settings[["region", "profile"].into_iter().find(|known| *known == name)?] = value.into();
    }
    (url.scheme() == "s3" && !path.is_empty()).then_some(settings)
}

async fn connect(settings: Settings<'_>, folder: &Path) -> Result<Connection, Cause> {
    let chain = chain(settings)?;
    let credentials =
        chain.credentials(Attendant::default()).await.map_err(|error| Cause::of_identity(error, SIGN_IN))?;
    let (region, shared) = (chain.region(), chain.sdk(credentials.clone()).await);

    let custom = settings
        .get("endpoints/s3", &[])
        .or_else(|| settings.get("endpoint", &["AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT"]));
    let url = custom.or(shared.endpoint_url().map(Into::into));
    let url = url.unwrap_or_else(|| format!("s3.{region}.{}", aws::domain(region)));
    let (url, bucket) = (endpoint(&url), settings.require("bucket")?);
    let has_domain = Url::parse(&url).is_ok_and(|url| url.domain().is_some_and(|domain| domain.contains('.')));
    let is_hosted = has_domain && !bucket.contains('.') && !settings.has_any(&["use_path_style", "force_path_style"]);

    let mut builder = AmazonS3Builder::new()
        .with_client_options(
            authorities(settings, folder)?.into_iter().fold(client_options(), ClientOptions::with_root_certificate),
        )
        .with_retry(retry())
        .with_endpoint(if is_hosted { url.replacen("://", &format!("://{bucket}."), 1) } else { url })
        .with_virtual_hosted_style_request(is_hosted)
        .with_bucket_name(bucket)
        .with_region(region)
        .with_access_key_id(credentials.access_key_id())
        .with_secret_access_key(credentials.secret_access_key());
    if let Some(token) = credentials.session_token() {
        builder = builder.with_token(token);
    }
    if let Some(customer_key) = settings.get("sse_customer_key", &["AWS_SSE_CUSTOMER_KEY"]) {
        builder = builder.with_ssec_encryption(customer_key);
    }
    Ok(Connection::new(builder.build()?, credentials.expiry()))
}

/// Those to trust besides the system's, as behind a proxy that inspects TLS.
fn authorities(settings: Settings, folder: &Path) -> Result<Vec<Certificate>, Cause> {
    let Some(file) = settings.get("custom_ca_bundle", &["AWS_CA_BUNDLE"]) else { return Ok(Vec::new()) };
    let bundle = std::fs::read(folder.join(&file)).ok().and_then(|pem| Certificate::from_pem_bundle(&pem).ok());
    bundle.ok_or_else(|| Cause::Settings(format!("its CA bundle, {file}, cannot be read")))
}

/// The backend's keys come first, and its profile beats the environment.
fn chain(settings: Settings) -> Result<Chain, Cause> {
    // Before Terraform 1.6 these stood at the top level.
    let role = |name: &str| settings.get(&format!("assume_role/{name}"), &[]).or_else(|| settings.get(name, &[]));
    let identity = aws::Identity {
        region: settings.get("region", &[]),
        profile: settings.get("profile", &[]),
        role_arn: role("role_arn"),
        external_id: role("external_id"),
    };
    let keys = settings.get("access_key", &[]).zip(settings.get("secret_key", &[]));
    let keys = keys.map(|(id, secret)| Credentials::new(id, secret, settings.get("token", &[]), None, "backend"));
    let chain = identity.chain_from(keys).map_err(|error| match error == aws::no_region() {
        true => Cause::Settings("no region is set for it, as ?region=eu-west-1 or AWS_REGION would".into()),
        false => Cause::of_identity(error, SIGN_IN),
    })?;
    let sts = settings.get("endpoints/sts", &[]).or_else(|| settings.get("sts_endpoint", &[]));
    // Only the backend's own role is assumed at the STS that it names.
    Ok(match identity.role_arn {
        Some(_) => chain.ending_at(sts.map(|url| endpoint(&url)), role("session_name")),
        None => chain,
    })
}

fn workspace_prefix(settings: Settings<'_>) -> &str {
    settings.0["workspace_key_prefix"].as_str().unwrap_or("env:")
}

fn object(settings: Settings, workspace: &str) -> String {
    let key = settings.get("key", &[]).unwrap_or_default();
    if workspace == "default" { key } else { format!("{}/{workspace}/{key}", workspace_prefix(settings)) }
}

async fn list(settings: Settings<'_>, store: &dyn ObjectStore) -> Result<Vec<Workspace>, Cause> {
    let state_key = key(&settings.require("key")?)?;
    let prefix = key(workspace_prefix(settings))?;
    let lock_of = |state: &object_store::path::Path| key(&format!("{state}.tflock")).ok();
    let default_lock = async {
        let lock = lock_of(&state_key).filter(|_| settings.is_on("use_lockfile", &[]))?;
        store.head(&lock).await.ok().map(|_| lock)
    };
    let (default, lock, others) =
        tokio::join!(store.head(&state_key), default_lock, store.list(Some(&prefix)).try_collect::<Vec<_>>());

    let (default, others) = match (default.map_err(Cause::from), others.map_err(Cause::from)) {
        // A policy may allow one key and no listing.
        (Ok(default), Err(Cause::Denied)) => (Some(default), Vec::new()),
        (Ok(default), others) => (Some(default), others?),
        (Err(Cause::Missing), others) => (None, others?),
        (Err(Cause::Denied), Ok(others)) if !others.is_empty() => (None, others),
        (Err(cause), _) => return Err(cause),
    };
    let present: HashSet<_> = others.iter().map(|object| &object.location).collect();
    let named = others.iter().filter_map(|object| {
        let mut parts = object.location.prefix_match(&prefix)?;
        let name = parts.next()?.as_ref().to_owned();
        let lock = lock_of(&object.location).filter(|lock| present.contains(lock));
        parts.eq(state_key.parts()).then(|| Workspace { name, state: object.clone(), lock })
    });
    Ok(default.map(|state| Workspace { name: "default".into(), state, lock }).into_iter().chain(named).collect())
}
