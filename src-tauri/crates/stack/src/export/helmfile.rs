//! `helmfile.yaml`. helmfile has no step for plain objects, so hooks of its releases apply them.

use serde_json::{Value, json};

use super::script::SHELL;
use super::tree::{Part, Tree};
use super::{Content, Location, Model, Written};
use crate::Fault;

pub fn write(model: &Model) -> Written {
    let steps = &model.stack.steps;
    let Some((last, ..)) = model.releases().last() else {
        return Err(Fault::of_file(&model.stack.file, "helmfile needs a release, and this stack has none"));
    };
    let needed: Vec<_> = model.releases().flat_map(|(index, ..)| model.needs_through_manifests(index).1).collect();
    let left_over: Vec<_> =
        (0..steps.len()).filter(|at| steps[*at].chart().is_none() && !needed.contains(at)).collect();

    let (mut repositories, mut releases) = (Vec::new(), Vec::new());
    for (index, step, location, values) in model.releases() {
        if has_json(values) {
            let message = "helmfile can refer only to sensitive text. Refer to each text in this value by itself";
            return Err(model.stack.fault(step, "values", message));
        }
        let chart = match location {
            Location::Local(path) => model.path(path),
            Location::Reference { chart, .. } => chart.clone(),
            Location::Repository { url, chart, .. } => {
                let name = model.repository_name(url);
                let repository = json!({"name": name, "url": url});
                repositories.extend((!repositories.contains(&repository)).then_some(repository));
                format!("{name}/{chart}")
            }
        };
        let (mut needs, before) = model.needs_through_manifests(index);
        let mut hooks: Vec<_> = before.iter().map(|&manifest| hook(model, manifest, "presync")).collect();
        for &manifest in left_over.iter().filter(|_| index == last) {
            hooks.push(hook(model, manifest, "postsync"));
            needs.extend(model.needs_through_manifests(manifest).0.into_iter().filter(|&need| need != last));
        }
        needs.sort();
        needs.dedup();
        let needs: Vec<_> = needs.iter().map(|&need| steps[need].full_name()).collect();
        releases.push(without_empty(json!({
            "name": step.name,
            "namespace": step.namespace,
            "chart": untemplated(&chart),
            "version": location.version().map(untemplated),
            "timeout": step.timeout.as_secs(),
            "needs": needs,
            "values": [values.to_value(&for_vals)],
            "hooks": hooks,
        })));
    }
    let defaults = json!({"wait": true, "createNamespace": true});
    let file = without_empty(json!({"helmDefaults": defaults, "repositories": repositories, "releases": releases}));
    let notes = [
        (!model.variables.is_empty()).then_some("Sensitive values come from the environment."),
        model.has_manifests().then_some("Hooks apply the manifests with sh and kubectl, to the current context."),
    ];
    Ok((fitout_yaml::to_text(&file), notes.into_iter().flatten().map(Into::into).collect()))
}

fn hook(model: &Model, manifest: usize, event: &str) -> Value {
    let item = &model.items[manifest];
    let Content::Objects(objects) = &item.content else { return Value::Null };
    let script = SHELL.opening(model, objects.iter().any(Tree::has_variable)) + &SHELL.objects(item.step, objects);
    json!({"events": [event], "showlogs": true, "command": "sh", "args": ["-c", untemplated(&script)]})
}

/// helmfile has `vals` read every `ref+…://` in values, which could run a command. Text that looks so is cut in two.
fn for_vals(part: &Part) -> String {
    match part {
        Part::Literal(text) => {
            let mut parts = text.split("ref+");
            let first = parts.next().unwrap_or_default().to_owned();
            parts.fold(first, |escaped, part| {
                let is_read = part.trim_start_matches(|c| c != '+' && c != ':').starts_with(':');
                escaped + if is_read { "ref+echo://ref++" } else { "ref+" } + part
            })
        }
        Part::Variable(name) => format!("ref+envsubst://${name}+"),
    }
}

fn untemplated(text: &str) -> String {
    text.replace("{{", "{{`{{`}}")
}

fn has_json(tree: &Tree) -> bool {
    match tree {
        Tree::Json(_) => true,
        Tree::List(items) => items.iter().any(has_json),
        Tree::Map(map) => map.iter().any(|(_, item)| has_json(item)),
        Tree::Scalar(_) | Tree::Text(_) => false,
    }
}

pub fn without_empty(mut map: Value) -> Value {
    if let Some(map) = map.as_object_mut() {
        map.retain(|_, field| ![json!(null), json!([]), json!({}), json!([{}])].contains(field));
    }
    map
}
