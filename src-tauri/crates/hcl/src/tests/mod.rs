//! Each rule's cases and near misses. A line that ends in `# <- rule` must be reported, and no other.

mod rules;
mod unknown;

use std::fs;
use std::path::PathBuf;

use fitout_platform::{files, folders};

use crate::{Inputs, Report, inspect};

/// Writes the files, and calls `look` with the folder `root` among them.
fn with_files<T>(files: &[(&str, &str)], look: impl FnOnce(PathBuf, Inputs) -> T) -> T {
    let scratch = files::scratch_folder().unwrap();
    let top = folders::canonical(scratch.path()).unwrap();
    for (name, text) in files {
        let path = top.join("root").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let inputs = Inputs { program: "terraform", cli_configs: vec![top.join("root/terraformrc")], ..Inputs::default() };
    look(top.join("root"), inputs)
}

#[track_caller]
fn check_all(files: &[(&str, &str)]) -> Report {
    let report = with_files(files, |root, inputs| inspect(&root, &inputs));
    let mut expected: Vec<_> = files
        .iter()
        .flat_map(|(name, text)| {
            let marked =
                (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, line.split_once("# <- ")?.1)));
            marked.map(move |(number, rule)| format!("{name}:{number} \"{rule}\""))
        })
        .collect();
    let described = |finding: &crate::Finding| {
        let file = finding.file.to_string_lossy().replace('\\', "/");
        format!("{file}:{} {}", finding.line, serde_json::json!(finding.rule))
    };
    let mut found: Vec<_> = report.findings.iter().map(described).collect();
    expected.sort();
    found.sort();
    assert_eq!(found, expected, "{:#?}", report.findings);
    report
}

#[track_caller]
fn check(code: &str) -> Report {
    check_all(&[("main.tf", code)])
}

const TILLER: &str = "provider \"helm\" {\n  install_tiller = true # <- helm-tiller\n}\n";

#[test]
fn a_file_that_does_not_parse_hides_no_other_finding() {
    check_all(&[("a.tf", "locals {\n  a = = 1 # <- syntax\n}\n"), ("b.tf", TILLER), (".#a.tf", "{"), ("c.txt", "{")]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    check(&format!("\u{feff}{}", TILLER.replace('\n', "\r\n")));
}

#[test]
fn override_files_and_tofu_files_have_the_last_word() {
    let unknown = "resource \"aws_vpc\" \"a\" {}\nresource \"aws_vpc\" \"b\" {\n  count = length(aws_vpc.a.id)\n}\n";
    check_all(&[("main.tf", unknown), ("a_override.tf", "resource \"aws_vpc\" \"b\" {\n  count = 1\n}\n")]);
    check_all(&[("main.tf", unknown), ("main.tofu", "")]);
}

#[test]
fn circles_and_runaway_growth_come_to_an_end() {
    let chain = |step: &str| {
        (0..3000)
            .map(|at| format!("a{at} = {}\n", step.replace('@', &format!("local.a{}", at + 1))))
            .collect::<String>()
    };
    for step in ["@", "[@, @]", "\"${@}${@}\"", "concat(@, @)"] {
        check(&format!(
            "locals {{\n{}a3000 = local.a0\n}}\nresource \"a\" \"b\" {{ count = length(local.a0) }}",
            chain(step)
        ));
        check(&format!(
            "locals {{\n{}a3000 = [\"x\"]\n}}\nresource \"a\" \"b\" {{ count = length(local.a2940) }}",
            chain(step)
        ));
    }
    check("module \"a\" {\n  source = \"./\"\n  count = 900\n}\nmodule \"b\" { source = \"./\" }");
    check(
        "resource \"a\" \"b\" {\n count = length([for a in range(999) : [for b in range(999) : [for c in range(999) : c]]])\n}",
    );
}

#[test]
fn the_report_names_the_backend_but_not_its_credentials() {
    let report = check_all(&[
        (
            "main.tf",
            "terraform {\n backend \"s3\" {\n bucket = \"team\"\n key = \"a/b\"\n secret_key = \"planted\"\n }\n}\nresource \"aws_vpc\" \"a\" {}\nmodule \"far\" { source = \"a/b/c\" }",
        ),
        (".terraform.lock.hcl", "provider \"registry.terraform.io/hashicorp/aws\" {\n version = \"6.1.0\"\n}"),
        ("terraform.tfvars", ""),
        ("env/prod.tfvars", ""),
    ]);
    assert_eq!((report.backend.as_str(), report.state_place.as_str()), ("s3", "team/a/b"));
    assert_eq!(report.providers[0].version.as_deref(), Some("6.1.0"));
    assert_eq!(
        (report.variable_files, report.not_installed),
        (vec!["env/prod.tfvars".into()], vec!["module.far".into()])
    );
}

#[test]
fn modules_that_others_call_are_not_roots() {
    let files = [
        ("prod/main.tf", "module \"a\" {\n  source = \"../modules/a\"\n}"),
        ("modules/a/main.tf", ""),
        ("dev/main.tf", ""),
    ];
    with_files(&files, |root, _| assert_eq!(crate::root_modules(&root), [root.join("dev"), root.join("prod")]));
}

#[test]
fn provider_settings_follow_variables() {
    let code = "variable \"env\" {}\nvariable \"other\" {}\n\
                provider \"aws\" {\nprofile = \"a-${var.env}\"\nassume_role { role_arn = var.other }\n}";
    let settings = with_files(&[("main.tf", code), ("terraform.tfvars", "env = \"prod\"")], |root, _| {
        crate::provider_settings(&root, "aws")
    });
    assert_eq!(settings, [serde_json::json!({"profile": "a-prod", "assume_role": {"role_arn": null}})]);
}

#[test]
fn repeated_keys_and_leading_operators_are_valid() {
    let locals = r##"locals {
  twice = { on = false, "港" = 1, "港" = 2,
    on = false
    on = true }
  lines = {
    for k, v in { a = "#" } : k =>
    v == "#" # a comment with " in it

    // and another
    && local.twice.on
    ? aws_vpc.a.id
    : ""
  }
}
resource "aws_vpc" "a" {}
resource "a" "b" {
  count = length(local.lines.a) # <- unknown-count
}
"##;
    check(locals);
    check(&format!("{}locals {{\n  a = = 1 # <- syntax\n}}", locals.replace("# <-", "#")));
}

#[test]
fn damaged_files_never_crash_the_checks() {
    let valid = "locals {\n  a = { b = 1, b = [for k, v in { 港 = var.x } : v\n ? \"${k}\" : [1][*]] }\n}\n\
                 resource \"a\" \"b\" {\n  count = length(try(slice(local.a.b, 0, 1), format(\"%s\", 2 % 1)))\n\
                 provisioner \"local-exec\" { command = \"export A='$B' \\\\\\n $${C}; helm $env:D\" }\n}\n";
    let (mut random, spare) = (fastrand::Rng::with_seed(9), "{}[]()\"$%#/\\\n=:?.,*- 港0a".chars().collect::<Vec<_>>());
    for _ in 0..300 {
        let mut chars: Vec<_> = valid.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..chars.len() - 3);
            chars.splice(at..at + random.usize(..3), random.choice(&spare).copied());
        }
        let text = String::from_iter(chars);
        let report = with_files(&[("main.tf", &text), ("terraformrc", &text)], |root, inputs| inspect(&root, &inputs));
        assert!(report.findings.iter().all(|finding| finding.line as usize <= text.lines().count() + 1), "{text}");
    }
}
