//! Entra: an `az` sign-in, a service principal, or Fitout's own sign-in.

mod cli;
mod own;
mod principal;
mod sdk;

use std::fmt;

pub use cli::{Account, accounts, az, has_az};
pub use principal::{Principal, Proof};

use self::own::Application;
use crate::cache::{Cache, digest};
use crate::login::{Invite, still_signed_in};
use crate::request::{Flags, word};
use crate::{Attendant, Error, Kind, Notes, Result, Token, program, renewal, variable};

/// The application behind managed Entra, in every Azure cloud.
pub const AKS_SERVER: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";
/// The public client that AKS names in its kubeconfigs.
pub const AKS_CLIENT: &str = "80faf920-1908-4b52-b5ef-a8e7bedfc67a";

#[derive(Debug, PartialEq)]
pub struct Environment {
    /// As Terraform spells it.
    pub name: &'static str,
    /// As kubelogin and `az` spell it.
    pub aliases: [&'static str; 2],
    login: &'static str,
    pub management: &'static str,
    pub storage: &'static str,
    /// How its clusters' host names end.
    pub clusters: &'static str,
}

pub static ENVIRONMENTS: [Environment; 3] = [
    Environment {
        name: "public",
        aliases: ["AzurePublicCloud", "AzureCloud"],
        login: "login.microsoftonline.com",
        management: "management.azure.com",
        storage: "core.windows.net",
        clusters: ".azmk8s.io",
    },
    Environment {
        name: "usgovernment",
        aliases: ["AzureUSGovernmentCloud", "AzureUSGovernment"],
        login: "login.microsoftonline.us",
        management: "management.usgovcloudapi.net",
        storage: "core.usgovcloudapi.net",
        clusters: ".azure.us",
    },
    Environment {
        name: "china",
        aliases: ["AzureChinaCloud", "AzureChina"],
        login: "login.chinacloudapi.cn",
        management: "management.chinacloudapi.cn",
        storage: "core.chinacloudapi.cn",
        clusters: ".azk8s.cn",
    },
];

impl Environment {
    pub fn named(name: Option<&str>) -> Result<&'static Self> {
        let name = name.unwrap_or("public");
        let fits = |known: &&Self| known.aliases.iter().chain([&known.name]).any(|own| own.eq_ignore_ascii_case(name));
        ENVIRONMENTS.iter().find(fits).ok_or_else(|| {
            Error::new(Kind::Settings, format!("“{name}” is not an Azure cloud"))
                .hint("Use public, usgovernment or china.")
        })
    }

