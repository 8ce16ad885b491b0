//! The functions that `count` and `for_each` are usually written with. Any other gives an unsure result.

use hcl_edit::expr::FuncCall;

use super::Certainty::{Anything, Narrowed, NotNull, Unsure};
use super::expression::{keyed, needing};
use super::operators::logic;
use super::value::distinct;
use super::{At, Sketch, Value, sources_of};

/// Nothing is known of their result until every part of every argument is.
const NEED_EVERYTHING: [&str; 25] = [
    "base64decode",
    "base64encode",
    "base64gzip",
    "chomp",
    "cidrhost",
    "cidrsubnet",
    "cidrsubnets",
    "compact",
    "distinct",
    "indent",
    "join",
    "lower",
    "md5",
    "range",
    "replace",
    "sha1",
    "sha256",
    "split",
    "substr",
    "trim",
    "trimprefix",
    "trimspace",
    "trimsuffix",
    "upper",
    "yamlencode",
];

/// Their result is unknown when an argument itself is, and not for one of its parts.
const NEED_ARGUMENTS: [&str; 11] =
    ["element", "flatten", "jsondecode", "keys", "lookup", "one", "slice", "tolist", "tomap", "toset", "values"];

const LONGEST_RANGE: f64 = 1024.0;

impl At<'_, '_> {
    pub(super) fn function(self, call: &FuncCall) -> Value {
        let name = if call.name.is_namespaced() { "" } else { call.name.name.as_str() };
        if name == "try" {
            let first = call.args.iter().map(|arg| self.eval(arg)).find(|value| !matches!(value, Value::Invalid));
            return match first {
                // Terraform cannot rule out a failure until it knows the whole value.
                Some(value) if value.holds_unknown() => {
                    Value::pending(Anything, sources_of([&value]), value.sketch().clone())
                }
                first => first.unwrap_or(Value::Invalid),
            };
        }
        let mut args: Vec<_> = call.args.iter().map(|arg| self.eval(arg)).collect();
        if call.args.expand_final() {
            let last = args.pop().unwrap_or(Value::Null);
            let Some(items) = last.items() else { return needing(&[last], Anything) };
            args.extend_from_slice(items);
        }
        match (name, &args[..]) {
            ("can", [Value::Invalid]) => Value::Bool(false),
            _ if args.iter().any(|arg| matches!(arg, Value::Invalid)) => Value::Invalid,
            ("can", [value]) if value.holds_unknown() => Value::derived(NotNull, &args),
            ("can", [value]) if value.certainty().is_none() => Value::Bool(true),
            _ => self
                .of_collections(name, &args)
                .or_else(|| self.of_text(name, &args))
                .unwrap_or_else(|| undecided(name, &args)),
        }
    }

    fn of_collections(self, name: &str, args: &[Value]) -> Option<Value> {
        let present = || args.iter().filter(|arg| !matches!(arg, Value::Null));
        Some(match (name, args) {
            ("length" | "keys" | "values" | "lookup" | "contains" | "element", [Value::Null, ..]) => Value::Invalid,
            ("length", [set @ Value::Set(items)]) if items.len() > 1 && !set.is_wholly_known() => {
                Value::derived(if set.holds_unknown() { Narrowed } else { Unsure }, args)
            }
            ("length", [Value::Text(text)]) => Value::Number(text.chars().count() as f64),
            ("length", [value @ Value::Pending(pending)]) => Value::derived(pending.certainty.min(NotNull), [value]),
            ("length", [value]) => Value::Number(value.length()? as f64),
            ("sensitive" | "nonsensitive", [value]) | ("tomap", [value @ Value::Map(_)]) => value.clone(),
            ("tolist" | "toset" | "tomap" | "tostring" | "tonumber" | "tobool", [Value::Null]) => Value::Null,
            ("tolist", [value]) => Value::list(value.items()?.to_vec()),
            ("toset", [value]) => Value::set(value.items()?),
            ("list", _) => Value::list(args.to_vec()),
            ("concat", _) => Value::list(args.iter().map(Value::items).collect::<Option<Vec<_>>>()?.concat()),
            ("merge", _) => {
                let maps = present().map(Value::entries).collect::<Option<Vec<_>>>()?;
                Value::map(maps.into_iter().flatten().map(|(key, value)| (key, value.clone())))
            }
            ("keys", [map]) => Value::list(map.entries()?.keys().map(Value::text)),
            ("values", [map]) => Value::list(map.entries()?.values().cloned()),
            ("zipmap", [keys, values]) => {
                keyed(keys.items()?.iter().cloned().zip(values.items()?.iter().cloned()).collect(), false)
            }
            ("lookup", [map, key @ Value::Text(_), default @ ..]) => match self.index(map, key) {
                Value::Invalid => default.first().cloned().unwrap_or(Value::Invalid),
                found => found,
            },
            ("element", [list, index]) => {
                let (items, index) = (list.items()?, index.as_number().filter(|index| *index >= 0.0)? as usize);
                index.checked_rem(items.len()).map_or(Value::Invalid, |index| items[index].clone())
            }
            ("one", [list]) => list.items()?.first().cloned().unwrap_or(Value::Null),
            ("slice", [list, from, to]) => {
                Value::list(list.items()?.get(from.as_number()? as usize..to.as_number()? as usize)?.to_vec())
            }
            ("flatten", [list]) => Value::list(flat(list.items()?)?),
            ("compact", [list]) if list.is_wholly_known() => Value::list(
                list.items()?.iter().filter(|item| item.as_text().is_some_and(|text| !text.is_empty())).cloned(),
            ),
            ("distinct", [list]) if list.is_wholly_known() => Value::list(distinct(list.items()?)),
            ("contains", [list, wanted]) if list.items()?.iter().any(|item| item.equals(wanted)) => Value::Bool(true),
            ("contains", [list, _]) if list.items()?.is_empty() || args.iter().all(Value::is_wholly_known) => {
                Value::Bool(false)
            }
            ("anytrue", [list]) => logic(list.items()?, true),
            ("alltrue", [list]) => logic(list.items()?, false),
            ("coalesce", _) => match present().find(|arg| arg.as_text().is_none_or(|text| !text.is_empty())) {
                Some(first @ Value::Pending(_)) if first.is_unknown() => Value::derived(NotNull, [first]),
                Some(Value::Pending(_)) => Value::unsure(args),
                first => first.cloned().unwrap_or(Value::Invalid),
            },
            ("coalescelist", _) => {
                present().find(|arg| arg.length() != Some(0)).filter(|arg| arg.length().is_some())?.clone()
            }
            ("range", [end]) => {
                let end = end.as_number().filter(|end| (0.0..=LONGEST_RANGE).contains(end))?;
                Value::list((0..end.ceil() as u32).map(|index| Value::Number(index.into())))
            }
            ("min" | "max", _) => {
                let numbers = args.iter().map(Value::as_number).collect::<Option<Vec<_>>>()?;
                Value::Number(numbers.into_iter().reduce(if name == "min" { f64::min } else { f64::max })?)
            }
            _ => return None,
        })
    }

