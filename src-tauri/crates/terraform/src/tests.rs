use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::{AuthKind, AwsSignIn, Cause, Cluster, Provider, SignIn, state};

const PEM: &str = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n";

fn base64(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

fn parse(text: &str) -> Result<Vec<Cluster>, Cause> {
    state::parse(text, Path::new("/infra/terraform.tfstate")).map(|state| state.clusters)
}

pub fn state_of(resources: &[Value], outputs: &Value) -> String {
    let outputs: Value = outputs
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.clone(), json!({"value": value})))
        .collect();
    json!({"version": 4, "serial": 1, "outputs": outputs, "resources": resources}).to_string()
}

fn only(resources: &[Value], outputs: Value) -> Cluster {
    let mut clusters = parse(&state_of(resources, &outputs)).unwrap();
    assert_eq!(clusters.len(), 1, "{clusters:#?}");
    clusters.remove(0)
}

fn resource(kind: &str, attributes: Value) -> Value {
    json!({"mode": "managed", "type": kind, "name": "this", "instances": [{"attributes": attributes}]})
}

pub fn eks(name: &str, id: &str) -> Value {
    let attributes = json!({
        "name": name,
        "arn": format!("arn:aws:eks:eu-west-1:111122223333:cluster/{name}"),
        "endpoint": format!("https://{id}.gr7.eu-west-1.eks.amazonaws.com"),
        "certificate_authority": [{"data": base64(PEM)}],
    });
    resource("aws_eks_cluster", attributes)
}

pub fn kubeconfig(server: &str, user_name: &str, user: Value) -> String {
    fitout_yaml::to_text(&json!({
        "clusters": [{"name": "dock", "cluster": {"server": server, "certificate-authority-data": base64(PEM)}}],
        "contexts": [{"name": "me@dock", "context": {"cluster": "dock", "user": user_name}}],
        "users": [{"name": user_name, "user": user}],
    }))
}

fn certificate() -> Value {
    json!({"client-certificate-data": base64(PEM), "client-key-data": base64(PEM)})
}

#[test]
fn a_cluster_seen_four_times_is_one_and_keeps_the_profile_its_kubeconfig_names() {
    let server = "https://AB12.gr7.eu-west-1.eks.amazonaws.com";
    let exec = json!({"command": "./bin/aws", "args": ["eks", "get-token", "--cluster-name=prod"], "env": [{"name": "AWS_PROFILE", "value": "ops"}]});
    let mut stale = eks("prod", "OLD");
    stale["mode"] = "data".into();
    let mut managed = eks("prod", "AB12");
    managed["module"] = "module.eks[\"a.b\"]".into();
    managed["instances"][0]["index_key"] = 0.into();
    let cluster = only(
        &[stale, managed],
        json!({"config": kubeconfig(server, "u", json!({"exec": exec})), "cluster_endpoint": server}),
    );

    assert_eq!(
        (cluster.address.as_str(), cluster.server()),
        ("module.eks[\"a.b\"].aws_eks_cluster.this[0]", Some(server))
    );
    let expected = AwsSignIn {
        cluster: "prod".into(),
        region: Some("eu-west-1".into()),
        profile: Some("ops".into()),
        ..AwsSignIn::default()
    };
    assert_eq!(cluster.sign_in, Some(SignIn::Aws(expected)));
}

#[test]
fn deposed_objects_are_skipped_and_tainted_ones_flagged() {
    let mut cluster = eks("prod", "NEW");
    let mut deposed = eks("prod", "OLD")["instances"][0].take();
    deposed["deposed"] = "00a1".into();
    cluster["instances"][0]["status"] = "tainted".into();
    cluster["instances"].as_array_mut().unwrap().insert(0, deposed);
    let cluster = only(&[cluster], json!({}));
    assert!(cluster.tainted && cluster.server().unwrap().contains("NEW"));
}

