//! Fits a value to its variable's type, which fills in optional attributes.

use hcl_edit::expr::Expression;

use super::{At, Value};

impl At<'_, '_> {
    pub(super) fn conform(self, value: Value, kind: &Expression) -> Value {
        let Some(call) = kind.as_func_call() else {
            let converted = match kind.as_variable().map(|name| name.as_str()).or(kind.as_str()) {
                Some("string") => value.as_text().map(Value::text),
                Some("number") => value.as_number().map(Value::Number),
                Some("bool") => value.as_bool().map(Value::Bool),
                _ => None,
            };
            return converted.unwrap_or(value);
        };
        let Some(inner) = call.args.get(0) else { return value };
        let each = |items: &[Value]| items.iter().map(|item| self.conform(item.clone(), inner)).collect::<Vec<_>>();
        match (call.name.name.as_str(), &value) {
            ("optional", Value::Null) => {
                call.args.get(1).map_or(value, |default| self.conform(self.eval(default), inner))
            }
            ("optional", _) => self.conform(value, inner),
            ("list", Value::List(items) | Value::Set(items)) => Value::list(each(items)),
            ("set", Value::List(items) | Value::Set(items)) => Value::set(&each(items)),
            ("map", Value::Map(entries)) => {
                Value::map(entries.iter().map(|(key, value)| (key, self.conform(value.clone(), inner))))
            }
            ("object", Value::Map(entries)) => {
                Value::map(inner.as_object().into_iter().flatten().filter_map(|(name, kind)| {
                    let name = self.key(name).as_text()?;
                    let given = entries.get(&name).cloned().unwrap_or(Value::Null);
                    Some((name, self.conform(given, kind.expr())))
                }))
            }
            _ => value,
        }
    }
}