    fn of_text(self, name: &str, args: &[Value]) -> Option<Value> {
        let text = |index: usize| args.get(index)?.as_text();
        Some(match (name, args) {
            ("tostring", _) => Value::text(text(0)?),
            ("tonumber", [value]) => Value::Number(value.as_number()?),
            ("tobool", [value]) => Value::Bool(value.as_bool()?),
            ("lower", _) => Value::text(text(0)?.to_lowercase()),
            ("upper", _) => Value::text(text(0)?.to_uppercase()),
            ("trimspace", _) => Value::text(text(0)?.trim()),
            ("startswith", _) => Value::Bool(text(0)?.starts_with(&text(1)?)),
            ("endswith", _) => Value::Bool(text(0)?.ends_with(&text(1)?)),
            ("split", _) => Value::list(text(1)?.split(&text(0).filter(|by| !by.is_empty())?).map(Value::text)),
            ("join", [between, list]) if !list.holds_unknown() => {
                let parts: Vec<_> = list.items()?.iter().flat_map(|item| [between.clone(), item.clone()]).collect();
                self.evaluator.joined(parts.get(1..).unwrap_or_default())
            }
            ("format", [_, values @ ..]) => {
                let pattern = text(0)?.replace("%d", "%s");
                let pieces: Vec<_> = pattern.split("%s").collect();
                if pieces.len() != values.len() + 1 || pieces.iter().any(|piece| piece.contains('%')) {
                    return None;
                }
                let rest =
                    values.iter().zip(&pieces[1..]).flat_map(|(value, piece)| [value.clone(), Value::text(piece)]);
                self.evaluator.joined(&[Value::text(pieces[0])].into_iter().chain(rest).collect::<Vec<_>>())
            }
            ("templatefile", [path, variables]) => self.template_file(path, variables)?,
            ("jsonencode", [value]) => {
                let certainty = if value.holds_unknown() { Narrowed } else { Unsure };
                Value::pending(certainty, sources_of(args), Sketch::Encoded(value.clone()))
            }
            _ => return None,
        })
    }
}

fn undecided(name: &str, args: &[Value]) -> Value {
    let holds_unknown = args.iter().any(Value::holds_unknown);
    match name {
        "concat" => {
            let known = args.iter().flat_map(|arg| match arg.sketch() {
                Sketch::Items(items) => &items[..],
                _ => arg.items().unwrap_or_default(),
            });
            let certainty = if args.iter().any(Value::is_unknown) { NotNull } else { Unsure };
            Value::pending(certainty, sources_of(args), Sketch::Items(known.cloned().collect()))
        }
        "merge" | "tostring" | "tonumber" | "tobool" => needing(args, NotNull),
        "contains" if holds_unknown && !args.iter().any(|arg| arg.certainty() == Some(Narrowed)) => {
            let is_decidable = |item: &Value| item.certainty().is_some_and(|certainty| certainty < NotNull);
            let may_be_decided =
                args.iter().flat_map(|arg| arg.items().unwrap_or(std::slice::from_ref(arg))).any(is_decidable);
            Value::derived(if may_be_decided { Unsure } else { NotNull }, args)
        }
        _ if NEED_EVERYTHING.contains(&name) && holds_unknown => Value::derived(NotNull, args),
        _ if NEED_ARGUMENTS.contains(&name) && args.first().is_some_and(Value::is_unknown) => needing(args, Narrowed),
        _ => Value::unsure(args),
    }
}

/// Nothing if an item may yet turn out to be a list.
fn flat(items: &[Value]) -> Option<Vec<Value>> {
    let parts = items.iter().map(|item| match item {
        Value::List(inner) | Value::Set(inner) => flat(inner),
        Value::Pending(_) => None,
        item => Some(vec![item.clone()]),
    });
    Some(parts.collect::<Option<Vec<_>>>()?.concat())
}
