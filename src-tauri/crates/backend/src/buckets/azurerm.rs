//! The `azurerm` backend.

use base64::prelude::{BASE64_STANDARD, Engine};
use fitout_identity::azure::{self, Caller, ENVIRONMENTS, Environment, Method, Principal, Proof};
use fitout_identity::variable;
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::{Attribute, Attributes, ObjectStore};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use url::Url;

use super::{Cloud, Connection, Workspace, client_options, key, retry};
use crate::Cause;
use crate::settings::{Settings, endpoint};

const SIGN_IN: &str = "Run `az login`, or set ARM_ACCESS_KEY.";
const STORAGE: &str = "https://storage.azure.com";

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
            .find_map(|cloud| Some((host.strip_suffix(cloud.storage)?.strip_suffix(".blob.")?, Some(cloud.name))))?,
        _ => return None,
    };
    let (container, key) = path.split_once('/').filter(|_| url.query().is_none())?;
    Some(json!({"storage_account_name": account, "container_name": container, "key": key, "environment": environment}))
}

enum SignIn {
    AccessKey(String),
    Sas(String),
    ServicePrincipal([String; 3]),
    UserToken,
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
        _ if uses_entra => SignIn::UserToken,
        _ => SignIn::CliKey,
    }
}

async fn connect(settings: Settings<'_>) -> Result<Connection, Cause> {
    let account = settings.require("storage_account_name")?;
    if !account.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Err(Cause::Settings(format!("“{account}” is not the name of a storage account")));
    }
    let failed = |error| Cause::of_identity(error, SIGN_IN);
    let cloud = Environment::named(setting(settings, "environment").as_deref());
    let cloud = cloud.map_err(|error| Cause::Settings(error.reason))?;
    let url = variable(&["AZURE_STORAGE_ENDPOINT"]).unwrap_or_else(|| format!("{account}.blob.{}", cloud.storage));
    let builder = MicrosoftAzureBuilder::new()
        .with_client_options(client_options())
        .with_retry(retry())
        .with_endpoint(endpoint(&url))
        .with_account(&account)
        .with_container_name(settings.require("container_name")?);

    // Each names its credential, so that the library never falls back on instance metadata.
    let caller = match sign_in(settings) {
        SignIn::AccessKey(key) => return Ok(Connection::new(builder.with_access_key(key).build()?, None)),
        SignIn::Sas(token) => {
            return Ok(Connection::new(builder.with_config(AzureConfigKey::SasKey, token).build()?, None));
        }
        SignIn::CliKey => {
            let [group, subscription] = ["resource_group_name", "subscription_id"].map(|name| setting(settings, name));
            let flags = [
                ("--account-name", Some(account.as_str())),
                ("--resource-group", group.as_deref()),
                ("--subscription", subscription.as_deref()),
            ];
            let words = ["storage", "account", "keys", "list", "--query=[0].value", "--output=tsv"];
            let key = azure::az(&words, &flags).await.map_err(failed)?;
            return Ok(Connection::new(builder.with_access_key(key).build()?, None));
        }
        SignIn::ServicePrincipal([client, secret, tenant]) => {
            Caller::principal(Principal { authority: cloud.authority(), tenant, client, proof: Proof::Secret(secret) })
        }
        SignIn::UserToken => {
            let user = azure::Identity {
                login: Some(if azure::has_az() { Method::Az } else { Method::Browser }),
                tenant_id: setting(settings, "tenant_id"),
                environment: Some(cloud.name.into()),
                ..Default::default()
            };
            user.caller().map_err(failed)?
        }
        SignIn::ManagedIdentity | SignIn::OnlyInTerraform => {
            return Err(Cause::signed_out("it signs in through instance metadata, which Fitout never asks", SIGN_IN));
        }
    };
    let token = caller.token(STORAGE).await.map_err(failed)?;
    let builder = builder.with_bearer_token_authorization(token.secret.expose_secret());
    Ok(Connection::new(builder.build()?, Some(token.until.into())))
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