    pub fn authority(&self) -> String {
        variable(&["AZURE_AUTHORITY_HOST"])
            .map_or_else(|| format!("https://{}", self.login), |url| url.trim_end_matches('/').into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Method {
    /// The Azure CLI's sign-in
    #[value(alias = "azurecli")]
    Az,
    /// From ARM_* or AZURE_* variables
    #[value(alias = "spn")]
    ServicePrincipal,
    /// Fitout's own sign-in, in this computer's browser
    #[value(alias = "interactive")]
    Browser,
    /// Fitout's own sign-in, with a code to type on any device
    #[value(alias = "devicecode")]
    DeviceCode,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Identity {
    /// [default: a service principal if one is set, else az if installed, else browser]
    #[arg(long, value_name = "HOW")]
    pub login: Option<Method>,
    /// One of the accounts that az is signed in to [default: its active one]
    #[arg(long)]
    pub account: Option<String>,
    /// The cluster's Entra tenant
    #[arg(long, value_name = "ID")]
    pub tenant_id: Option<String>,
    /// The service principal, or the public client of Fitout's own sign-in
    #[arg(long, value_name = "ID")]
    pub client_id: Option<String>,
    /// The cluster's server application [default: that of managed Entra]
    #[arg(long, value_name = "ID")]
    pub server_id: Option<String>,
    /// public, usgovernment or china [default: ARM_ENVIRONMENT, or public]
    #[arg(long, value_name = "CLOUD")]
    pub environment: Option<String>,
}

impl Identity {
    pub(crate) fn flags(&self) -> Flags {
        let Self { login, account, tenant_id, client_id, server_id, environment } = self.clone();
        vec![
            ("--login", login.map(word)),
            ("--account", account),
            ("--tenant-id", tenant_id),
            ("--client-id", client_id),
            ("--server-id", server_id),
            ("--environment", environment),
        ]
    }

    pub(crate) fn server(&self) -> &str {
        self.server_id.as_deref().unwrap_or(AKS_SERVER)
    }

    pub fn cloud(&self) -> Result<&'static Environment> {
        Environment::named(self.environment.clone().or_else(|| variable(&["ARM_ENVIRONMENT"])).as_deref())
    }

    fn method(&self) -> Method {
        self.login.unwrap_or_else(|| match self.account {
            None if !Principal::ids_in_environment().is_empty() => Method::ServicePrincipal,
            None if !has_az() => Method::Browser,
            _ => Method::Az,
        })
    }

    pub fn caller(&self) -> Result<Caller> {
        let tenant =
            self.tenant_id.as_deref().map(|id| program::plain("tenant id", id).map(String::from)).transpose()?;
        let authority = self.cloud()?.authority();
        Ok(match self.method() {
            Method::Az => Caller::az(tenant, self.account.as_deref())?,
            Method::ServicePrincipal => {
                Caller::principal(Principal::from_environment(authority, tenant, self.client_id.as_deref())?)
            }
            Method::Browser | Method::DeviceCode => Caller(Source::Own(Application {
                authority,
                tenant: tenant.unwrap_or_else(|| "organizations".into()),
                client: self.client_id.as_deref().unwrap_or(AKS_CLIENT).into(),
            })),
        })
    }

    pub(crate) async fn login(
        &self,
        attendant: Attendant<'_>,
        opens_browser: bool,
        invite: Invite<'_>,
    ) -> Result<Notes> {
        if self.method() == Method::Az {
            cli::login(self.tenant_id.as_deref(), attendant, opens_browser).await?;
        }
        let caller = self.caller()?;
        let Source::Own(application) = &caller.0 else {
            caller.discard();
            return caller.token(self.server()).await.map(|_| Notes::new());
        };
        let (token, refresh) = match self.method() {
            Method::DeviceCode => application.by_device_code(self.server(), invite).await?,
            _ => application.in_browser(self.server(), invite).await?,
        };
        let cache = caller.cache();
        let _turn = cache.turn().await;
        cache.clear();
        let notes = renewal::remember(&application.keychain_name(), refresh).await?;
        cache.write(self.server(), caller.owner(), &token);
        Ok(notes)
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.method(), &self.account, &self.client_id) {
            (Method::Az, Some(account), _) => write!(formatter, "the Azure CLI account {account}"),
            (Method::Az, ..) => formatter.write_str("your Azure CLI sign-in"),
            (Method::ServicePrincipal, _, Some(id)) => write!(formatter, "the service principal {id}"),
            (Method::ServicePrincipal, ..) => formatter.write_str("the service principal in the environment"),
            (Method::Browser, ..) => formatter.write_str("your Entra sign-in in the browser"),
            (Method::DeviceCode, ..) => formatter.write_str("your Entra sign-in by device code"),
        }
    }
}

/// An identity with its credentials found.
pub struct Caller(Source);

enum Source {
    Cli(cli::SignIn),
    Principal(Principal),
    Own(Application),
}

impl Caller {
    pub fn az(tenant: Option<String>, account: Option<&str>) -> Result<Self> {
        cli::SignIn::find(tenant, account).map(|sign_in| Self(Source::Cli(sign_in)))
    }

    pub fn principal(principal: Principal) -> Self {
        Self(Source::Principal(principal))
    }

    fn cache(&self) -> Cache {
        match &self.0 {
            Source::Cli(sign_in) => Cache::of(&("az", sign_in)),
            Source::Principal(Principal { authority, tenant, client, .. }) => {
                Cache::of(&("service principal", authority, tenant, client))
            }
            Source::Own(application) => Cache::of(&application.keychain_name()),
        }
    }

    fn owner(&self) -> String {
        match &self.0 {
            Source::Principal(principal) => digest(&principal.proof),
            Source::Cli(_) | Source::Own(_) => String::new(),
        }
    }

    pub(crate) fn cached(&self, resource: &str) -> Option<Token> {
        self.cache().read(resource, &self.owner())
    }

    /// `resource` is an application's id, or an address such as `https://storage.azure.com`.
    pub async fn token(&self, resource: &str) -> Result<Token> {
        let fetch = async {
            match &self.0 {
                Source::Cli(sign_in) => sign_in.token(resource).await,
                Source::Principal(principal) => sdk::from_principal(principal, resource).await,
                Source::Own(application) => application.renew(resource).await,
            }
        };
        self.cache().get(resource, self.owner(), fetch).await
    }

    pub(crate) fn discard(&self) {
        // Without a keychain, the cached token is all there is of Fitout's own sign-in.
        if !matches!(self.0, Source::Own(_)) {
            self.cache().clear();
        }
    }

    pub(crate) async fn logout(&self) -> Result<Notes> {
        let cache = self.cache();
        let _turn = cache.turn().await;
        cache.clear();
        match &self.0 {
            Source::Cli(_) => Ok(still_signed_in("az, until `az logout`,")),
            Source::Principal(_) => Ok(still_signed_in("the service principal")),
            Source::Own(application) => renewal::forget(&application.keychain_name()).await,
        }
    }
}

fn scope(resource: &str) -> String {
    format!("{resource}/.default")
}