#[test]
fn awscc_and_outposts_clusters_are_read() {
    let attributes = json!({
        "name": "edge", "arn": "arn:aws-us-gov:eks:us-gov-west-1:111122223333:cluster/edge", "endpoint": "https://edge.invalid",
        "certificate_authority_data": base64(PEM), "outpost_config": {"outpost_arns": []}, "cluster_id": "0a1b",
    });
    let cluster = only(&[resource("awscc_eks_cluster", attributes)], json!({}));
    let expected = AwsSignIn {
        cluster: "0a1b".into(),
        is_outpost_id: true,
        region: Some("us-gov-west-1".into()),
        ..AwsSignIn::default()
    };
    assert_eq!((cluster.missing(), cluster.sign_in), (vec![], Some(SignIn::Aws(expected))));
}

#[test]
fn gke_takes_the_endpoint_that_can_be_reached_and_never_the_legacy_certificate() {
    let gke = |name: &str, is_private: bool, dns_is_open: bool| {
        let attributes = json!({
            "name": name, "project": "p", "location": "europe-west4", "endpoint": "192.0.2.2",
            "master_auth": [{"cluster_ca_certificate": base64(PEM), "client_certificate": base64(PEM), "client_key": base64(PEM)}],
            "private_cluster_config": [{"enable_private_endpoint": is_private}],
            "control_plane_endpoints_config": [{"dns_endpoint_config": [{"endpoint": "gke-1.europe-west4.gke.goog", "allow_external_traffic": dns_is_open}]}],
        });
        resource("google_container_cluster", attributes)
    };
    let clusters =
        parse(&state_of(&[gke("a", false, true), gke("b", true, false), gke("c", true, true)], &json!({}))).unwrap();
    let seen: Vec<_> =
        clusters.iter().map(|cluster| (cluster.server().unwrap(), cluster.ca().is_some(), cluster.auth())).collect();
    let by_ip = ("https://192.0.2.2", true, AuthKind::Gcp);
    assert_eq!(seen, [by_ip, by_ip, ("https://gke-1.europe-west4.gke.goog", false, AuthKind::Gcp)]);
    assert!(clusters.iter().all(|cluster| cluster.missing().is_empty()));
}

#[test]
fn aks_keeps_admin_credentials_apart() {
    let server = "https://dock.hcp.westeurope.azmk8s.io:443";
    let kubelogin =
        json!({"exec": {"command": "kubelogin", "args": ["get-token", "--server-id", "s", "--login", "devicecode"]}});
    let (user, admin) = (
        kubeconfig(server, "clusterUser_rg_dock", kubelogin),
        kubeconfig(server, "clusterAdmin_rg_dock", certificate()),
    );
    let attributes = json!({"name": "dock", "kube_config_raw": user, "kube_admin_config_raw": admin});
    let from_resource = only(&[resource("azurerm_kubernetes_cluster", attributes)], json!({}));
    for cluster in [from_resource, only(&[], json!({"a": admin, "b": user}))] {
        assert_eq!((cluster.provider, cluster.auth(), cluster.admin.is_some()), (Provider::Aks, AuthKind::Entra, true));
    }
    assert_eq!(only(&[], json!({"config": admin})).sign_in, None);
}

#[test]
fn an_azapi_cluster_is_completed_by_its_credentials_action() {
    let id = "/subscriptions/0/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/dock";
    let kind = "Microsoft.ContainerService/managedClusters@2025-01-01";
    let output = json!({"properties": {"fqdn": "dock.hcp.westeurope.azmk8s.io"}}).to_string();
    let cluster = resource(
        "azapi_resource",
        json!({"type": kind, "id": id, "name": "dock", "location": "West Europe", "output": output}),
    );
    assert_eq!(only(std::slice::from_ref(&cluster), json!({})).missing(), ["CA certificate", "credentials"]);

    let config = base64(&kubeconfig("https://dock.hcp.westeurope.azmk8s.io:443", "clusterUser_rg_dock", certificate()));
    let output = json!({"value": {"kubeconfigs": [{"value": config}]}, "type": ["object", {}]});
    let action =
        json!({"action": "listClusterUserCredential", "resource_id": id.to_lowercase(), "sensitive_output": output});
    let cluster = only(&[resource("azapi_resource_action", action), cluster], json!({}));
    assert_eq!(
        (cluster.missing(), cluster.auth(), cluster.location.as_deref()),
        (vec![], AuthKind::ClientCert, Some("westeurope"))
    );
    assert_eq!(cluster.address, "azapi_resource.this");
}

