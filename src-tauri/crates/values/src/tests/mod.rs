mod check;
mod edit;
mod form;
mod secrets;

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
