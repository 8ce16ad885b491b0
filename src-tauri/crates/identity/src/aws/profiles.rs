//! Follows the user's AWS profiles to their first credentials and the roles after them.
//!
//! The SDK's own chain ignores `mfa_serial` (awslabs/aws-sdk-rust#527) and `duration_seconds`, and keeps nothing
//! between processes, so only its parser is used.

use std::path::PathBuf;

use aws_config::profile::ProfileSet;
use aws_runtime::env_config::file::{EnvConfigFileKind, EnvConfigFiles};
use fitout_platform::folders;
use futures::FutureExt;
use serde::Serialize;

use super::account_of;
use super::sso::{Portal, SsoRole};
use crate::{Error, Kind, Result, read_optional, variable};

#[derive(Clone, PartialEq, Serialize)]
pub(crate) enum Base {
    Keys {
        id: String,
        secret: String,
        session: Option<String>,
    },
    Process(String),
    /// A profile that `aws login` made, whose sign-in only the AWS CLI can use.
    Console {
        profile: String,
        session: String,
    },
    WebIdentity {
        file: PathBuf,
        role: Role,
    },
    Sso(SsoRole),
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub(crate) struct Role {
    pub arn: String,
    pub external_id: Option<String>,
    pub session_name: Option<String>,
    pub mfa_serial: Option<String>,
    pub seconds: Option<i32>,
    pub sts_endpoint: Option<String>,
}

/// A profile that leads to credentials.
pub struct Profile {
    pub name: String,
    /// Where its settings tell.
    pub account: Option<String>,
}

pub(crate) struct Profiles(ProfileSet);

pub fn profiles() -> Vec<Profile> {
    let Ok(set) = Profiles::load() else { return Vec::new() };
    let usable = set.0.profiles().filter_map(|name| {
        let (base, roles) = set.follow(name).ok()?;
        let account = match (roles.last(), &base) {
            (Some(role), _) | (None, Base::WebIdentity { role, .. }) => account_of(&role.arn),
            (None, Base::Sso(role)) => Some(role.account.as_str()),
            (None, Base::Console { session, .. }) => account_of(session),
            _ => set.get(name, "aws_account_id"),
        };
        Some(Profile { name: name.into(), account: account.map(Into::into) })
    });
    let mut usable: Vec<_> = usable.collect();
    usable.sort_by(|a, b| a.name.cmp(&b.name));
    usable
}

pub fn environment_has_keys() -> bool {
    from_environment().is_some()
}

pub(crate) fn from_environment() -> Option<Base> {
    let get = |name| variable(&[name]);
    if let Some((id, secret)) = get("AWS_ACCESS_KEY_ID").zip(get("AWS_SECRET_ACCESS_KEY")) {
        return Some(Base::Keys { id, secret, session: get("AWS_SESSION_TOKEN") });
    }
    let role = Role { arn: get("AWS_ROLE_ARN")?, session_name: get("AWS_ROLE_SESSION_NAME"), ..Role::default() };
    Some(Base::WebIdentity { file: get("AWS_WEB_IDENTITY_TOKEN_FILE")?.into(), role })
}

impl Profiles {
    pub fn load() -> Result<Self> {
        let read = |name, file| {
            let named = variable(&[name]).map(|path| folders::expand_home(path.as_ref()));
            read_optional(&named.unwrap_or_else(|| folders::home().join(".aws").join(file)))
        };
        let (config, credentials) =
            (read("AWS_CONFIG_FILE", "config")?, read("AWS_SHARED_CREDENTIALS_FILE", "credentials")?);
        Self::parse(config.unwrap_or_default(), credentials.unwrap_or_default())
    }

    pub fn parse(config: String, credentials: String) -> Result<Self> {
        let files = EnvConfigFiles::builder().with_contents(EnvConfigFileKind::Config, config);
        let files = files.with_contents(EnvConfigFileKind::Credentials, credentials).build();
        // With the text at hand there is nothing to wait for. The parser's own error may quote a secret.
        let set = aws_config::profile::load(&Default::default(), &Default::default(), &files, None).now_or_never();
        let broken = || Error::new(Kind::Settings, "the AWS config or credentials file has a line that is not valid");
        set.and_then(|set| set.ok()).map(Self).ok_or_else(broken)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get_profile(name).is_some()
    }

    pub fn get(&self, profile: &str, key: &str) -> Option<&str> {
        self.0.get_profile(profile)?.get(key).filter(|value| !value.is_empty())
    }