#[test]
fn a_kubeconfig_is_found_wherever_it_is_held() {
    let config = kubeconfig("https://dock.invalid", "u", json!({"token": "t"}));
    let remote = json!({"outputs": {"value": {"k": config}, "type": ["object", {}]}});
    let places = [
        (only(&[], json!({"x": {"eu.1": [base64(&config)]}})), "output.x[\"eu.1\"][0]"),
        (only(&[resource("terraform_remote_state", remote)], json!({})), "terraform_remote_state.this.outputs.k"),
        (only(&[resource("local_sensitive_file", json!({"content": config}))], json!({})), "local_sensitive_file.this"),
        (
            only(&[resource("linode_lke_cluster", json!({"kubeconfig": base64(&config)}))], json!({})),
            "linode_lke_cluster.this",
        ),
        (parse(&format!("<<EOT\n{config}\nEOT\n")).unwrap().remove(0), "terraform.tfstate"),
    ];
    for (cluster, address) in places {
        assert_eq!(
            (cluster.name.as_str(), cluster.auth(), cluster.address.as_str()),
            ("dock", AuthKind::Token, address)
        );
    }
}

#[test]
fn a_kubeconfig_that_skips_tls_checks_lacks_its_ca() {
    let config = kubeconfig("https://dock.invalid", "u", json!({"token": "t"}));
    let config =
        config.replace(&format!("certificate-authority-data: {}", base64(PEM)), "insecure-skip-tls-verify: true");
    let cluster = only(&[], json!({"kubeconfig": config}));
    assert_eq!((cluster.missing(), cluster.endpoint.get("insecure-skip-tls-verify")), (vec!["CA certificate"], None));
}

#[test]
fn loose_outputs_are_paired_by_name_and_a_database_is_no_cluster() {
    let outputs = json!({
        "blue_cluster_endpoint": "https://B1.gr7.eu-west-1.eks.amazonaws.com", "blue_cluster_name": "blue", "blue_cluster_ca_data": base64(PEM),
        "green_cluster_endpoint": "https://C2.gr7.cn-north-1.eks.amazonaws.com.cn", "name": "shop",
        "gke_endpoint": "192.0.2.7", "gke_ca_certificate": PEM, "gke_cluster_name": "grey",
        "db_endpoint": "db.eu-west-1.rds.amazonaws.com:5432", "db_ca_cert": PEM,
        "oidc_endpoint": "https://oidc.eks.eu-west-1.amazonaws.com/id/B1",
    });
    let clusters = parse(&state_of(&[], &outputs)).unwrap();
    let seen: Vec<_> =
        clusters.iter().map(|cluster| (cluster.name.as_str(), cluster.provider, cluster.missing())).collect();
    let green = ("green", Provider::Eks, vec!["CA certificate", "cluster name"]);
    assert_eq!(seen, [("blue", Provider::Eks, vec![]), ("grey", Provider::Gke, vec![]), green]);
}

#[test]
fn the_popular_modules_outputs_give_the_right_name_and_cloud() {
    let (eks, aks) = ("https://B1.gr7.eu-west-1.eks.amazonaws.com", "https://a.hcp.westeurope.azmk8s.io:443");
    let cases = [
        (
            json!({"cluster_endpoint": eks, "cluster_id": "prod", "name": "my-vpc", "kubeconfig-certificate-authority-data": base64(PEM)}),
            AuthKind::AwsIam,
        ),
        (
            json!({"eks_cluster_endpoint": eks, "eks_cluster_name": "prod", "eks_ca": PEM, "cluster_arn": "arn:aws:ecs:eu-west-1:1:cluster/batch"}),
            AuthKind::AwsIam,
        ),
        (
            json!({"cluster_endpoint": eks, "cluster_name": "prod", "cluster_ca": PEM, "api_token": "for-another-service"}),
            AuthKind::AwsIam,
        ),
        (
            json!({"endpoint": "192.0.2.7", "ca_certificate": PEM, "cluster_id": "projects/p/locations/l/clusters/prod"}),
            AuthKind::Gcp,
        ),
        (
            json!({"kubernetes_endpoint": "192.0.2.7", "ca_certificate": PEM, "cluster_name": "prod", "client_token": base64("ya29.x")}),
            AuthKind::Gcp,
        ),
        (
            json!({"aks_name": "prod", "host": aks, "admin_host": aks, "cluster_ca_certificate": PEM, "client_certificate": PEM, "client_key": PEM, "cluster_portal_fqdn": "a.portal.hcp.westeurope.azmk8s.io"}),
            AuthKind::ClientCert,
        ),
        (
            json!({"cluster_endpoint": "https://k8s.invalid", "cluster_name": "prod", "cluster_ca": PEM, "client_certificate": PEM, "client_key": PEM, "project_id": "p"}),
            AuthKind::ClientCert,
        ),
    ];
    for (outputs, auth) in cases {
        let cluster = only(&[], outputs.clone());
        assert_eq!((cluster.name.as_str(), cluster.auth(), cluster.missing()), ("prod", auth, vec![]), "{outputs}");
    }
}

