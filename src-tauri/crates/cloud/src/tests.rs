use fitout_kubeconfig::Block;
use fitout_terraform::{AwsSignIn, Cluster, EntraSignIn, Facts, Provider, SignIn};
use serde_json::{Value, json};

use crate::{Access, Auth, Choice, Error, Knowledge, Setup};

const CALLER: &str = "arn:aws:sts::111:assumed-role/Dev/session";

fn access(cluster: &Cluster, as_admin: bool) -> Result<Access, Error> {
    crate::access(cluster, as_admin, &Setup::default(), &Choice { auth: Some(Auth::Vendor), ..Choice::default() })
}

fn cluster(sign_in: SignIn) -> Cluster {
    let mut cluster = Cluster::default();
    cluster.endpoint = Block::from(&json!({"server": "https://dock.invalid", "certificate-authority-data": "Y2E="}));
    cluster.sign_in = Some(sign_in);
    cluster
}

fn stored(user: Value) -> SignIn {
    SignIn::Stored(Block::from(&user))
}

fn command(sign_in: SignIn) -> String {
    let access = access(&cluster(sign_in), false).unwrap();
    assert!(access.needs_approval.is_empty());
    let exec = access.connection.user.expose()["exec"].take();
    let words = [&exec["command"]].into_iter().chain(exec["args"].as_array().into_iter().flatten());
    words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_cloud_gets_its_vendor_s_plugin() {
    let aws = AwsSignIn { cluster: "prod".into(), region: Some("eu-west-1".into()), ..AwsSignIn::default() };
    assert_eq!(command(SignIn::Aws(aws)), "aws eks get-token --output json --cluster-name prod --region eu-west-1");
    assert_eq!(command(SignIn::Google), "gke-gcloud-auth-plugin");
    let entra = command(SignIn::Entra(EntraSignIn::default()));
    assert_eq!(entra, "kubelogin get-token --login azurecli --server-id 6dae42f8-4368-4678-94ff-3960e28e3630");
}

#[test]
fn a_name_from_state_cannot_become_a_flag_or_a_file() {
    for name in ["--endpoint-url=x", "file://secrets.txt", "a;b"] {
        let aws = SignIn::Aws(AwsSignIn { cluster: name.into(), ..AwsSignIn::default() });
        assert!(matches!(access(&cluster(aws), false), Err(Error::Malformed("cluster name"))), "{name}");
    }
}

#[test]
fn other_commands_and_local_files_need_approval() {
    let exec = json!({"command": "sh", "args": ["-c", "echo hi", "--client-secret=hunter~2", "--token", "hunter3"], "env": [{"name": "LD_PRELOAD", "value": "x.so"}]});
    let access = access(&cluster(stored(json!({"exec": exec, "tokenFile": "/keys/token"}))), false).unwrap();
    assert_eq!(
        access.needs_approval,
        ["Read the file /keys/token", "Run LD_PRELOAD=x.so sh -c 'echo hi' --client-secret=•••••••• --token ••••••••"]
    );
}

#[test]
fn admin_credentials_are_used_only_on_request() {
    let mut cluster = cluster(stored(json!({"token": "user"})));
    cluster.admin = Some(stored(json!({"token": "admin"})));
    let token = |cluster: &Cluster, as_admin| {
        access(cluster, as_admin).map(|access| access.connection.user.expose()["token"].take())
    };
    assert_eq!((token(&cluster, false).unwrap(), token(&cluster, true).unwrap()), ("user".into(), "admin".into()));
    cluster.sign_in = None;
    assert!(matches!(token(&cluster, false), Err(Error::OnlyAdmin(_))));
}

#[test]
fn a_missing_ca_or_plain_http_is_refused_rather_than_worked_around() {
    let mut cluster = cluster(SignIn::Google);
    cluster.endpoint.set("server", "http://dock.invalid");
    assert!(matches!(access(&cluster, false), Err(Error::Unencrypted(_))));
    cluster.endpoint.0.remove("certificate-authority-data");
    assert!(matches!(access(&cluster, false), Err(Error::Incomplete { .. })));
}

#[test]
fn legacy_entra_stays_with_kubelogin() {
    let entra = EntraSignIn { server_id: Some("own".into()), client_id: Some("app".into()), ..EntraSignIn::default() };
    let access = crate::access(&cluster(SignIn::Entra(entra)), false, &Setup::default(), &Choice::default()).unwrap();
    assert_eq!(access.connection.user.expose()["exec"]["args"][3], "--legacy");
}

#[test]
fn another_audience_needs_approval_with_either_plugin_and_is_never_taken_over() {
    let entra = EntraSignIn { server_id: Some("797f4846".into()), ..EntraSignIn::default() };
    let cluster = cluster(SignIn::Entra(entra));
    for auth in [None, Some(Auth::Vendor), Some(Auth::Fitout)] {
        let choice = Choice { auth, identity: Some("device-code".into()), role: None };
        let access = crate::access(&cluster, false, &Setup::default(), &choice).unwrap();
        assert!(matches!(&access.needs_approval[..], [asked] if asked.contains("797f4846")), "{auth:?}");
        assert_eq!(crate::replacement(&cluster, &access.connection.user), None);
    }
}

#[test]
fn a_vendor_s_plugin_is_replaced_by_the_same_identity_or_not_at_all() {
    let replaced = |sign_in, args: &str, env: Value| {
        let exec = json!({"command": "plugin", "args": args.split(' ').collect::<Vec<_>>(), "env": env});
        let request = crate::replacement(&cluster(sign_in), &Block::from(&json!({"exec": exec})));
        request.map(|request| request.words().join(" "))
    };
    let google = |env| replaced(SignIn::Google, "--account a@b --impersonate_service_account=c@d", env);
    assert_eq!(google(Value::Null).unwrap(), "gke --account a@b --impersonate c@d");
    assert_eq!(google(json!([{"name": "CLOUDSDK_CONFIG", "value": "other"}])), None);
    let entra = |args| replaced(SignIn::Entra(EntraSignIn::default()), args, Value::Null);
    assert_eq!(entra("--login azurecli").unwrap(), "aks --login az");
    assert_eq!(entra("--login msi"), None);
}

#[test]
fn an_identity_that_follows_the_shell_says_so() {
    let reason = |name| {
        let request = fitout_identity::TokenRequest::Gke(crate::gke::named(name));
        crate::Candidate::new(request, None).reason
    };
    assert!(reason("active").unwrap().contains("follows"));
    assert_eq!(reason("a@b"), None);
}

#[test]
fn a_sovereign_cloud_is_told_from_the_host() {
    let mut cluster = cluster(SignIn::Entra(EntraSignIn::default()));
    cluster.endpoint.set("server", "https://dock.hcp.chinanorth3.cx.prod.service.azk8s.cn:443");
    let choice = Choice { identity: Some("device-code".into()), ..Choice::default() };
    let words = crate::propose(&cluster, &Setup::default(), &choice).unwrap().chosen.request.words();
    assert_eq!(words.join(" "), "aks --login device-code --environment china");
}

fn refusal(mode: &str, kind: &str, attributes: Value) -> crate::Advice {
    let resource = |kind, attributes| json!({"mode": "managed", "type": kind, "name": "this", "instances": [{"attributes": attributes}]});
    let own = resource("aws_eks_cluster", json!({"access_config": [{"authentication_mode": mode}]}));
    let facts =
        Facts::parse(&json!({"version": 4, "resources": [own, resource(kind, attributes)]}).to_string()).unwrap();
    let mut cluster = Cluster::default();
    (cluster.name, cluster.address, cluster.provider) =
        ("${dock}".into(), "aws_eks_cluster.this".into(), Provider::Eks);
    Knowledge { cluster: &cluster, facts: Some(&facts), live: None }.not_admitted(CALLER)
}

#[test]
fn a_caller_is_matched_to_an_access_entry_whatever_its_path() {
    let entry = |arn| refusal("API", "aws_eks_access_entry", json!({"cluster_name": "${dock}", "principal_arn": arn}));
    assert!(entry("arn:aws:iam::111:role/aws-reserved/sso/Dev").message.contains("though it has an access entry"));
    let missing = entry("arn:aws:iam::222:role/Dev");
    assert!(missing.message.contains("arn:aws:iam::111:role/Dev has no access entry"));
    assert!(missing.terraform.unwrap().contains(r#"cluster_name  = "$${dock}""#));
}

#[test]
fn aws_auth_is_read_where_the_cluster_uses_it() {
    let map =
        |arn: &str| json!({"metadata": [{"name": "aws-auth"}], "data": {"mapRoles": format!("- rolearn: {arn}")}});
    let mapped = |arn| refusal("CONFIG_MAP", "kubernetes_config_map_v1_data", map(arn));
    assert!(mapped("arn:aws:iam::111:role/team/Dev").message.contains("with a path"));
    let missing = mapped("arn:aws:iam::111:role/Ops");
    assert!(missing.message.ends_with("is not in aws-auth. It admits role/Ops."));
    assert!(missing.terraform.unwrap().contains(r#"rolearn  = "arn:aws:iam::111:role/Dev""#));
}
