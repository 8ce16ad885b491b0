use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use crate::*;

pub fn form_of(files: &[(&str, &str)]) -> Form {
    let mut package = Package::default();
    for (path, text) in files {
        package.take_in(&Vec::from_iter(path.split('/')), &mut text.as_bytes()).unwrap();
    }
    Form::new(&package).unwrap()
}

fn check(form: &Form, text: &str) -> Check {
    form.check(text, &Scope::for_values(None, None), |_, _| Vec::new()).unwrap()
}

fn issues(form: &Form, text: &str) -> Vec<String> {
    check(form, text).issues.iter().map(|issue| format!("{}: {}", issue.label, issue.message)).collect()
}

fn set(form: &Form, text: &str, pointer: &str, typed: &str) -> String {
    let kind = form.field(pointer).unwrap().kind;
    form.edit(text, &Edit::Set { pointer: pointer.into(), text: typed.into(), kind }).unwrap()
}

#[test]
fn each_comment_convention_describes_its_key() {
    let values = "\
## @section Images
## @param image.tag [string] Which build
##
image:
  tag: ''
# -- (int) How many
# to run
# @default -- one for each `zone`
replicas:
# old.style -- By its path
old: {style: 1}
resources: {}
  # limits:
  #   cpu: 1
# - an: example
# Plain words, with a [link](https://example.test).
# +docs:property
plain: 1
port: 80 # Beside it
hinted: 1 # @schema type:[integer, null]
script: |
  # Not a comment
after: 1

## Left out unless set
# nodePort: 30000

## Serve metrics
metrics:
  enabled: false
podLabels: {team: a}
";
    let form = form_of(&[("values.yaml", values)]);
    let described: Vec<_> = form.fields.iter().map(|field| (&*field.label, field.kind, &*field.description)).collect();
    use Kind::*;
    assert_eq!(
        described,
        [
            ("image.tag", String, "Which build"),
            ("replicas", Number, "How many to run"),
            ("old.style", Number, "By its path"),
            ("resources", Map, ""),
            ("plain", Number, "Plain words, with a link."),
            ("port", Number, "Beside it"),
            ("hinted", Number, ""),
            ("script", String, ""),
            ("after", Number, ""),
            ("metrics.enabled", Boolean, "Serve metrics"),
            ("podLabels", Map, ""),
            ("nodePort", Number, "Left out unless set"),
        ]
    );
    assert_eq!(form.field("/replicas").unwrap().default_note.as_deref(), Some("one for each zone"));
}

