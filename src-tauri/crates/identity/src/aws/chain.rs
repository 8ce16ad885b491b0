//! From an identity to credentials. Each step that ends in temporary ones is cached, so that one MFA code or one
//! sign-in serves every cluster and bucket behind it.

use std::time::SystemTime;

use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use aws_credential_types::Credentials;
use fitout_platform::process;
use futures::FutureExt;
use futures::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use secrecy::ExposeSecret;
use serde_json::Value;

use super::profiles::{Base, Profiles, Role, from_environment};
use super::{Identity, failure, no_region};
use crate::cache::{Cache, digest};
use crate::login::{Invite, still_signed_in};
use crate::{Attendant, Error, Kind, Notes, Result, Token, http, program, read_required, renewal_time, text, variable};

const PURPOSE: &str = "credentials";
/// The longest that STS issues. Anything longer is a long-lived secret, which is not for a file.
const LONGEST_CACHED: SignedDuration = SignedDuration::from_hours(36);

pub struct Chain {
    base: Base,
    roles: Vec<Role>,
    region: String,
    profile: Option<String>,
}

impl Identity {
    pub fn chain(&self) -> Result<Chain> {
        self.chain_from(None)
    }

    /// Terraform's order, less the container and instance-metadata addresses. `keys` come before all else.
    pub fn chain_from(&self, keys: Option<Credentials>) -> Result<Chain> {
        let profiles = Profiles::load()?;
        let named = self.profile.clone().or_else(|| variable(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]));
        let name = named.as_deref().unwrap_or("default");
        let region = self.region.clone().or_else(|| variable(&["AWS_REGION", "AWS_DEFAULT_REGION"]));
        let region = region.or(profiles.get(name, "region").map(Into::into)).ok_or_else(no_region)?;
        program::plain("AWS region", &region)?;
        let given = keys.map(|keys| Base::Keys {
            id: keys.access_key_id().into(),
            secret: keys.secret_access_key().into(),
            session: keys.session_token().map(Into::into),
        });
        let (base, mut roles) = match given.or_else(|| from_environment().filter(|_| self.profile.is_none())) {
            Some(base) => (base, Vec::new()),
            None if named.is_none() && !profiles.has(name) => {
                return Err(Error::new(Kind::Settings, "there are no AWS credentials")
                    .hint("Set up the profile or the keys that Terraform uses."));
            }
            None => profiles.follow(name)?,
        };
        // A role that the profile ends in is not assumed twice: few roles trust themselves.
        let role = self.role_arn.clone().filter(|arn| roles.last().is_none_or(|last| last.arn != *arn));
        roles.extend(role.map(|arn| Role { arn, external_id: self.external_id.clone(), ..Role::default() }));
        Ok(Chain { base, roles, region, profile: named })
    }
}

