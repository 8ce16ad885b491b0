//! Literals, references, traversals and `for`.

use std::collections::BTreeMap;

use hcl_edit::Decorated;
use hcl_edit::expr::{Expression, ForExpr, Object, ObjectKey, Traversal, TraversalOperator};

use super::{At, Certainty, DEEPEST, MOST_STEPS, Names, Sketch, Value};

type Steps = [Decorated<TraversalOperator>];

/// The keys and values of a collection, as `for` sees them.
pub fn pairs(collection: &Value) -> Option<Vec<(Value, Value)>> {
    Some(match collection {
        Value::List(items) => (0..).map(|index| Value::Number(index.into())).zip(items.iter().cloned()).collect(),
        Value::Set(items) => items.iter().map(|item| (item.clone(), item.clone())).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (Value::text(key), value.clone())).collect(),
        _ => return None,
    })
}

/// The result of anything that cannot be done without knowing all of `inputs`.
pub fn needing(inputs: &[Value], certainty: Certainty) -> Value {
    if inputs.iter().any(|input| matches!(input, Value::Invalid)) {
        return Value::Invalid;
    }
    Value::derived(if inputs.iter().any(Value::is_unknown) { certainty } else { Certainty::Unsure }, inputs)
}

impl<'a> At<'_, 'a> {
    pub fn eval(self, expression: &Expression) -> Value {
        let (steps, depth) = (&self.evaluator.steps, &self.evaluator.depth);
        steps.update(|steps| steps + 1);
        if steps.get() > MOST_STEPS || depth.get() > DEEPEST {
            return Value::opaque();
        }
        depth.update(|depth| depth + 1);
        let value = match expression {
            Expression::Null(_) => Value::Null,
            Expression::Bool(flag) => Value::Bool(**flag),
            Expression::Number(number) => number.as_f64().map_or_else(Value::opaque, Value::Number),
            Expression::String(text) => Value::text(text.as_str()),
            Expression::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.eval(item)).collect();
                if items.iter().any(|item| matches!(item, Value::Invalid)) {
                    Value::Invalid
                } else {
                    Value::list(items)
                }
            }
            Expression::Object(object) => self.object(object),
            Expression::StringTemplate(template) => self.template(template),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template),
            Expression::Parenthesis(inner) => self.eval(inner.inner()),
            Expression::Variable(name) => self.names.get(name).cloned().unwrap_or_else(Value::opaque),
            Expression::Conditional(conditional) => self.conditional(conditional),
            Expression::FuncCall(call) => self.function(call).bounded(),
            Expression::Traversal(traversal) => self.traversal(traversal),
            Expression::UnaryOp(operation) => self.unary(operation),
            Expression::BinaryOp(operation) => self.binary(operation),
            Expression::ForExpr(for_expression) => self.for_expression(for_expression).bounded(),
        };
        depth.update(|depth| depth - 1);
        value
    }

    pub fn within<'n>(self, names: &'n Names) -> At<'n, 'a>
    where
        Self: 'n,
    {
        At { evaluator: self.evaluator, scope: self.scope, names }
    }

    pub fn key(self, key: &ObjectKey) -> Value {
        match key {
            ObjectKey::Ident(name) => Value::text(name.as_str()),
            ObjectKey::Expression(expression) => self.eval(expression),
        }
    }

    fn object(self, object: &Object) -> Value {
        keyed(object.iter().map(|(key, value)| (self.key(key), self.eval(value.expr()))).collect(), false)
    }

    fn for_expression(self, expression: &ForExpr) -> Value {
        let collection = self.eval(&expression.intro.collection_expr);
        let Some(pairs) = pairs(&collection) else {
            return if matches!(collection, Value::Null) {
                Value::Invalid
            } else {
                needing(&[collection], Certainty::Anything)
            };
        };
        let (mut results, mut undecided) = (Vec::new(), Vec::new());
        for (key, value) in pairs {
            let names = self.names.with(&expression.intro.value_var, value);
            let names = expression.intro.key_var.iter().fold(names, |names, name| names.with(name, key.clone()));
            let at = self.within(&names);
            let condition = expression.cond.as_ref().map_or(Value::Bool(true), |condition| at.eval(&condition.expr));
            match condition.as_bool() {
                Some(true) => results.push((
                    expression.key_expr.as_ref().map_or(Value::Null, |key| at.eval(key)),
                    at.eval(&expression.value_expr),
                )),
                Some(false) => {}
                None => undecided.push(condition),
            }
        }
        if !undecided.is_empty() {
            needing(&undecided, Certainty::Anything)
        } else if expression.key_expr.is_some() {
            keyed(results, expression.grouping)
        } else if results.iter().any(|(_, value)| matches!(value, Value::Invalid)) {
            Value::Invalid
        } else {
            Value::list(results.into_iter().map(|(_, value)| value))
        }
    }

    fn traversal(self, Traversal { expr, operators, .. }: &Traversal) -> Value {
        let Some(root) = expr.as_variable().filter(|name| self.names.get(name).is_none()) else {
            return self.follow(self.eval(expr), operators);
        };
        let name = |index: usize| match operators.get(index).map(|step| step.value()) {
            Some(TraversalOperator::GetAttr(name)) => name.as_str(),
            _ => "",
        };
        let (evaluator, scope) = (self.evaluator, self.scope);
        let (start, used) = match (root.as_str(), name(0)) {
            ("var", name) => (evaluator.variable(scope, name), 1),
            ("local", name) => (evaluator.local(scope, name), 1),
            ("module", name) => (evaluator.call(scope, name), 1),
            ("data", kind) => (evaluator.resource(scope, &format!("data.{kind}.{}", name(1))), 2),
            ("path", "module") => (Value::text(scope.module().folder.to_string_lossy()), 1),
            ("path", _) => (Value::text(evaluator.configuration.root.module.folder.to_string_lossy()), 1),
            (kind, name) => (evaluator.resource(scope, &format!("{kind}.{name}")), 1),
        };
        self.follow(start, operators.get(used..).unwrap_or_default())
    }

    fn follow(self, value: Value, steps: &Steps) -> Value {
        let Some((step, rest)) = steps.split_first() else { return value };
        let key = match step.value() {
            TraversalOperator::GetAttr(name) => Value::text(name.as_str()),
            TraversalOperator::Index(index) => self.eval(index),
            TraversalOperator::LegacyIndex(index) => Value::Number(**index as f64),
            TraversalOperator::FullSplat(_) => return self.splat(value, rest),
            TraversalOperator::AttrSplat(_) => {
                // The old form maps only the dotted steps that follow it.
                let is_dotted = |step: &&Decorated<TraversalOperator>| {
                    matches!(step.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                };
                let (mapped, rest) = rest.split_at(rest.iter().take_while(is_dotted).count());
                return self.follow(self.splat(value, mapped), rest);
            }
        };
        self.follow(self.index(&value, &key), rest)
    }

    fn splat(self, value: Value, steps: &Steps) -> Value {
        let items = match &value {
            Value::Null => &[][..],
            Value::Invalid => return value,
            // Whether it is one thing or a list of them, its length may be known.
            Value::Pending(_) if steps.is_empty() => return Value::unsure([&value]),
            Value::Pending(_) => {
                let one = self.follow(self.index(&value, &Value::Number(0.0)), steps);
                return Value::unsure([&one]);
            }
            Value::List(items) | Value::Set(items) => items,
            single => std::slice::from_ref(single),
        };
        Value::list(items.iter().map(|item| self.follow(item.clone(), steps)))
    }

    pub fn index(self, collection: &Value, key: &Value) -> Value {
        let Some(name) = key.as_text() else {
            return match needing(std::slice::from_ref(key), Certainty::Narrowed) {
                Value::Invalid => Value::Invalid,
                chosen => Value::derived(chosen.certainty().unwrap_or(Certainty::Unsure), [key, collection]),
            };
        };
        match (collection, collection.sketch()) {
            (Value::List(items), _) => {
                name.parse().ok().and_then(|index: usize| items.get(index)).cloned().unwrap_or(Value::Invalid)
            }
            (Value::Map(entries), _) => entries.get(&name).cloned().unwrap_or(Value::Invalid),
            (Value::Resource(source, names), _) => self.evaluator.attribute(source, names, &name),
            (Value::Module(id), _) => self.evaluator.output(&self.evaluator.scope(*id), &name),
            (_, Sketch::Instances(id)) => Value::Module(*id),
            (_, Sketch::Attribute(source)) => {
                let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_');
                let step = match key {
                    Value::Number(_) => format!("[{name}]"),
                    _ if is_word => format!(".{name}"),
                    _ => format!("[{}]", serde_json::Value::from(name)),
                };
                self.evaluator.deeper(collection, source, &step)
            }
            (Value::Pending(_), _) => needing(std::slice::from_ref(collection), Certainty::Anything),
            _ => Value::Invalid,
        }
    }
}

pub fn keyed(entries: Vec<(Value, Value)>, groups: bool) -> Value {
    let (mut map, mut undecided) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (key, value) in entries {
        match key.as_text() {
            _ if matches!(value, Value::Invalid) => return value,
            Some(key) => map.entry(key).or_default().push(value),
            None => undecided.push(key),
        }
    }
    if !undecided.is_empty() {
        return needing(&undecided, Certainty::Anything);
    }
    let value = |mut values: Vec<_>| if groups { Value::list(values) } else { values.pop().unwrap_or(Value::Null) };
    Value::map(map.into_iter().map(|(key, values)| (key, value(values))))
}
