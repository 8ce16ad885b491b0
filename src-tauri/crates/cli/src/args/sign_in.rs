//! Options of the commands that sign in, and that check a connection.

use clap::{Args, ValueEnum};
use fitout_app::{Auth, Choice, Identity};

use super::Format;

#[derive(Args)]
pub struct ContextName {
    /// The cluster's context [default: the current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
}

#[derive(Args)]
pub struct Whom {
    #[command(flatten)]
    pub target: ContextName,
    /// An identity, rather than a context's
    #[command(subcommand)]
    pub identity: Option<Identity>,
}

#[derive(Args)]
pub struct LoginArgs {
    #[command(flatten)]
    pub whom: Whom,
    /// Only print the address to open
    #[arg(long, global = true)]
    pub no_browser: bool,
}

#[derive(Args)]
pub struct LogoutArgs {
    #[command(flatten)]
    pub whom: Whom,
    /// Every context's identity, and every cached token
    #[arg(long, conflicts_with = "context")]
    pub all: bool,
}

#[derive(Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    pub target: ContextName,
    /// Also ask the cluster's cloud, to notice stale state, a stopped cluster or a new CA
    #[arg(long)]
    pub ask_cloud: bool,
    /// Make the change to the kubeconfig that the first failure calls for, and check again
    #[arg(long)]
    pub fix: bool,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct ProxyArgs {
    /// Such as socks5://localhost:1080 or http://HOST:3128
    pub url: Option<String>,
    /// Go straight to the cluster again
    #[arg(long, conflicts_with = "url")]
    pub off: bool,
    #[command(flatten)]
    pub target: ContextName,
}

#[derive(Args)]
pub struct IdentityChoice {
    /// Whose plugin signs in to AKS, GKE or EKS [default: fitout]
    #[arg(long, value_name = "PLUGIN")]
    auth: Option<Plugin>,
    /// A profile, an account or a key file, as `fitout identities` lists them [default: the one that Terraform uses]
    #[arg(long, visible_alias = "profile", value_name = "NAME")]
    identity: Option<String>,
    /// An AWS role to assume, or a Google service account to act as; "" for none
    #[arg(long, visible_aliases = ["role-arn", "impersonate"])]
    role: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Plugin {
    /// Needs nothing else installed
    Fitout,
    /// aws, kubelogin or gke-gcloud-auth-plugin, for a kubeconfig to hand to others
    Vendor,
}

impl From<&IdentityChoice> for Choice {
    fn from(IdentityChoice { auth, identity, role }: &IdentityChoice) -> Self {
        let auth = auth.map(|plugin| if plugin == Plugin::Vendor { Auth::Vendor } else { Auth::Fitout });
        Self { auth, identity: identity.clone(), role: role.clone() }
    }
}