impl Chain {
    /// A state backend may name where its role is assumed, and the session.
    pub fn ending_at(mut self, sts_endpoint: Option<String>, session_name: Option<String>) -> Self {
        if let Some(role) = self.roles.last_mut() {
            (role.sts_endpoint, role.session_name) = (sts_endpoint, session_name.or(role.session_name.take()));
        }
        self
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    pub(crate) fn at_hand(&self) -> Option<Credentials> {
        self.kept(&self.roles)
    }

    pub async fn credentials(&self, attendant: Attendant<'_>) -> Result<Credentials> {
        self.after(&self.roles, attendant).await
    }

    /// For the SDK's clients.
    pub async fn sdk(&self, credentials: Credentials) -> SdkConfig {
        sdk(self.profile.as_deref(), &self.region, Some(credentials)).await
    }

    /// The ARN that STS, and so EKS, knows these credentials by.
    pub async fn caller(&self) -> Result<String> {
        let sts = self.sts(Some(self.credentials(Attendant::default()).await?), None).await;
        let answer = sts.get_caller_identity().send().await.map_err(|error| failure("say who you are", error))?;
        Ok(answer.arn.unwrap_or_default())
    }

    pub(crate) async fn login(&self, attendant: Attendant<'_>, invite: Invite<'_>) -> Result<Notes> {
        let notes = match &self.base {
            // An MFA code may be all that is missing.
            Base::Sso(role) if !self.needs_code() || role.portal.access_token().await.is_err() => {
                role.portal.login(invite).await?
            }
            Base::Keys { .. } if !self.needs_code() => vec!["These are access keys, which need no sign-in.".into()],
            _ => Notes::new(),
        };
        self.credentials(attendant).await.map(|_| notes)
    }

    pub(crate) async fn logout(&self) -> Result<Notes> {
        (0..=self.roles.len()).for_each(|count| self.cache(&self.roles[..count]).clear());
        match &self.base {
            Base::Sso(role) => role.portal.logout().await,
            _ if self.needs_code() => Ok(Notes::new()),
            _ => Ok(still_signed_in("your AWS credentials")),
        }
    }

    fn needs_code(&self) -> bool {
        self.roles.iter().any(|role| role.mfa_serial.is_some())
    }

    fn cache(&self, roles: &[Role]) -> Cache {
        Cache::of(&("aws", &self.base, roles))
    }

    /// What can change hands while the profile stays the same.
    fn owner(&self) -> String {
        digest(&match &self.base {
            Base::Sso(role) => role.portal.signed_in_as(),
            Base::WebIdentity { file, .. } => read_required(file).ok(),
            _ => None,
        })
    }

    fn kept(&self, roles: &[Role]) -> Option<Credentials> {
        if let (Base::Keys { id, secret, session }, []) = (&self.base, roles) {
            return Some(Credentials::new(id, secret, session.clone(), None, "fitout"));
        }
        let kept = self.cache(roles).read(PURPOSE, &self.owner())?;
        let (id, secret, session): (String, String, _) = serde_json::from_str(kept.secret.expose_secret()).ok()?;
        Some(Credentials::new(id, secret, session, Some(kept.until.into()), "fitout"))
    }

    fn keep(&self, roles: &[Role], credentials: &Credentials) {
        // A helper may follow an active account, so only it can tell whether its last answer still holds.
        if let (Base::Process(_), []) = (&self.base, roles) {
            return;
        }
        let until = credentials.expiry().and_then(|until| Timestamp::try_from(until).ok());
        let Some(until) = until.filter(|until| *until < Timestamp::now() + LONGEST_CACHED) else { return };
        let parts = (credentials.access_key_id(), credentials.secret_access_key(), credentials.session_token());
        let secret = serde_json::to_string(&parts).unwrap_or_default().into();
        self.cache(roles).write(PURPOSE, self.owner(), &Token { secret, until });
    }

    /// The credentials after assuming these roles.
    fn after<'a>(&'a self, roles: &'a [Role], attendant: Attendant<'a>) -> BoxFuture<'a, Result<Credentials>> {
        async move {
            if let Some(credentials) = self.kept(roles) {
                return Ok(credentials);
            }
            let _turn = self.cache(roles).turn().await;
            if let Some(credentials) = self.kept(roles) {
                return Ok(credentials);
            }
            let credentials = match roles {
                [] => self.first(attendant).await?,
                [before @ .., role] => self.assume(role, self.after(before, attendant).await?, attendant).await?,
            };
            self.keep(roles, &credentials);
            Ok(credentials)
        }
        .boxed()
    }

    async fn first(&self, attendant: Attendant<'_>) -> Result<Credentials> {
        match &self.base {
            Base::Keys { .. } => unreachable!("keys are always at hand"),
            Base::Sso(role) => role.credentials().await,
            Base::Process(line) => {
                let mut shell = process::helper_line(line, attendant.has_terminal);
                printed(&program::run("the profile's credential_process", &mut shell).await?)
            }
            Base::Console { profile, .. } => {
                let missing = || Error::new(Kind::Settings, format!("the AWS profile {profile} needs the AWS CLI"));
                let mut aws = program::named("aws", false).ok_or_else(missing)?;
                aws.args(["configure", "export-credentials", "--format=process", &format!("--profile={profile}")]);
                printed(&program::run("aws", &mut aws).await.map_err(|error| error.hint("Run `aws login`."))?)
            }
            Base::WebIdentity { file, role } => {
                let request = self.sts(None, None).await.assume_role_with_web_identity().role_arn(&role.arn);
                let request = request.role_session_name(role.session()).set_duration_seconds(role.seconds);
                let answer = request.web_identity_token(read_required(file)?.trim()).send().await;
                issued(answer.map_err(|error| failure(&role.assuming(), error))?.credentials)
            }
        }
    }

    async fn assume(&self, role: &Role, with: Credentials, attendant: Attendant<'_>) -> Result<Credentials> {
        let code = role.mfa_serial.as_deref().map(|device| mfa_code(device, attendant)).transpose()?;
        let sts = self.sts(Some(with), role.sts_endpoint.as_deref()).await;
        let request = sts.assume_role().role_arn(&role.arn).role_session_name(role.session());
        let request = request.set_external_id(role.external_id.clone()).set_duration_seconds(role.seconds);
        let answer = request.set_serial_number(role.mfa_serial.clone()).set_token_code(code).send().await;
        issued(answer.map_err(|error| failure(&role.assuming(), error))?.credentials)
    }

    async fn sts(&self, credentials: Option<Credentials>, endpoint: Option<&str>) -> aws_sdk_sts::Client {
        let config = aws_sdk_sts::config::Builder::from(&sdk(self.profile.as_deref(), &self.region, credentials).await);
        aws_sdk_sts::Client::from_conf(
            endpoint.into_iter().fold(config, |config, url| config.endpoint_url(url)).build(),
        )
    }
}

