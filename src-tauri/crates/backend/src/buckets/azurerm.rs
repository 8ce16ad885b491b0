//! The `azurerm` backend.

use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use fitout_platform::process;
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::{Attribute, Attributes, ObjectStore};
use serde_json::{Value, json};
use url::Url;

use super::{Cloud, Connection, Workspace, client_options, key, retry};
use crate::Cause;
use crate::settings::{Settings, endpoint};

const SIGN_IN: &str = "Run `az login`, or set ARM_ACCESS_KEY.";
/// The `environment` setting, with its storage and sign-in domains.
const ENVIRONMENTS: [[&str; 3]; 3] = [
    ["public", "core.windows.net", "login.microsoftonline.com"],
    ["usgovernment", "core.usgovcloudapi.net", "login.microsoftonline.us"],
    ["china", "core.chinacloudapi.cn", "login.chinacloudapi.cn"],
];
/// The Azure CLI hands out a token until it has five minutes left.
const CLI_TOKEN_LIFE: Duration = Duration::from_secs(5 * 60);

pub const CLOUD: Cloud = Cloud {
    kind: "azurerm",
    from_address,
    base: |settings| {
        let [account, container] =
            ["storage_account_name", "container_name"].map(|name| settings.get(name, &[]).unwrap_or_default());
        format!("az://{account}/{container}")
    },
    place: "key",
    object: |settings, workspace| {
        let key = settings.get("key", &[]).unwrap_or_default();
        if workspace == "default" { key } else { format!("{key}env:{workspace}") }
    },
    needs_terraform: |settings| matches!(sign_in(settings), SignIn::OnlyInTerraform),
    connect: |settings, _| Box::pin(connect(settings)),
    list: |settings, store| Box::pin(list(settings, store)),
    lock_in_attributes,
};

/// `az://ACCOUNT/CONTAINER/KEY`, or the blob's own URL.
fn from_address(url: &Url, path: &str) -> Option<Value> {
    let (account, environment) = match (url.scheme(), url.host_str()?) {
        ("az", account) => (account, None),
        ("https", host) => ENVIRONMENTS
            .iter()
            .find_map(|[name, domain, _]| Some((host.strip_suffix(domain)?.strip_suffix(".blob.")?, Some(name))))?,
        _ => return None,
    };
    let (container, key) = path.split_once('/').filter(|_| url.query().is_none())?;
    Some(json!({"storage_account_name": account, "container_name": container, "key": key, "environment": environment}))
}

enum SignIn {
    AccessKey(String),
    Sas(String),
    ServicePrincipal([String; 3]),
    CliToken,
    /// Terraform's default: the signed-in user looks the account's key up.
    CliKey,
    ManagedIdentity,
    OnlyInTerraform,
}

/// Each setting falls back on its name in capitals after `ARM_`.
fn setting(settings: Settings, name: &str) -> Option<String> {
    settings.get(name, &[&format!("ARM_{}", name.to_uppercase())])
}

fn sign_in(settings: Settings) -> SignIn {
    let get = |name| setting(settings, name);
    let is_on = |name| get(name).is_some_and(|flag| flag == "true");
    let uses_entra = settings.is_on("use_azuread_auth", &["ARM_USE_AZUREAD"]);
    let principal = || Some([get("client_id")?, get("client_secret")?, get("tenant_id")?]);
    let others =
        ["client_secret", "client_secret_file_path", "client_certificate", "client_certificate_path", "metadata_host"];
    match (get("access_key"), get("sas_token")) {
        (Some(key), _) => SignIn::AccessKey(key),
        (_, Some(token)) => SignIn::Sas(token),
        _ if let Some(principal) = principal().filter(|_| uses_entra) => SignIn::ServicePrincipal(principal),
        _ if is_on("use_msi") => SignIn::ManagedIdentity,
        _ if others.into_iter().any(|name| get(name).is_some())
            || is_on("use_oidc")
            || is_on("use_aks_workload_identity") =>
        {
            SignIn::OnlyInTerraform
        }
        _ if uses_entra => SignIn::CliToken,
        _ => SignIn::CliKey,
    }
}

