//! Single expressions are compared with real Terraform in the journeys. These follow values across a configuration.

use super::{check, check_all, with_files};
use crate::{Inputs, inspect, needed_first};

const CLUSTER: &str = "resource \"aws_eks_cluster\" \"this\" {\n  count = 1\n  name = \"prod\"\n}\n";
const NODES: &str = r#"
variable "group" {
  type = object({ user_data = optional(string, ""), enabled = optional(bool, true) })
}
data "cloudinit_config" "this" {
  count = var.group.enabled && var.group.user_data != "" ? 1 : 0 # <- unknown-count
}
"#;

fn root(group: &str) -> String {
    format!(
        "{CLUSTER}module \"nodes\" {{\n  source = \"./nodes\"\n  for_each = {{ a = {group} }}\n  group = each.value\n}}\n"
    )
}

#[test]
fn a_new_endpoint_in_a_node_group_s_user_data() {
    let root = root("{ user_data = base64encode(\"join ${aws_eks_cluster.this[0].endpoint}\") }");
    let files = [("main.tf", root.as_str()), ("nodes/main.tf", NODES)];
    let finding = check_all(&files).findings.remove(0);
    assert!(
        finding
            .message
            .contains(r#"module.nodes["a"].data.cloudinit_config.this depends on aws_eks_cluster.this[0].endpoint"#)
    );
    assert_eq!(finding.fix.unwrap(), "terraform apply -target=aws_eks_cluster.this\nterraform apply");

    with_files(&files, |root, inputs| {
        assert_eq!(needed_first(&root, &inputs, &[("nodes/main.tf".into(), 6)]), ["aws_eks_cluster.this"]);
        assert_eq!(inspect(&root, &Inputs { existing: ["aws_eks_cluster.this".into()].into(), ..inputs }).findings, []);
    });
    let manifest = r#"{"Modules": [{"Key": "nodes", "Dir": ".terraform/modules/nodes"}]}"#;
    check_all(&[
        ("main.tf", &root.replace("./nodes", "team/nodes/aws")),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/nodes/main.tf", NODES),
    ]);
}

#[test]
fn user_data_that_a_plan_knows_enough_of() {
    for group in [
        "{}",
        "{ user_data = aws_eks_cluster.this[0].name }",
        "{ user_data = aws_eks_cluster.this[0].endpoint, enabled = false }",
        "{ user_data = aws_eks_cluster.this[0].endpoint, enabled = var.not_given }",
        "{ user_data = try(aws_eks_cluster.this[1].endpoint, \"\") }",
        "{ user_data = aws_eks_cluster.this[0].may_have_a_default }",
    ] {
        check_all(&[("main.tf", &root(group)), ("nodes/main.tf", &NODES.replace("# <-", "#"))]);
    }
}

#[test]
fn old_syntax() {
    check(&format!(
        "{CLUSTER}resource \"a\" \"b\" {{\n  count = \"${{length(compact(aws_eks_cluster.this.*.id))}}\" # <- unknown-count\n}}\n\
         resource \"a\" \"c\" {{\n  count = \"${{length(aws_eks_cluster.this.*.id)}}\"\n}}"
    ));
}

#[test]
fn variable_files_and_imports_are_heeded() {
    let code = format!(
        "{CLUSTER}variable \"on\" {{ default = true }}\n\
         resource \"a\" \"b\" {{\n  count = var.on ? length(aws_eks_cluster.this[0].id) : 0\n}}\n"
    );
    check(&code.replace(": 0", ": 0 # <- unknown-count"));
    check_all(&[("main.tf", &code), ("a.auto.tfvars", "on = false")]);
    check_all(&[("main.tf", &code), ("terraform.tfvars.json", "{\"on\": false}")]);
    check(&format!("{code}import {{\n  to = aws_eks_cluster.this[0]\n  id = \"prod\"\n}}"));
}

#[test]
fn a_data_source_waits_for_what_it_depends_on() {
    let inner = "data \"aws_zones\" \"all\" {}\nresource \"a\" \"b\" {\n  count = length(data.aws_zones.all.names) # <- unknown-count\n}";
    let caller = |more: &str| format!("{CLUSTER}module \"m\" {{\n  source = \"./m\"\n  {more}\n}}");
    check_all(&[("main.tf", &caller("depends_on = [aws_eks_cluster.this]")), ("m/main.tf", inner)]);
    check_all(&[("main.tf", &caller("")), ("m/main.tf", &inner.replace("# <-", "#"))]);
}

#[test]
fn once_terraform_has_refused_a_possibility_is_enough() {
    let needed = |count: &str| {
        let code = format!(
            "resource \"a\" \"b\" {{\n  count = {count}\n}}\n{CLUSTER}module \"m\" {{\n source = \"./m\"\n count = var.n\n}}"
        );
        let inner = "resource \"x\" \"y\" {}\noutput \"id\" { value = x.y.id }";
        with_files(&[("main.tf", &code), ("m/main.tf", inner)], |root, inputs| {
            needed_first(&root, &inputs, &[("main.tf".into(), 2)])
        })
    };
    assert_eq!(needed("strange(aws_eks_cluster.this[0].anything)"), ["aws_eks_cluster.this"]);
    assert_eq!(needed("\"https://${aws_eks_cluster.this[0].id}\" != null ? 1 : 0"), ["aws_eks_cluster.this"]);
    assert_eq!(needed("length(module.m[0].id)"), ["module.m"]);
    assert!(needed("length(timestamp())").is_empty());
}
