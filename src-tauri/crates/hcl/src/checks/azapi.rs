//! `azapi-array`: an `azapi_update_resource` whose array does not merge with the live one as its author expects.

use std::collections::BTreeSet;
use std::rc::Rc;

use semver::Version;

use crate::eval::{Evaluator, Names, Scope, Sketch, Value, sources_of};
use crate::module::{Item, without_keys};
use crate::providers::Providers;
use crate::{Finding, Rule};

const UPGRADE: &str = "azapi = {\n  source  = \"Azure/azapi\"\n  version = \">= 2.9\"\n}";

/// An array of objects in a body. One of plain values, such as `noProxy`, is meant as a whole.
struct Array {
    path: String,
    items: Vec<Value>,
    /// It is added to a list from elsewhere, as the fix for old versions has it.
    has_live_items: bool,
}

pub fn check<'a>(evaluator: &Evaluator<'a>, scope: &Rc<Scope<'a>>, providers: &Providers) -> Vec<Finding> {
    let updates = scope.module().resources.iter().filter(|item| item.label(0) == "azapi_update_resource");
    let check_update = |update: &Item| {
        evaluator.instances(scope, update).iter().find_map(|names| {
            let mut arrays = Vec::new();
            find_arrays(&evaluator.argument(scope, names, &update.block.body, "body"), "", &mut arrays);
            arrays.iter().find_map(|array| check_array(evaluator, scope, names, update, array, providers))
        })
    };
    updates.filter_map(check_update).collect()
}

fn find_arrays(value: &Value, path: &str, arrays: &mut Vec<Array>) {
    let mut add = |items: &[Value], has_live_items| {
        if !items.is_empty() && items.iter().all(|item| item.entries().is_some()) {
            arrays.push(Array { path: path.into(), items: items.to_vec(), has_live_items });
        }
    };
    match (value, value.sketch()) {
        (Value::List(items) | Value::Set(items), _) => add(items, false),
        (_, Sketch::Items(items)) => add(items, true),
        (_, Sketch::Encoded(inner)) => find_arrays(inner, path, arrays),
        (Value::Text(json), _) if path.is_empty() => {
            let body = serde_json::from_str(json).ok().filter(serde_json::Value::is_object);
            body.iter().for_each(|body| find_arrays(&Value::from_json(body), path, arrays));
        }
        (Value::Map(entries), _) => entries.iter().for_each(|(key, inner)| {
            find_arrays(inner, format!("{path}.{key}").trim_start_matches('.'), arrays);
        }),
        _ => {}
    }
}

fn check_array<'a>(
    evaluator: &Evaluator<'a>,
    scope: &Rc<Scope<'a>>,
    names: &Names,
    update: &Item,
    array: &Array,
    providers: &Providers,
) -> Option<Finding> {
    let argument = |name| evaluator.argument(scope, names, &update.block.body, name);
    let item_names = array.items.iter().map(|item| Some(item.entries()?.get("name")?.as_text()));
    let item_names: Option<Vec<_>> = item_names.collect();
    let has_ids = item_names.is_some() || !matches!(argument("list_unique_id_property"), Value::Null);
    let ours: Option<BTreeSet<_>> = item_names.and_then(|names| names.into_iter().collect());
    let compared = ours.zip(owner_s_names(evaluator, &argument("resource_id"), &array.path));
    let may_lose = !array.has_live_items && !compared.as_ref().is_some_and(|(ours, theirs)| theirs.is_subset(ours));
    let may_add = !compared.as_ref().is_some_and(|(ours, theirs)| ours.is_subset(theirs));

    let (path, azapi) = (&array.path, providers.used.iter().find(|provider| provider.source.ends_with("/azure/azapi")));
    let locked = azapi.and_then(|azapi| Version::parse(azapi.version.as_deref()?).ok());
    let lowest = locked.clone().or_else(|| azapi?.lowest_allowed()).unwrap_or(Version::new(0, 0, 0));
    let upgrade = "Use azapi 2.9 or later, which keeps existing items and adds new ones, and run `init -upgrade`.";
    let (consequence, hint, fix) = match locked {
        _ if !has_ids && is_sole_author(evaluator, &[argument("resource_id"), argument("parent_id")], path) => {
            return None;
        }
        _ if !has_ids && may_lose => (
            "Its items have no name to be matched by, so they replace the items that it has now".into(),
            "Add to the live items; or, with azapi 2.9 or later, name the identifying key in `list_unique_id_property`.",
            keeping(path),
        ),
        _ if !has_ids || lowest >= Version::new(2, 9, 0) => return None,
        Some(version) if version < Version::new(2, 5, 0) && may_lose => {
            (format!("With azapi {version}, that replaces the items that it has now"), upgrade, UPGRADE.into())
        }
        Some(version) if version >= Version::new(2, 5, 0) && may_add => (
            format!("azapi {version} only updates the items that it has now, and silently drops new ones"),
            upgrade,
            UPGRADE.into(),
        ),
        None if may_lose => (
            "No azapi version is locked: up to 2.4 that replaces the items that it has now, and 2.5 to 2.8 silently \
             drop new ones"
                .into(),
            upgrade,
            UPGRADE.into(),
        ),
        _ => return None,
    };
    let message = format!("{} sets `{path}` of a resource that is owned elsewhere. {consequence}.", update.address());
    let line = update.line_of(update.block.body.get_attribute("body")?);
    let finding = Finding::new(Rule::AzapiArray, &update.file.path, line, message, hint.into()).fix(fix);
    Some(Finding { address: Some(without_keys(&format!("{}{}", scope.prefix, update.address()))), ..finding })
}

/// The items that the owner declares, where it is in this configuration: `ip_configuration` for `ipConfigurations`.
fn owner_s_names(evaluator: &Evaluator, resource_id: &Value, path: &str) -> Option<BTreeSet<String>> {
    let source = sources_of([resource_id]).pop_first()?;
    let (owner, scope) = (evaluator.item(&source)?, evaluator.scope(source.scope));
    let blocks = owner.block.body.blocks().filter(|block| block.ident.replace('_', "") == singular_key(path));
    let names = blocks.map(|block| evaluator.argument(&scope, &Names::default(), &block.body, "name").as_text());
    names.collect::<Option<BTreeSet<_>>>().filter(|names| !names.is_empty() && !owner.block.body.has_blocks("dynamic"))
}

/// Whether this configuration makes the resource, and leaves that array to the update alone.
fn is_sole_author(evaluator: &Evaluator, ids: &[Value], path: &str) -> bool {
    ids.iter().any(|id| {
        let Sketch::Attribute(source) = id.sketch() else { return false };
        evaluator.item(source).is_some_and(|owner| {
            let words = owner.block.body.to_string().to_lowercase().replace('_', "");
            source.path == ".id"
                && !owner.is_data()
                && owner.label(0) != "azurerm_resource_group"
                && !words.contains(&singular_key(path))
        })
    })
}

fn singular_key(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().trim_end_matches('s').to_lowercase()
}

fn keeping(path: &str) -> String {
    let key = path.rsplit('.').next().unwrap_or_default();
    format!(
        "data \"azapi_resource\" \"live\" {{\n  # The same type and resource_id as the update.\n  \
         response_export_values = [\"{path}\"]\n}}\n\n\
         {key} = distinct(concat(data.azapi_resource.live.output.{path}, [/* yours */]))"
    )
}