#[test]
fn neither_a_database_nor_another_service_s_token_is_taken_for_the_cluster_s() {
    let aurora = json!({"cluster_endpoint": "db.invalid", "cluster_ca_cert": "rds-ca-rsa2048-g1"});
    assert_eq!(parse(&state_of(&[], &aurora)).unwrap(), []);
    let outputs =
        json!({"cluster_endpoint": "https://k8s.invalid", "cluster_ca": PEM, "api_token": "for-another-service"});
    assert_eq!(only(&[], outputs).missing(), ["credentials"]);
}

#[test]
fn printed_outputs_may_be_named_like_the_fields_of_a_state() {
    let printed = |value: Value| json!({"sensitive": true, "type": "string", "value": value});
    let config = kubeconfig("https://dock.invalid", "u", certificate());
    let text = json!({"version": printed("1.34".into()), "resources": printed(config.into())}).to_string();
    assert_eq!(parse(&text).unwrap()[0].address, "output.resources");
}

#[test]
fn a_broken_file_names_its_cause_and_quotes_nothing() {
    let deep = state_of(&[], &json!({"x": "DEEP"})).replace("\"DEEP\"", &("[".repeat(100_000) + &"]".repeat(100_000)));
    let cases = [
        ("{\n\"version\": 4, \"resources\": [", "ends early, at line 2"),
        ("{\"version\": 4,\n<<<<<<< HEAD", "not valid JSON (key must be a string at line 2"),
        (r#"{"version": 4, "resources": "hunter2"}"#, "line 1 does not hold what Terraform writes"),
        ("[4]", "neither Terraform state nor"),
        (r#"{"version": 5}"#, "format version 5"),
        (r#"{"serial": 1, "encryption_version": "v0", "encrypted_data": "hunter2"}"#, "encrypted"),
        (&deep, "recursion limit"),
    ];
    for (text, cause) in cases {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
#[ignore = "needs the corpus that FITOUT_CORPUS names"]
fn every_state_in_the_corpus_gives_its_expected_clusters() {
    let folder = PathBuf::from(std::env::var_os("FITOUT_CORPUS").unwrap()).join("states");
    // Its hosts end in `.invalid` so that nothing can reach them, and reading reaches nothing.
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap().replace(".invalid", "");
    let cases: Vec<Value> = serde_json::from_str(&read("expected.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let file = case["file"].as_str().unwrap();
        let mut clusters = parse(&read(file)).unwrap();
        clusters.sort_by_key(|cluster| (json!(cluster.provider).to_string(), cluster.name.clone()));
        let expected = case["clusters"].as_array().unwrap();
        assert_eq!(clusters.len(), expected.len(), "{file}: {clusters:#?}");
        for (cluster, expected) in clusters.iter().zip(expected) {
            let seen = json!([cluster.provider, cluster.name, cluster.location, cluster.server(), cluster.auth()]);
            assert_eq!(
                seen,
                json!(["provider", "name", "location", "server", "auth"].map(|key| &expected[key])),
                "{file}"
            );
            let flags = [
                cluster.tainted,
                cluster.admin.is_some(),
                !cluster.missing().is_empty(),
                cluster.ca().is_none() && cluster.publicly_trusted,
            ];
            assert_eq!(
                flags,
                ["tainted", "also_available", "incomplete", "use_cluster_ca"].map(|key| expected.get(key).is_some()),
                "{file}"
            );
        }
    }
}
