use fitout_terraform::EntraSignIn;

use crate::{Error, Plugin};

/// The application behind managed Entra, in every Azure cloud.
const MANAGED_SERVER_ID: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";
const INSTALL: &str = "Install kubelogin: az aks install-cli";

pub fn plugin(entra: &EntraSignIn) -> Result<Plugin, Error> {
    match entra.server_id.as_deref().filter(|id| *id != MANAGED_SERVER_ID) {
        // Terraform's user has usually signed in to `az` already, and this mode needs no terminal.
        None => {
            let args = ["get-token", "--login", "azurecli", "--server-id", MANAGED_SERVER_ID];
            Ok(Plugin::new("kubelogin", &args, "your Azure CLI sign-in".into(), INSTALL))
        }
        own_server => Plugin::new(
            "kubelogin",
            &["get-token", "--login", "devicecode", "--legacy"],
            "an Entra device code".into(),
            INSTALL,
        )
        .flag("--server-id", "server id", own_server)?
        .flag("--client-id", "client id", entra.client_id.as_deref())?
        .flag("--tenant-id", "tenant id", entra.tenant_id.as_deref())?
        .flag("--environment", "Azure environment", entra.environment.as_deref()),
    }
}
