use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::remote::Remote;
use crate::settings::Settings;
use crate::survey::remotes_of;
use crate::{Consent, check_address};

#[test]
fn typed_addresses_stand_for_backend_settings() {
    let cases = [
        (
            "s3://team/net work/prod.tfstate?region=eu-west-1",
            "s3",
            json!({"bucket": "team", "key": "net work/prod.tfstate", "region": "eu-west-1"}),
        ),
        ("gs://team/clusters/", "gcs", json!({"bucket": "team", "prefix": "clusters", "only": null})),
        ("gs://team/clusters/eu.tfstate", "gcs", json!({"prefix": "clusters", "only": "eu"})),
        (
            "az://team/states/a/b.tfstate",
            "azurerm",
            json!({"storage_account_name": "team", "container_name": "states", "key": "a/b.tfstate"}),
        ),
        (
            "https://team.blob.core.chinacloudapi.cn/states/b",
            "azurerm",
            json!({"storage_account_name": "team", "environment": "china"}),
        ),
    ];
    for (address, kind, settings) in cases {
        let backend = Remote::of_address(Path::new(address)).unwrap().backend;
        assert_eq!(backend.kind, kind);
        settings
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(backend.config[name], *value, "{address}"));
    }
}

#[test]
fn a_workspace_is_known_by_its_own_object() {
    let name = |address: &str, prefix: Value| {
        let mut remote = Remote::of_address(Path::new(address)).unwrap();
        remote.backend.config["workspace_key_prefix"] = prefix;
        remote.state_name("prod").display().to_string()
    };
    assert_eq!(name("s3://team/key", Value::Null), "s3://team/env:/prod/key");
    assert_eq!(name("s3://team/key", "eu".into()), "s3://team/eu/prod/key");
    assert_eq!(name("gs://team", Value::Null), "gs://team/prod.tfstate");
    assert_eq!(name("az://team/states/key", Value::Null), "az://team/states/keyenv:prod");
}

#[test]
fn an_address_with_credentials_is_refused_without_repeating_it() {
    for address in [
        "s3://id:hunter2@team/key",
        "s3://team/key?secret_key=hunter2",
        "https://team.blob.core.windows.net/c/k?sig=hunter2",
        "ftp://team/key",
    ] {
        assert!(!check_address(Path::new(address)).unwrap_err().to_string().contains("hunter2"));
    }
}

#[test]
fn instance_metadata_is_told_from_other_hosts() {
    let allows = |host: &str| Settings(&json!({"endpoints": {"s3": host}})).check_hosts().is_ok();
    assert!(!["http://169.254.169.254/", "metadata.google.internal", "http://[fd00:ec2::254]"].into_iter().any(allows));
    assert!(["http://127.0.0.1:5000", "s3.invalid"].into_iter().all(allows));
}

#[test]
fn only_a_module_that_was_named_or_switched_on_may_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let point = |module: &str, config: Value| {
        fs::create_dir_all(root.join(module).join(".terraform")).unwrap();
        let pointer = json!({"version": 3, "backend": {"type": "s3", "config": config}});
        fs::write(root.join(module).join(".terraform/terraform.tfstate"), pointer.to_string()).unwrap();
    };
    point("net", json!({"bucket": "team"}));
    point("risky", json!({"bucket": "team", "shared_config_files": ["./aws-config"]}));
    let allowed = |source: &Path, switches: &[(&str, bool)]| {
        let consent = Consent {
            switches: switches.iter().map(|(module, is_on)| (root.join(module), *is_on)).collect(),
            is_for_all: false,
        };
        remotes_of(&fitout_terraform::scan(source), &consent).into_iter().map(|(_, is_on)| is_on).collect::<Vec<_>>()
    };
    assert_eq!(allowed(root, &[]), [false, false]);
    assert_eq!(allowed(root, &[("risky", true)]), [false, true]);
    assert_eq!(allowed(&root.join("net"), &[]), [true]);
    assert_eq!(allowed(&root.join("net"), &[("net", false)]), [false]);
    assert_eq!(allowed(&root.join("risky"), &[]), [false]);
}