impl Role {
    fn session(&self) -> &str {
        self.session_name.as_deref().unwrap_or("fitout")
    }

    fn assuming(&self) -> String {
        format!("let you assume {}", self.arn)
    }
}

fn mfa_code(device: &str, attendant: Attendant) -> Result<String> {
    let needed = || Error::new(Kind::NeedsCode, format!("AWS asks for a code from the MFA device {device}"));
    let code = attendant.mfa_code.and_then(|ask| ask(device)).ok_or_else(needed)?.replace(' ', "");
    let is_code = code.len() == 6 && code.bytes().all(|byte| byte.is_ascii_digit());
    is_code.then_some(code).ok_or_else(|| Error::new(Kind::NeedsCode, "an MFA code has six digits"))
}

/// Giving the loader a region, and credentials or none, keeps it from looking for either in instance metadata.
pub(super) async fn sdk(profile: Option<&str>, region: &str, credentials: Option<Credentials>) -> SdkConfig {
    let timeouts = TimeoutConfig::builder().connect_timeout(http::CONNECT_TIMEOUT).operation_timeout(http::TIMEOUT);
    let loader = aws_config::from_env().region(Region::new(region.to_owned())).timeout_config(timeouts.build());
    let loader = profile.into_iter().fold(loader, |loader, name| loader.profile_name(name));
    let loader = match credentials {
        Some(credentials) => loader.credentials_provider(credentials),
        None => loader.no_credentials(),
    };
    loader.load().boxed().await
}

pub(super) fn temporary(id: &str, secret: &str, session: Option<&str>, expiry: Option<Timestamp>) -> Credentials {
    let until = expiry.map(|expiry| SystemTime::from(renewal_time(expiry)));
    Credentials::new(id, secret, session.map(Into::into), until, "fitout")
}

fn issued(credentials: Option<aws_sdk_sts::types::Credentials>) -> Result<Credentials> {
    let issued = credentials.ok_or_else(|| Error::new(Kind::Refused, "AWS answered without credentials"))?;
    let expiry = Timestamp::from_second(issued.expiration.secs()).ok();
    Ok(temporary(&issued.access_key_id, &issued.secret_access_key, Some(&issued.session_token), expiry))
}

fn printed(json: &str) -> Result<Credentials> {
    let wrong = |what: &str| Error::new(Kind::Program, format!("the profile's credential_process printed {what}"));
    let json: Value = serde_json::from_str(json).unwrap_or_default();
    let (id, secret) =
        text(&json, "AccessKeyId").zip(text(&json, "SecretAccessKey")).ok_or_else(|| wrong("no credentials"))?;
    let expiry = text(&json, "Expiration").map(str::parse::<Timestamp>).transpose();
    match expiry.map_err(|_| wrong("an Expiration that is not a time"))? {
        Some(expiry) if expiry <= Timestamp::now() => Err(wrong("credentials that have expired")),
        expiry => Ok(temporary(id, secret, text(&json, "SessionToken"), expiry)),
    }
}