fn umbrella() -> Form {
    let schema = json!({"$ref": "#/$defs/all", "$defs": {"all": {"required": ["owner"], "properties": {
        "owner": {"type": "string", "description": "Who"},
        "mode": {"enum": ["a", "b"], "default": "b"},
        "password": {"minLength": 12},
    }}}});
    let template = r#"{{ required "Name the cluster!" .Values.cluster }}{{ .Values.undocumented }}
        {{- if .Values.tls.on }}{{ .Values.tls.host | required "A host is needed" }}{{ end }}"#;
    form_of(&[
        ("Chart.yaml", "name: shop\ndependencies: [{name: redis, alias: cache, condition: cache.enabled}]"),
        (
            "values.yaml",
            "mode: a\ncluster: ''\nreplicaCount: 1\npassword:\nimage: {tag: '1'}\ntls: {'on': false, host: ''}\ncache: {enabled: false, size: 2}",
        ),
        ("values.schema.json", &schema.to_string()),
        ("questions.yaml", "questions: [{variable: image.tag, description: The build, options: ['1', '2']}]"),
        ("templates/all.yaml", template),
        ("charts/redis/Chart.yaml", "name: redis"),
        ("charts/redis/values.yaml", "# Gigabytes\nsize: 1\nport: 6379\nglobal: {x: 1}"),
        ("charts/redis/values.schema.json", r#"{"properties": {"port": {"type": "integer"}}}"#),
    ])
}

#[test]
fn schema_templates_questions_and_subcharts_add_to_the_form() {
    let form = umbrella();
    let field = |pointer| form.field(pointer).unwrap();
    assert_eq!(
        Vec::from_iter(form.fields.iter().filter(|field| field.required).map(|field| &field.label)),
        ["cluster", "owner"]
    );
    assert_eq!(
        (&field("/mode").default, &field("/mode").options[..]),
        (&json!("a"), &["a", "b"].map(String::from)[..])
    );
    assert_eq!((&field("/cache/size").default, &*field("/cache/size").description), (&json!(2), "Gigabytes"));
    assert_eq!((field("/image/tag").options.len(), &*field("/cluster").description), (2, "Name the cluster!"));
    assert!(field("/password").secret && form.field("/cache/global/x").is_none());
}

#[test]
fn issues_point_at_the_field_and_quote_no_value() {
    let (form, complete) = (umbrella(), "owner: a\ncluster: b\n");
    assert_eq!(issues(&form, ""), ["cluster: The chart requires this.", "owner: The chart requires this."]);
    assert_eq!(issues(&form, &format!("{complete}undocumented: 1\ncache: {{port: x}}\nglobal: {{a: 1}}")), [""; 0]);
    assert_eq!(
        issues(&form, &format!("{complete}cache: {{enabled: true, port: x}}")),
        [r#"cache.port: This is not of type "integer"."#]
    );
    let short = check(&form, &format!("{complete}password: hunter2 # é"));
    assert_eq!(
        (short.issues[0].line, short.issues[0].message.contains("hunter2"), &short.secrets[..]),
        (Some(3), false, &[(30, 37)][..])
    );
    assert_eq!(issues(&form, &format!("{complete}password: {MASK}")), [""; 0]);
    assert_eq!(
        issues(&form, &format!("{complete}replicaCount: abc")),
        ["replicaCount: This is text, and its default is a number."]
    );

    for (wrong, right) in [
        ("replicas: 2", "replicaCount: 2"),
        ("image: {tga: x}", "image: {tag: x}"),
        ("image.tag: x", "image: {tag: x}"),
    ] {
        let text = format!("{complete}{wrong}");
        let (_, fix) = check(&form, &text).issues.remove(0).fix.unwrap();
        assert_eq!(overrides::parse(&form.edit(&text, &fix).unwrap()), overrides::parse(&format!("{complete}{right}")));
    }
}

#[test]
fn helms_errors_are_traced_to_a_field() {
    let form = umbrella();
    for (error, pointer) in [
        ("execution error at (shop/templates/all.yaml:2:40): A host is needed", Some("/tls/host")),
        ("shop:\n- at '': missing property 'owner'", Some("/owner")),
        ("cache:\n- at '/port': got string, want integer", Some("/cache/port")),
        ("execution error at (x): set .Values.image.tag, please.", Some("/image/tag")),
        ("execution error at (x): the mode is wrong", None),
    ] {
        assert_eq!(form.blame(error).as_deref(), pointer, "{error}");
    }
}

#[test]
fn an_edit_keeps_comments_and_stores_only_overrides() {
    let form = form_of(&[("values.yaml", "a: 1\nb: 2\nimage: {tag: '1'}\nfree:\nlist: []")]);
    let text = set(&form, "# Why\na: 3 # three\n", "/image/tag", "1.10");
    assert_eq!(text, "# Why\na: 3 # three\nimage:\n  tag: \"1.10\"\n");
    assert_eq!(set(&form, &text, "/image/tag", "1"), "# Why\na: 3 # three\n");
    assert_eq!(set(&form, "# Why\na: 3\n", "/a", ""), "# Why\n");
    for (typed, value) in [
        ("1.10", json!("1.10")),
        ("007", json!("007")),
        ("no", json!("no")),
        ("8", json!(8)),
        ("123456789012", json!("123456789012")),
        ("true", json!(true)),
    ] {
        assert_eq!(overrides::parse(&set(&form, "", "/free", typed)).unwrap()["free"], value);
    }
    let wrong = Edit::Set { pointer: "/list".into(), text: "a".into(), kind: Kind::List };
    assert!(matches!(form.edit("", &wrong), Err(EditError::WrongKind(_))));
    assert!(matches!(
        form.edit("image: x", &Edit::Remove { pointer: "/image/tag".into() }),
        Err(EditError::NotAMap(_))
    ));
}

#[test]
fn using_a_default_and_removing_it_are_different_edits() {
    let form = form_of(&[("values.yaml", "a: 1\nb: 2")]);
    let seen = |text: &str| overrides::over_defaults(form.defaults.clone(), &overrides::parse(text).unwrap());
    let removed = form.edit("a: 3\n", &Edit::Remove { pointer: "/b".into() }).unwrap();
    assert_eq!((seen("a: 3"), seen(&removed)), (json!({"a": 3, "b": 2}), json!({"a": 3})));
    assert_eq!(form.edit(&removed, &Edit::Reset { pointer: "/b".into() }).unwrap(), "a: 3\n");
}

#[test]
fn a_key_taken_out_of_a_map_field_does_not_come_back_from_the_default() {
    let form = form_of(&[("values.yaml", "nodeSelector: {os: linux, arch: arm}")]);
    let text = set(&form, "", "/nodeSelector", "os: linux\npool: a");
    assert_eq!(text, "nodeSelector:\n  pool: a\n  arch: null\n");
    assert_eq!(check(&form, &text).changed[0].text.as_deref(), Some("os: linux\npool: a"));
}

#[test]
fn binding_one_key_or_item_keeps_the_others() {
    let form = form_of(&[("values.yaml", "annotations: {a: b}\nzones: [one]")]);
    let bind = |text, pointer: &str, key: Option<&str>| {
        let edit =
            Edit::BindInside { pointer: pointer.into(), key: key.map(Into::into), reference: "${tf:x.y}".into() };
        overrides::parse(&form.edit(text, &edit).unwrap()).unwrap()
    };
    assert_eq!(
        bind("annotations: {c: d}", "/annotations", Some("e/f")),
        json!({"annotations": {"c": "d", "e/f": "${tf:x.y}"}})
    );
    assert_eq!(bind("", "/zones", None), json!({"zones": ["one", "${tf:x.y}"]}));
}

#[test]
fn random_edits_change_their_own_value_and_keep_the_comments_of_others() {
    let form = form_of(&[("values.yaml", "a: {b: d, c: {d: d, 'e.f/g': d}}\nh: d\nno: d\nkept: d")]);
    let words =
        ["", "x", "1", "no", "a: b", " #c", "\n", "'", "\"", "é港", "${HOME}", "- ", "\t", "\\", "*a", "\u{85}"];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let (mut text, mut model) = ("# Top\nkept: 1 # Beside\n".to_owned(), json!({"kept": 1}));
        for _ in 0..12 {
            let pointer = form.fields[random.usize(..5)].pointer.clone();
            let typed: String = (0..random.usize(..4)).map(|_| words[random.usize(..words.len())]).collect();
            let (edit, value) = match random.u8(..4) {
                0 => (Edit::Reset { pointer: pointer.clone() }, None),
                1 => (Edit::Remove { pointer: pointer.clone() }, Some(Value::Null)),
                _ => (
                    Edit::Set { pointer: pointer.clone(), text: typed.clone(), kind: Kind::String },
                    Some(typed.into()),
                ),
            };
            text = form.edit(&text, &edit).unwrap_or_else(|error| panic!("{error} {edit:?}\n{text}"));
            match value {
                Some(value) => edit::set(&mut model, &pointer, value).unwrap(),
                None => drop(edit::unset(&mut model, &pointer)),
            }
            assert_eq!(overrides::parse(&text).unwrap(), model);
            assert!(text.starts_with("# Top\nkept: 1 # Beside\n"), "{text}");
        }
    }
}

#[test]
fn a_draft_keeps_no_secret_however_it_is_written() {
    let kept = "# Why\nreplicas: 2 # two\nhost: shop.${tf:output.zone}\nexistingSecret: db\ntoken: ${tf:output.token}\nimage: {tag: v1.2.3}\n";
    let harmless = r#"vpcId: vpc-0a1b2c3d4e5f67890
tolerations: [{key: pool}]
webhook: {resources: {limits: {memory: 128Mi}}}
secretConfiguration:
  mountPath: /etc/kubernetes
  data: {azure.json: '{"subscriptionId": "0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f", "group": "${tf:a.b.name}"}'}
"#;
    [kept, harmless].into_iter().for_each(|text| assert_eq!(without_secrets(text).unwrap(), text));
    for text in [
        "password: hunter",
        "a: {adminPassword: 'hunter'}",
        "env: [{name: DB_PASSWORD, value: hunter}]",
        "url: db://me:hunter@${tf:output.host}",
        "config: |\n  user=me\n  password = hunter\nnext: 1",
        "secrets: {anything: [hunter]}",
        "# password: hunter\na: 1",
        "a: 1 # was token=hunter",
        "base: &p hunter\npassword: *p",
        "password: hunter\npassword: other",
        "password: hunter\ncopy: my hunter",
        "a: 1\n---\npassword: hunter",
        "id: hunter0123456789",
        "key: hunter",
        "args: [--password, hunter]",
        "command: redis-server --requirepass hunter",
        "apiKeys: [hunter]",
        "to: app:hunter@tcp(db:3306)/x",
        "to: db://app:$hunter@db/x",
        "to: db://app:hunter/2@db/x",
    ] {
        let saved = without_secrets(text).unwrap();
        assert!(!saved.contains("hunter") && overrides::parse(&saved).is_ok(), "{saved}");
    }
    assert_eq!(without_secrets("password: 'hunter"), None);
    let again = check(&umbrella(), &without_secrets("password: |\n  hunter\n").unwrap()).issues.remove(0);
    assert_eq!((&*again.pointer, again.severity), ("/password", Severity::Blocking));
}

#[test]
fn the_picker_never_finds_a_secret_by_its_value() {
    let state =
        json!({"version": 4, "outputs": {"db": {"value": "hunter2", "sensitive": true}, "vpc_id": {"value": "vpc-1"}}});
    let facts = fitout_terraform::Facts::parse(&state.to_string()).unwrap();
    let found = |query, key| {
        Vec::from_iter(choices(&Scope::for_values(Some(&facts), None), query, key).into_iter().map(|each| each.shown))
    };
    assert_eq!(
        [found("", "vpcId"), found("VPC-1", ""), found("hunter", "")],
        [vec!["vpc-1", MASK], vec!["vpc-1"], vec![]]
    );
}

#[test]
#[ignore = "reads the corpus"]
fn real_charts_give_a_useful_form_that_finds_no_fault_in_their_defaults() {
    let corpus = Path::new(&env::var("FITOUT_CORPUS").unwrap()).join("values");
    let charts: Vec<_> =
        fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert_eq!(charts.len(), 12);
    for chart in charts {
        let read = |name| (name, fs::read_to_string(chart.join(name)).unwrap_or_default());
        let files = ["Chart.yaml", "values.yaml", "values.schema.json"].map(read);
        let (form, name) = (
            form_of(&files.each_ref().map(|(name, text)| (*name, &**text))),
            chart.file_name().unwrap().to_str().unwrap(),
        );
        let described = form.fields.iter().filter(|field| !field.description.is_empty()).count();
        println!("{name}: {} fields, {described} described", form.fields.len());
        assert!(form.fields.len() >= 50 && described * 5 >= form.fields.len(), "{name}");
        assert!(check(&form, "").changed.is_empty(), "{name}");
        assert_eq!(issues(&form, ""), [""; 0], "{name}");
        for field in form.fields.iter().filter(|field| field.default_text.is_some()) {
            assert_eq!(
                set(&form, "", &field.pointer, field.default_text.as_ref().unwrap()),
                "",
                "{name} {}",
                field.label
            );
        }
        assert_eq!(
            Recipe::for_chart(name, &form).is_some(),
            recipes().iter().any(|recipe| recipe.chart == name),
            "{name}"
        );
    }
}
