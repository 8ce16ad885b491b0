use super::{check, check_all};

fn provisioners(bodies: &[&str]) -> String {
    let blocks: String = bodies.iter().map(|body| format!("provisioner \"local-exec\" {{\n{body}\n}}\n")).collect();
    format!("resource \"null_resource\" \"charts\" {{\n{blocks}}}\n")
}

const INSTALL: &str = r#"command = "helm install web ./web""#;

#[test]
fn kubeconfig_set_for_later_provisioners() {
    for setter in [
        r#""export KUBECONFIG=${path.module}/kubeconfig""#,
        r#""set KUBECONFIG=C:\\infra\\kube config""#,
        r#""$env:KUBECONFIG = '${local_file.config.filename}'""#,
        r#""KUBECONFIG=./k; echo done""#,
        r#""export KUBECONFIG=./k && kubectl get nodes""#,
    ] {
        let report = check(&provisioners(&[&format!("command = {setter} # <- local-exec-kubeconfig"), INSTALL]));
        assert!(report.findings[0].hint.contains("stack"));
    }
    let setter = provisioners(&["command = local.use # <- local-exec-kubeconfig"]).replace("charts", "use");
    check(&format!("locals {{ use = \"export KUBECONFIG=k\" }}\n{setter}{}", provisioners(&[INSTALL])));
}

