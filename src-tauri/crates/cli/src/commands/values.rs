//! `values`: a chart's settings, or its recipe's values.

use fitout_app::values::{Editing, Field};
use fitout_app::{App, ChartRef, Problem, ProblemCode, Result};
use serde_json::json;

use super::search::with_login_hint;
use crate::args::values::ValuesArgs;
use crate::output::{self, shorten, word};

const WIDEST_DEFAULT: usize = 28;
const WIDEST_DESCRIPTION: usize = 80;

pub async fn run(app: &App, args: ValuesArgs) -> Result<()> {
    let result = print(app, args).await;
    app.clean_up();
    result
}

async fn print(app: &App, args: ValuesArgs) -> Result<()> {
    let ValuesArgs { chart, words, repo, version, recipe, choose, context, format } = args;
    let chart = app.open_chart(&ChartRef { chart, repo, version }).await.map_err(with_login_hint)?.id;
    if recipe {
        let context = app.resolve_context(context.as_deref())?;
        return print_recipe(app, Editing { context, namespace: String::new(), chart, values: String::new() }, &choose);
    }
    let mut fields = app.value_fields(chart)?;
    fields.retain(|field| {
        let text = format!("{} {}", field.label, field.description).to_lowercase();
        words.iter().all(|word| text.contains(&word.to_lowercase()))
    });
    fields.sort_by_key(|field| !field.required);
    let whole = |field: &Field| {
        let Field { keys, kind, default, description, required, options, .. } = field;
        json!({"path": keys, "type": kind, "default": default, "description": description, "required": required, "options": options})
    };
    let row = |field: &Field| {
        let default = if field.required { "(required)".into() } else { field.default.to_string() };
        [
            field.label.clone(),
            word(field.kind),
            shorten(&default, WIDEST_DEFAULT),
            shorten(&field.description, WIDEST_DESCRIPTION),
        ]
    };
    match format.json {
        true => output::json(&fields.iter().map(whole).collect::<Vec<_>>()),
        false => output::table(["PATH", "TYPE", "DEFAULT", "DESCRIPTION"], fields.iter().map(row), "No settings."),
    }
    Ok(())
}

/// A question that is left open prints nothing, so that a pipe to `install` cannot go on with half the values.
fn print_recipe(app: &App, mut editing: Editing, chosen: &[String]) -> Result<()> {
    let filling = app.required_recipe(&editing)?;
    let offered = |address: &String| {
        filling.slots.iter().position(|slot| slot.candidates.iter().any(|each| each.address == *address))
    };
    editing.values = app.fill_recipe(editing.clone())?.values;
    for address in chosen {
        let unknown = || Problem::new(ProblemCode::NotFound, format!("The recipe has no use for {address}."));
        editing.values =
            app.choose_in_recipe(editing.clone(), offered(address).ok_or_else(unknown)?, Some(address))?.values;
    }
    for slot in
        app.required_recipe(&editing)?.slots.iter().filter(|slot| !slot.candidates.iter().any(|each| each.is_chosen))
    {
        let candidates: Vec<_> =
            slot.candidates.iter().map(|each| format!("{} ({})", each.address, each.shown)).collect();
        match &candidates[..] {
            [] => output::progress(&format!("note: {}: not found in state.", slot.label)),
            [only] => output::progress(&format!("note: {}: --choose takes {only}.", slot.label)),
            several => {
                let problem = Problem::new(ProblemCode::Invalid, format!("{}: state has several.", slot.label));
                return Err(problem.hint(format!("Name one with --choose:\n{}", several.join("\n"))));
            }
        }
    }
    filling.warnings.iter().for_each(|warning| output::progress(&format!("warning: {warning}")));
    output::result(&editing.values);
    Ok(())
}