async fn connect(settings: Settings<'_>) -> Result<Connection, Cause> {
    let account = settings.require("storage_account_name")?;
    if !account.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Err(Cause::Settings(format!("“{account}” is not the name of a storage account")));
    }
    let named = setting(settings, "environment").unwrap_or_default();
    let [_, domain, authority] = ENVIRONMENTS.into_iter().find(|[name, ..]| *name == named).unwrap_or(ENVIRONMENTS[0]);
    let url = std::env::var("AZURE_STORAGE_ENDPOINT").unwrap_or_else(|_| format!("{account}.blob.{domain}"));
    let builder = MicrosoftAzureBuilder::new()
        .with_client_options(client_options())
        .with_retry(retry())
        .with_endpoint(endpoint(&url))
        .with_account(&account)
        .with_container_name(settings.require("container_name")?);

    // Each names its credential, so that the library never falls back on instance metadata.
    let (builder, expiry) = match sign_in(settings) {
        SignIn::AccessKey(key) => (builder.with_access_key(key), None),
        SignIn::Sas(token) => (builder.with_config(AzureConfigKey::SasKey, token), None),
        SignIn::ServicePrincipal([id, secret, tenant]) => (
            builder.with_client_secret_authorization(id, secret, tenant).with_authority_host(endpoint(authority)),
            None,
        ),
        SignIn::CliToken => {
            let token = az(
                settings,
                "account get-access-token --resource=https://storage.azure.com/ --query=accessToken",
                &[("--tenant", "tenant_id")],
            )
            .await?;
            (builder.with_bearer_token_authorization(token), Some(SystemTime::now() + CLI_TOKEN_LIFE))
        }
        SignIn::CliKey => {
            let flags = [
                ("--account-name", "storage_account_name"),
                ("--resource-group", "resource_group_name"),
                ("--subscription", "subscription_id"),
            ];
            (builder.with_access_key(az(settings, "storage account keys list --query=[0].value", &flags).await?), None)
        }
        SignIn::ManagedIdentity | SignIn::OnlyInTerraform => {
            return Err(Cause::signed_out("it signs in through instance metadata, which Fitout never asks", SIGN_IN));
        }
    };
    Ok(Connection::new(builder.build()?, expiry))
}

/// `flags` pairs each flag with the setting that fills it.
async fn az(settings: Settings<'_>, words: &str, flags: &[(&str, &str)]) -> Result<String, Cause> {
    let mut az = process::command(
        process::find_on_path("az").ok_or_else(|| Cause::signed_out("there are no Azure credentials", SIGN_IN))?,
    );
    az.args(words.split(' ')).args(["--output=tsv", "--only-show-errors"]).kill_on_drop(true);
    for (flag, value) in flags.iter().filter_map(|(flag, name)| Some((flag, setting(settings, name)?))) {
        // The Azure CLI reads a file for a value that begins with @.
        if !value.chars().all(|c| c.is_alphanumeric() || "-_.()".contains(c)) {
            return Err(Cause::Settings(format!("“{value}” is not a valid {}", &flag[2..])));
        }
        az.arg(format!("{flag}={value}"));
    }
    let output =
        az.output().await.map_err(|cause| Cause::signed_out(format!("az does not start ({cause})"), SIGN_IN))?;
    let [answer, complaint] = [&output.stdout, &output.stderr]
        .map(|bytes| String::from_utf8_lossy(bytes).lines().next().unwrap_or_default().to_owned());
    match output.status.success() && !answer.is_empty() {
        true => Ok(answer),
        false => Err(Cause::signed_out(
            format!("az says: {}", complaint.trim_start_matches("ERROR: ").trim_end_matches('.')),
            SIGN_IN,
        )),
    }
}

/// The default workspace is at `KEY`, and the others at `KEYenv:NAME`.
async fn list(settings: Settings<'_>, store: &dyn ObjectStore) -> Result<Vec<Workspace>, Cause> {
    let state_key = settings.require("key")?;
    let folder = key(state_key.rsplit_once('/').map_or("", |(folder, _)| folder))?;
    let workspace = |state: object_store::ObjectMeta| {
        let rest = state.location.as_ref().strip_prefix(&state_key)?;
        let name = if rest.is_empty() { "default" } else { rest.strip_prefix("env:")? }.into();
        Some(Workspace { name, state, lock: None })
    };
    Ok(store.list_with_delimiter(Some(&folder)).await?.objects.into_iter().filter_map(workspace).collect())
}

fn lock_in_attributes(attributes: &Attributes) -> Option<Value> {
    let note = attributes.get(&Attribute::Metadata("terraformlockid".into()))?;
    serde_json::from_slice(&BASE64_STANDARD.decode(note.as_ref()).ok()?).ok()
}
