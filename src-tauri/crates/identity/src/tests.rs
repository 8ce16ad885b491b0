use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fitout_platform::files::scratch_folder;
use jiff::{SignedDuration, Timestamp};
use secrecy::ExposeSecret;

use crate::aws::{Credentials, eks_token};
use crate::azure::Environment;
use crate::cache::Cache;
use crate::{Token, TokenRequest, http, in_seconds};

fn signed_url(credentials: &Credentials, region: &str, now: Timestamp) -> (String, Timestamp) {
    let token = eks_token(credentials, region, "demo", now).unwrap();
    let url = token.secret.expose_secret().strip_prefix("k8s-aws-v1.").unwrap();
    (String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(url).unwrap()).unwrap(), token.until)
}

#[test]
fn an_eks_token_has_the_signature_that_the_aws_cli_gives() {
    let now = "2025-01-01T00:00:00Z".parse().unwrap();
    let (url, until) = signed_url(&Credentials::new("AKIDEXAMPLE", "secret", None, None, "test"), "us-west-2", now);
    assert!(url.starts_with("https://sts.us-west-2.amazonaws.com/?Action=GetCallerIdentity&Version=2011-06-15&"));
    assert!(url.contains("X-Amz-Signature=569eeddebc5d17f1ff481cf7b3852dcac299e30a15acdc2073c6cc88fbbf8256"), "{url}");
    assert_eq!(until, now + SignedDuration::from_mins(14));
}

#[test]
fn an_eks_token_is_for_its_partition_and_ends_with_its_credentials() {
    let expiry = Timestamp::UNIX_EPOCH + SignedDuration::from_mins(3);
    let credentials = Credentials::new("id", "secret", Some("a+b/c=".into()), Some(expiry.into()), "test");
    for (region, host) in [
        ("cn-north-1", "sts.cn-north-1.amazonaws.com.cn"),
        ("us-gov-west-1", "sts.us-gov-west-1.amazonaws.com"),
        ("eusc-de-east-1", "sts.eusc-de-east-1.amazonaws.eu"),
        ("us-isob-east-1", "sts.us-isob-east-1.sc2s.sgov.gov"),
    ] {
        let (url, until) = signed_url(&credentials, region, Timestamp::UNIX_EPOCH);
        assert!(url.starts_with(&format!("https://{host}/")) && url.contains("Token=a%2Bb%2Fc%3D"), "{url}");
        assert_eq!(until, expiry);
    }
}

#[test]
fn a_request_is_read_back_from_its_own_words() {
    for line in [
        "eks --cluster a --region r --profile p --role-arn arn:aws:iam::1:role/x --external-id e",
        "aks --login device-code --tenant-id t --client-id c --server-id s --environment china",
        "aks --login az --account a@b",
        "gke --key-file /k.json --impersonate a@b",
        "gke --credentials application-default",
    ] {
        assert_eq!(TokenRequest::parse(line.split(' ')).unwrap().words().join(" "), line);
    }
    assert_eq!(TokenRequest::parse(["gke", "--account=a", "--key-file=b"]), None);
}

#[test]
fn sovereign_clouds_are_known_by_each_of_their_names() {
    let management = |name| Environment::named(name).map(|cloud| cloud.management);
    assert_eq!(management(None), Ok("management.azure.com"));
    assert_eq!(management(Some("AzureUSGovernmentCloud")), Ok("management.usgovcloudapi.net"));
    assert_eq!(management(Some("china")), Ok("management.chinacloudapi.cn"));
    assert!(management(Some("german")).is_err());
    let authority = |name| Environment::named(Some(name)).unwrap().authority();
    assert_eq!(authority("AzureUSGovernment"), "https://login.microsoftonline.us");
    assert_eq!(authority("AzureChinaCloud"), "https://login.chinacloudapi.cn");
}

#[test]
fn credentials_go_only_over_https_or_to_loopback() {
    assert!(["https://login.invalid/token", "http://127.0.0.1:1/"].iter().all(|url| http::secure(url).is_ok()));
    assert!(["http://login.invalid/token", "file:///token", ""].iter().all(|url| http::secure(url).is_err()));
}

#[tokio::test]
async fn a_token_is_fetched_once_and_served_only_to_its_owner_until_it_ends() {
    let folder = scratch_folder().unwrap();
    let (cache, fetches) = (Cache(Some(folder.path().join("identity"))), AtomicU32::new(0));
    let fetch = || async {
        fetches.fetch_add(1, Ordering::Relaxed);
        Ok(Token::expiring("secret", in_seconds(3600)))
    };
    futures::future::join_all((0..20).map(|_| cache.get("api", "a".into(), fetch()))).await;
    assert_eq!(fetches.load(Ordering::Relaxed), 1);
    assert!(cache.read("api", "a").unwrap().until < in_seconds(3600 - 100));
    assert!(cache.read("api", "b").is_none() && cache.read("other", "a").is_none());

    cache.write("api", "a".into(), &Token::expiring("secret", in_seconds(0)));
    assert!(cache.read("api", "a").is_none());
}