#[test]
fn kubeconfig_that_reaches_its_commands() {
    let setter = r#"command = "export KUBECONFIG=./k""#;
    for bodies in [
        &[r#"command = "export KUBECONFIG=./k && helm install web ./web""#][..],
        &["command = <<EOT\n  export KUBECONFIG=./k\n  helm install web ./web\nEOT", r#"command = "echo done""#],
        &[r#"command = "KUBECONFIG=./k helm install a ./a""#, INSTALL],
        &[r#"command = "export KUBECONFIG=~/.kube/config""#, INSTALL],
        &[r##"command = "# export KUBECONFIG=./k""##, INSTALL],
        &[r#"command = "echo 'export KUBECONFIG=./k'""#, INSTALL],
        &[INSTALL, setter],
        &[setter, r#"command = "helm --kubeconfig ./k install web ./web""#],
        &[setter, &format!("{INSTALL}\nenvironment = {{ KUBECONFIG = \"./k\" }}")],
        &[setter, &format!("{INSTALL}\nenvironment {{\nKUBECONFIG = \"./k\"\n}}")],
        &[setter, &format!("{INSTALL}\nwhen = \"destroy\"")],
    ] {
        check(&provisioners(bodies));
    }
}

#[test]
fn git_bash_as_the_interpreter() {
    let with = |interpreter: &str| provisioners(&[&format!("{INSTALL}\ninterpreter = {interpreter}")]);
    check(&with(r#"["C:\\Program Files\\Git\\git-bash.exe", "-c"] # <- local-exec-kubeconfig"#));
    let variable = "variable \"shell\" { default = \"C:/Git/Git-Bash.EXE\" }\n";
    check(&(variable.to_owned() + &with(r#"["${var.shell}"] # <- local-exec-kubeconfig"#)));
    check(&with(r#"["C:/Program Files/Git/bin/bash.exe", "-c"]"#));
    check(&with(r#"["C:/git-bash/bin/bash.exe"]"#));
}

const GKE: &str = "resource \"google_container_cluster\" \"main\" {\n}\n";
const CERTIFICATE: &str = "base64decode(google_container_cluster.main.master_auth[0].client_certificate)";
const FOUND: &str = "# <- gke-client-certificate";

#[test]
fn the_legacy_certificate_of_gke() {
    let old = "\"${base64decode(google_container_cluster.main.master_auth.0.client_certificate)}\"";
    for provider in [
        format!("provider \"kubernetes\" {{\nclient_certificate = {CERTIFICATE} {FOUND}\n}}"),
        format!("provider \"helm\" {{\nkubernetes {{\nclient_certificate = {old} {FOUND}\n}}\n}}"),
        format!("provider \"helm\" {{\nkubernetes = {{\nhost = 1\nclient_certificate = {CERTIFICATE} {FOUND}\n}}\n}}"),
    ] {
        check(&format!("{GKE}{provider}"));
        check(&format!("{GKE}{provider}").replace("resource", "data").replace("(google", "(data.google"));
    }
    check_all(&[
        (
            "main.tf",
            &format!(
                "module \"gke\" {{ source = \"./gke\" }}\nprovider \"kubernetes\" {{\nclient_certificate = module.gke.auth.client_certificate {FOUND}\n}}"
            ),
        ),
        ("gke/main.tf", &format!("{GKE}output \"auth\" {{ value = google_container_cluster.main.master_auth[0] }}")),
    ]);
}

#[test]
fn certificates_that_work() {
    let provider = |more: &str| format!("provider \"kubernetes\" {{\nclient_certificate = {CERTIFICATE}\n{more}\n}}\n");
    check(&(GKE.to_owned() + &provider("token = data.google_client_config.me.access_token")));
    check(&(GKE.replace('}', "enable_legacy_abac = true\n}") + &provider("")));
    let binding =
        "resource \"kubernetes_cluster_role_binding\" \"a\" {\nsubject {\nkind = \"User\"\nname = \"client\"\n}\n}";
    check(&format!("{GKE}{}{binding}", provider("")));
    check(&(GKE.to_owned() + &provider("")).replace("google_container_cluster", "azurerm_kubernetes_cluster"));
    check(&(GKE.to_owned() + &provider("")).replace("client_certificate", "cluster_ca_certificate"));
}

#[test]
fn the_legacy_certificate_through_remote_state() {
    let output = format!("output \"cert\" {{ value = {CERTIFICATE} }}\n");
    let backend = "terraform {\nbackend \"gcs\" {\nbucket = \"b\"\nprefix = \"p\"\n}\n}\n";
    for (state, reference) in [
        ("backend = \"local\"\nconfig = { path = \"../base/terraform.tfstate\" }", "outputs.cert"),
        ("backend = \"gcs\"\nconfig {\nbucket = \"b\"\nprefix = \"p\"\n}", "cert"),
    ] {
        let consumer = format!(
            "data \"terraform_remote_state\" \"base\" {{\n{state}\n}}\nprovider \"kubernetes\" {{\n\
             client_certificate = data.terraform_remote_state.base.{reference} {FOUND}\n}}"
        );
        let producer = format!("{backend}{GKE}{output}");
        check_all(&[("main.tf", &consumer), ("../base/main.tf", &producer)]);
        let (quiet, aks) = (consumer.replace(FOUND, ""), producer.replace("google_container", "azurerm_kubernetes"));
        check_all(&[("main.tf", &quiet), ("../base/main.tf", &aks)]);
        check(&quiet);
    }
}

#[test]
fn what_is_left_of_helm_2() {
    let report =
        check("provider \"helm\" {\nservice_account = \"tiller\" # <- helm-tiller\ninstall_tiller = \"true\"\n}");
    assert!(report.findings[0].hint.starts_with("Remove `service_account` and `install_tiller`"));
    check(&provisioners(&[r#"command = "helm init --wait" # <- helm-tiller"#]));

    check("provider \"helm\" {\ndebug = true\nkubernetes {\nclient_key = \"\"\n}\n}\n# install_tiller = true");
    check("resource \"helm_release\" \"a\" {\nnamespace = \"tiller\"\nmax_history = 3\n}");
    check(&provisioners(&[r#"command = "helm install init ./init""#]));
}

/// The message for an update with this array, where this version is locked.
fn azapi(version: Option<&str>, constraint: &str, array: &str) -> Option<String> {
    let lock =
        version.map(|version| format!("provider \"registry.terraform.io/azure/azapi\" {{ version = \"{version}\" }}"));
    let messages = ["{ properties = { ipConfigurations = @ } }", "jsonencode({ properties = { ipConfigurations = @ } })"].map(|body| {
        let code = format!(
            "terraform {{\nrequired_providers {{\nazapi = {{ source = \"Azure/azapi\", version = \"{constraint}\" }}\n}}\n}}\n\
             resource \"azurerm_network_interface\" \"a\" {{\nip_configuration {{ name = \"first\" }}\n}}\n\
             resource \"azapi_update_resource\" \"a\" {{\nresource_id = azurerm_network_interface.a.id\nbody = {}\n}}",
            body.replace('@', array)
        );
        let files = [("main.tf", code.as_str()), (".terraform.lock.hcl", lock.as_deref().unwrap_or_default())];
        super::with_files(&files, |root, inputs| crate::inspect(&root, &inputs).findings.pop().map(|found| found.message))
    });
    assert_eq!(messages[0], messages[1]);
    messages[0].clone()
}

#[test]
fn arrays_that_azapi_merges_by_version() {
    let (new, live) = ("[{ name = \"second\" }]", "concat(data.azapi_resource.a.output.ips, [{ name = \"second\" }])");
    let says = |message: Option<String>, words| {
        assert!(message.as_ref().is_some_and(|text| text.contains(words)), "{message:?}")
    };
    says(azapi(Some("2.4.0"), "", new), "replaces");
    says(azapi(Some("2.8.1"), "", new), "drops");
    says(azapi(Some("2.5.0"), "", live), "drops");
    says(azapi(None, ">= 1.0", new), "No azapi version is locked");
    says(azapi(Some("2.10.0"), "", "[{ value = \"10.0.0.1\" }]"), "no name");

    assert_eq!(azapi(Some("2.10.0"), "", new), None);
    assert_eq!(azapi(None, "~> 2.9", new), None);
    assert_eq!(azapi(Some("2.4.0"), "", live), None);
    assert_eq!(azapi(Some("2.4.0"), "", "[{ name = \"first\" }, { name = \"second\" }]"), None);
    assert_eq!(azapi(Some("2.6.0"), "", "[{ name = \"first\", primary = true }]"), None);
    assert_eq!(azapi(Some("2.4.0"), "", "[\"10.0.0.1\"]"), None);
}

#[test]
fn overrides_of_providers_in_use() {
    let code = ("main.tf", "resource \"aws_vpc\" \"a\" {}\nresource \"random_id\" \"a\" {}");
    let binary = ("bin/terraform-provider-aws_v9", "");
    let config = |entry: &str, more: &str| {
        format!(
            "credentials \"a\" {{ token = \"{{\" }}\nprovider_installation {{\n  dev_overrides {{\n{entry}\n  }}\n{more}\n}}"
        )
    };
    let entry = "\"HashiCorp/aws\" = \"bin\" # <- dev-overrides";

    let report = check_all(&[code, binary, ("terraformrc", &config(entry, "direct {}"))]);
    assert!(report.findings[0].hint.contains("terraform-provider-aws_v9 really runs"));
    let report = check_all(&[code, ("bin/terraform-provider-awscc", ""), ("terraformrc", &config(entry, "direct {}"))]);
    assert!(report.findings[0].message.contains("holds no terraform-provider-aws,"));
    let bare = config("\"a/b\" = \"bin\"", "/* direct {} */").replace("overrides {", "overrides { # <- dev-overrides");
    assert!(
        check_all(&[code, ("terraformrc", &bare)]).findings[0].message.ends_with("hashicorp/aws and hashicorp/random.")
    );

    check_all(&[code, ("terraformrc", &config("\"other/aws\" = \"bin\"", "filesystem_mirror { path = \"m\" }"))]);
    check_all(&[code, ("terraformrc", &config("// \"hashicorp/aws\" = \"bin\"", "direct {}"))]);
    check_all(&[("main.tf", ""), ("terraformrc", &config("\"a/b\" = \"bin\"", ""))]);
}

#[test]
fn an_array_that_only_the_update_fills() {
    let code = |id: &str, mark: &str| {
        format!(
            "resource \"azurerm_eventhub_namespace\" \"a\" {{}}\nresource \"azapi_update_resource\" \"a\" {{\n\
             parent_id = {id}\nbody = {{ properties = {{ ipRules = [{{ ipMask = 1 }}] }} }} {mark}\n}}"
        )
    };
    check(&code("azurerm_eventhub_namespace.a.id", ""));
    check(&code("var.another_team_s", "# <- azapi-array"));
}