    /// The roles are in the order in which they are assumed.
    pub fn follow(&self, first: &str) -> Result<(Base, Vec<Role>)> {
        let (mut name, mut seen, mut roles) = (first, Vec::new(), Vec::new());
        loop {
            let wrong = |what: &str| Error::new(Kind::Settings, format!("the AWS profile {name} {what}"));
            let get = |key| self.get(name, key);
            let owned = |key| get(key).map(String::from);
            if !self.has(name) {
                return Err(wrong("does not exist").hint("Create it, or connect again with another identity."));
            }
            // A source profile's own keys end the chain, even if it names a role too.
            let keys = owned("aws_access_key_id").zip(owned("aws_secret_access_key"));
            let keys = keys.map(|(id, secret)| Base::Keys { id, secret, session: owned("aws_session_token") });
            let Some(arn) = owned("role_arn").filter(|_| seen.is_empty() || keys.is_none()) else {
                let console = owned("login_session").map(|session| Base::Console { profile: name.into(), session });
                let other = keys.or(console).or(owned("credential_process").map(Base::Process));
                // A portal with no account or role is often left over from an earlier set-up.
                let is_sso = other.is_none() || get("sso_account_id").or(get("sso_role_name")).is_some();
                let base = if is_sso { self.sso(name)?.or(other) } else { other };
                return Ok((base.ok_or_else(|| wrong("holds no credentials"))?, roles));
            };
            if seen.contains(&name) {
                return Err(wrong("is its own source, through source_profile"));
            }
            let role = Role {
                arn,
                external_id: owned("external_id"),
                session_name: owned("role_session_name"),
                mfa_serial: owned("mfa_serial"),
                seconds: get("duration_seconds").and_then(|seconds| seconds.parse().ok()),
                sts_endpoint: None,
            };
            if let Some(file) = get("web_identity_token_file") {
                return Ok((Base::WebIdentity { file: folders::expand_home(file.as_ref()), role }, roles));
            }
            roles.insert(0, role);
            seen.push(name);
            name = match (get("source_profile"), get("credential_source")) {
                (Some(source), _) => source,
                (_, Some("Environment")) => {
                    return Ok((from_environment().ok_or_else(|| wrong("needs keys in the environment"))?, roles));
                }
                (_, Some(_)) => return Err(wrong("uses instance metadata, which Fitout never asks")),
                _ => return Err(wrong("names a role, and no source_profile to assume it with")),
            };
        }
    }

    fn sso(&self, name: &str) -> Result<Option<Base>> {
        let session = self.get(name, "sso_session");
        if session.is_none() && self.get(name, "sso_start_url").is_none() {
            return Ok(None);
        }
        let need = |key| {
            let shared = session.and_then(|session| self.0.sso_session(session)?.get(key));
            let missing = || Error::new(Kind::Settings, format!("the AWS profile {name} has no {key}"));
            shared.or(self.get(name, key)).map(String::from).ok_or_else(missing)
        };
        let portal =
            Portal { session: session.map(Into::into), start_url: need("sso_start_url")?, region: need("sso_region")? };
        Ok(Some(Base::Sso(SsoRole { portal, account: need("sso_account_id")?, name: need("sso_role_name")? })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "
[profile own]
role_arn = arn:aws:iam::1:role/own
source_profile = own
[profile far]
role_arn = arn:aws:iam::3:role/far
source_profile = near
[profile near]
role_arn = arn:aws:iam::2:role/near
source_profile = own
mfa_serial = device
[profile round]
role_arn = arn:aws:iam::1:role/round
source_profile = round
[profile machine]
role_arn = arn:aws:iam::1:role/machine
credential_source = Ec2InstanceMetadata
";

    fn follow(name: &str) -> std::result::Result<Vec<String>, String> {
        let keys = "[own]\naws_access_key_id = id\naws_secret_access_key = secret\n";
        let (_, roles) =
            Profiles::parse(CONFIG.into(), keys.into()).unwrap().follow(name).map_err(|error| error.reason)?;
        Ok(roles.iter().map(|role| role.arn.rsplit('/').next().unwrap().into()).collect())
    }

    #[test]
    fn roles_are_assumed_outwards_from_the_first_keys() {
        assert_eq!(follow("own").unwrap(), ["own"]);
        assert_eq!(follow("far").unwrap(), ["near", "far"]);
    }

    #[test]
    fn a_portal_counts_only_with_an_account_or_role() {
        let base = |more: &str| {
            let config = format!("[default]\nsso_start_url = https://portal.invalid\nsso_region = eu-west-1\n{more}");
            Profiles::parse(config, String::new()).unwrap().follow("default").map(|(base, _)| base)
        };
        let keys = "aws_access_key_id = id\naws_secret_access_key = secret\n";
        assert!(matches!(base(keys), Ok(Base::Keys { .. })));
        assert!(matches!(base("credential_process = helper\n"), Ok(Base::Process(_))));
        assert!(matches!(base(&format!("{keys}sso_account_id = 1\nsso_role_name = ops\n")), Ok(Base::Sso(_))));
        assert!(base("").err().unwrap().reason.contains("no sso_account_id"));
    }

    #[test]
    fn a_profile_that_leads_nowhere_says_why() {
        for (name, why) in [("round", "its own source"), ("machine", "instance metadata"), ("gone", "does not exist")] {
            assert!(follow(name).unwrap_err().contains(why), "{name}");
        }
        let broken = Profiles::parse(String::new(), "[a]\nhunter2\n".into()).err().unwrap();
        assert!(!broken.reason.contains("hunter2"));
    }
}
