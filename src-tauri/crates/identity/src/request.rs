//! The arguments of `fitout token`, which are also how a context records its identity.

use std::fmt;

use clap::{Parser, Subcommand};
use fitout_platform::process::shell_word;

use crate::{Attendant, Error, Result, Token, aws, azure, google};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum TokenRequest {
    /// For Amazon EKS
    Eks {
        /// The cluster's name, or its id if it is local to an Outpost
        #[arg(long, visible_alias = "cluster-name", value_name = "NAME")]
        cluster: String,
        #[command(flatten)]
        identity: aws::Identity,
    },
    /// For Azure AKS, through Entra
    Aks(azure::Identity),
    /// For Google GKE
    Gke(google::Identity),
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum Identity {
    /// An AWS identity
    Eks(aws::Identity),
    /// An Entra identity
    Aks(azure::Identity),
    /// A Google identity
    Gke(google::Identity),
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Line {
    #[command(subcommand)]
    request: TokenRequest,
}

impl TokenRequest {
    /// From the words after `fitout token`.
    pub fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        Line::try_parse_from(words).ok().map(|line| line.request)
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = self.identity().words();
        if let Self::Eks { cluster, .. } = self {
            words.splice(1..1, ["--cluster".into(), cluster.clone()]);
        }
        words
    }

    pub fn identity(&self) -> Identity {
        match self.clone() {
            Self::Eks { identity, .. } => Identity::Eks(identity),
            Self::Aks(identity) => Identity::Aks(identity),
            Self::Gke(identity) => Identity::Gke(identity),
        }
    }

    /// A token that takes only files to make: no runtime, network or other program.
    pub fn at_hand(&self) -> Option<Token> {
        match self {
            Self::Eks { cluster, identity } => {
                let chain = identity.chain().ok()?;
                aws::eks_token(&chain.at_hand()?, chain.region(), cluster, jiff::Timestamp::now()).ok()
            }
            Self::Aks(identity) => identity.caller().ok()?.cached(identity.server()),
            Self::Gke(identity) => identity.caller().ok()?.cached(),
        }
    }

    pub async fn token(&self, attendant: Attendant<'_>) -> Result<Token> {
        let token = async {
            match self {
                Self::Eks { cluster, identity } => {
                    let chain = identity.chain()?;
                    let credentials = chain.credentials(attendant).await?;
                    aws::eks_token(&credentials, chain.region(), cluster, jiff::Timestamp::now())
                }
                Self::Aks(identity) => identity.caller()?.token(identity.server()).await,
                Self::Gke(identity) => identity.caller()?.token().await,
            }
        };
        Box::pin(token).await.map_err(|error| self.identity().with_next_step(error))
    }

    /// For a token that its cluster has refused. An EKS token is never cached, and an MFA session is worth keeping.
    pub fn discard(&self) {
        match self {
            Self::Eks { .. } => {}
            Self::Aks(identity) => identity.caller().iter().for_each(azure::Caller::discard),
            Self::Gke(identity) => identity.caller().iter().for_each(google::Caller::discard),
        }
    }
}

impl Identity {
    fn words(&self) -> Vec<String> {
        let (cloud, flags) = match self {
            Self::Eks(identity) => ("eks", identity.flags()),
            Self::Aks(identity) => ("aks", identity.flags()),
            Self::Gke(identity) => ("gke", identity.flags()),
        };
        let given = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?]));
        [cloud.into()].into_iter().chain(given.flatten()).collect()
    }

    pub fn with_next_step(&self, error: Error) -> Error {
        if !error.is_cured_by_login() || error.hint.is_some() {
            return error;
        }
        let line: Vec<_> = self.words().iter().map(|word| shell_word(word)).collect();
        error.hint(format!("Run `fitout login {}`, or sign in from the window.", line.join(" ")))
    }
}

/// Such as "the AWS profile ops".
impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Eks(identity) => identity.fmt(formatter),
            Self::Aks(identity) => identity.fmt(formatter),
            Self::Gke(identity) => identity.fmt(formatter),
        }
    }
}

pub(crate) type Flags = Vec<(&'static str, Option<String>)>;

pub(crate) fn word(value: impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
