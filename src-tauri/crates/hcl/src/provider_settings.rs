//! The arguments of a root module's `provider` blocks, which tell whose identity Terraform uses.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;
use hcl_edit::template::Element;
use serde_json::{Value as Json, json};

use crate::config::{Configuration, Given};
use crate::eval::{Evaluator, Names, Value};

/// One object for each block, in which a nested block is an object too. A value that is sensitive, or that the
/// configuration, its automatic variable files and the environment do not give, is null. `file(PATH)` is not
/// read, and stands as `{"file": PATH}`.
pub fn provider_settings(folder: &Path, name: &str) -> Vec<Json> {
    crate::deep(|| {
        let (mut configuration, existing) = (Configuration::load(folder, &[]), BTreeSet::new());
        for (name, given) in configuration.given.iter_mut().filter(|(_, given)| matches!(given, Given::Hidden)) {
            *given = Given::Json(env::var(format!("TF_VAR_{name}")).ok().into());
        }
        let evaluator = Evaluator::new(&configuration, &existing);
        let blocks = configuration.root.module.providers.iter().filter(|provider| provider.label(0) == name);
        blocks.map(|provider| of_body(&evaluator, &provider.block.body)).collect()
    })
}

fn of_body(evaluator: &Evaluator, body: &Body) -> Json {
    let value = |expression| to_json(&evaluator.eval(&evaluator.scope(0), &Names::default(), expression));
    let setting = |expression| match argument_of(&["file"], expression) {
        Some(path) => json!({"file": value(argument_of(&["pathexpand", "abspath"], path).unwrap_or(path))}),
        None => value(expression),
    };
    let arguments = body.attributes().map(|argument| (argument.key.as_str(), setting(&argument.value)));
    arguments.chain(body.blocks().map(|block| (block.ident.as_str(), of_body(evaluator, &block.body)))).collect()
}

/// Also within `"${…}"`, as older modules write it.
fn argument_of<'a>(functions: &[&str], expression: &'a Expression) -> Option<&'a Expression> {
    match expression {
        Expression::FuncCall(call) if functions.contains(&call.name.name.as_str()) => call.args.iter().next(),
        Expression::StringTemplate(template) => match template.iter().collect::<Vec<_>>()[..] {
            [Element::Interpolation(only)] => argument_of(functions, &only.expr),
            _ => None,
        },
        _ => None,
    }
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::List(items) | Value::Set(items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key.as_str(), to_json(value))).collect(),
        _ => value.as_text().into(),
    }
}
