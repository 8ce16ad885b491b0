//! An EKS token: a signed request for STS to say who we are, which the cluster sends on.

use std::time::Duration;

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign};
use aws_sigv4::sign::v4;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use url::Url;

use crate::{Error, Kind, Result, Token};

/// EKS takes a token for 15 minutes, whatever its signature says.
const LIFE: SignedDuration = SignedDuration::from_mins(14);
const PARTITIONS: [(&str, &str); 6] = [
    ("cn-", "amazonaws.com.cn"),
    ("eusc-", "amazonaws.eu"),
    ("us-iso-", "c2s.ic.gov"),
    ("us-isob-", "sc2s.sgov.gov"),
    ("eu-isoe-", "cloud.adc-e.uk"),
    ("us-isof-", "csp.hci.ic.gov"),
];

/// The domain of a region's services.
pub fn domain(region: &str) -> &'static str {
    PARTITIONS.iter().find(|(prefix, _)| region.starts_with(prefix)).map_or("amazonaws.com", |partition| partition.1)
}

pub fn eks_token(credentials: &Credentials, region: &str, cluster: &str, now: Timestamp) -> Result<Token> {
    let is_name = !cluster.is_empty() && cluster.chars().all(|c| c.is_ascii_graphic());
    let url = presign(credentials, region, cluster, now).filter(|_| is_name);
    let url = url.ok_or_else(|| Error::new(Kind::Settings, format!("“{cluster}” is not the name of a cluster")))?;
    let expiry = credentials.expiry().and_then(|expiry| Timestamp::try_from(expiry).ok());
    Ok(Token {
        secret: format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(url.as_str())).into(),
        until: expiry.unwrap_or(Timestamp::MAX).min(now + LIFE),
    })
}

fn presign(credentials: &Credentials, region: &str, cluster: &str, now: Timestamp) -> Option<Url> {
    let url = format!("https://sts.{region}.{}/?Action=GetCallerIdentity&Version=2011-06-15", domain(region));
    let mut settings = SigningSettings::default();
    settings.signature_location = SignatureLocation::QueryParams;
    settings.expires_in = Some(Duration::from_secs(60));
    let identity = credentials.clone().into();
    let params = v4::SigningParams::builder().identity(&identity).region(region).name("sts");
    let params = params.time(now.into()).settings(settings).build().ok()?.into();
    let headers = [("x-k8s-aws-id", cluster)].into_iter();
    let request = SignableRequest::new("GET", url.as_str(), headers, SignableBody::Bytes(&[])).ok()?;
    let (signed, _) = sign(request, &params).ok()?.into_parts();
    let mut url = Url::parse(&url).ok()?;
    url.query_pairs_mut().extend_pairs(signed.params().iter().map(|(name, value)| (*name, value.as_ref())));
    Some(url)
}
