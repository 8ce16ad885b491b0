use std::path::Path;
use std::{env, fs};

use super::*;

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
