//! Evaluates a configuration as a first plan would, with no provider and no credentials.
//!
//! Whatever it cannot work out is [`Certainty::Unsure`], never a guess, so a gap here loses a finding and invents none.

mod expression;
mod functions;
mod operators;
mod resource;
mod template;
mod types;
mod value;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;
pub use value::{Certainty, Names, Sketch, Source, Sources, Value, sources_of};

use crate::config::{Configuration, Given, Node};
use crate::module::{Item, Module, argument};
use crate::shell;

const MOST_STEPS: usize = 3_000_000;
const DEEPEST: usize = 1000;
const MOST_INSTANCES: usize = 1000;
const MOST_SCOPES: usize = 5000;

pub struct Evaluator<'a> {
    pub configuration: &'a Configuration,
    /// The resources in state, without instance keys.
    existing: &'a BTreeSet<String>,
    scopes: RefCell<Vec<Rc<Scope<'a>>>>,
    steps: Cell<usize>,
    depth: Cell<usize>,
}

/// One instance of a module.
pub struct Scope<'a> {
    id: usize,
    node: &'a Node,
    /// Such as `module.eks["a"].`, and empty for the root.
    pub prefix: String,
    caller: Option<Caller<'a>>,
    /// If it stands for instances that cannot be listed, the outermost call of which that is so.
    pub unlisted_in: Option<String>,
    values: RefCell<HashMap<String, Value>>,
}

struct Caller<'a> {
    scope: Rc<Scope<'a>>,
    call: &'a Item,
    names: Names,
}

/// Where an expression is written.
#[derive(Clone, Copy)]
pub struct At<'s, 'a> {
    pub evaluator: &'s Evaluator<'a>,
    pub scope: &'s Rc<Scope<'a>>,
    pub names: &'s Names,
}

impl<'a> Scope<'a> {
    pub fn module(&self) -> &'a Module {
        &self.node.module
    }

    /// A value that depends on itself is opaque.
    fn remember(&self, name: String, work_out: impl FnOnce() -> Value) -> Value {
        if let Some(value) = self.values.borrow().get(&name) {
            return value.clone();
        }
        self.values.borrow_mut().insert(name.clone(), Value::opaque());
        let value = match work_out().bounded() {
            Value::Invalid => Value::opaque(),
            value => value,
        };
        self.values.borrow_mut().insert(name, value.clone());
        value
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(configuration: &'a Configuration, existing: &'a BTreeSet<String>) -> Self {
        let evaluator =
            Self { configuration, existing, scopes: RefCell::default(), steps: Cell::new(0), depth: Cell::new(0) };
        evaluator.add_scope(&configuration.root, String::new(), None, None);
        evaluator
    }

    pub fn scope(&self, id: usize) -> Rc<Scope<'a>> {
        self.scopes.borrow()[id].clone()
    }

    /// Every module instance, the root first.
    pub fn scopes(&self) -> Vec<Rc<Scope<'a>>> {
        let mut next = 0;
        while next < self.scopes.borrow().len() {
            let scope = self.scope(next);
            scope.node.children.keys().for_each(|name| drop(self.call(&scope, name)));
            next += 1;
        }
        self.scopes.borrow().clone()
    }

    pub fn eval(&self, scope: &Rc<Scope<'a>>, names: &Names, expression: &Expression) -> Value {
        At { evaluator: self, scope, names }.eval(expression)
    }

    pub fn index(&self, collection: &Value, key: &str) -> Value {
        At { evaluator: self, scope: &self.scope(0), names: &Names::default() }.index(collection, &Value::text(key))
    }

    /// The value of a block's argument, which is null if it is not set.
    pub fn argument(&self, scope: &Rc<Scope<'a>>, names: &Names, body: &Body, name: &str) -> Value {
        argument(body, name).map_or(Value::Null, |expression| self.eval(scope, names, expression))
    }

    /// A map given as an argument or, as Terraform 0.11 allowed, as a block.
    pub fn settings(&self, scope: &Rc<Scope<'a>>, names: &Names, body: &Body, name: &str) -> Value {
        match body.get_blocks(name).next() {
            Some(block) => Value::map(
                block.body.attributes().map(|setting| (setting.key.as_str(), self.eval(scope, names, &setting.value))),
            ),
            None => self.argument(scope, names, body, name),
        }
    }

    pub fn output(&self, scope: &Rc<Scope<'a>>, name: &str) -> Value {
        let Some(output) = scope.module().outputs.get(name) else { return Value::opaque() };
        scope.remember(format!("output.{name}"), || {
            let value = self.argument(scope, &Names::default(), &output.block.body, "value");
            if scope.unlisted_in.is_some() { Value::unsure([&value]) } else { value }
        })
    }

    fn add_scope(&self, node: &'a Node, prefix: String, caller: Option<Caller<'a>>, unlisted: Option<String>) -> usize {
        let mut scopes = self.scopes.borrow_mut();
        let id = scopes.len();
        scopes.push(Rc::new(Scope { id, node, prefix, caller, unlisted_in: unlisted, values: RefCell::default() }));
        id
    }

    fn local(&self, scope: &Rc<Scope<'a>>, name: &str) -> Value {
        let Some(expression) = scope.module().locals.get(name) else { return Value::opaque() };
        scope.remember(format!("local.{name}"), || self.eval(scope, &Names::default(), expression))
    }

    fn variable(&self, scope: &Rc<Scope<'a>>, name: &str) -> Value {
        let Some(variable) = scope.module().variables.get(name) else { return Value::opaque() };
        let none = Names::default();
        let at = At { evaluator: self, scope, names: &none };
        let is = |setting, wanted| variable.argument(setting).and_then(Expression::as_bool) == Some(wanted);
        let default = || variable.argument("default").map(|default| at.eval(default));
        scope.remember(format!("var.{name}"), || {
            let given = match (&scope.caller, self.configuration.given.get(name)) {
                (Some(caller), _) => {
                    caller.call.argument(name).map(|given| self.eval(&caller.scope, &caller.names, given))
                }
                (None, _) if is("sensitive", true) => return from_environment(name),
                (None, Some(Given::Hidden)) => return from_environment(name),
                (None, Some(Given::Expression(given))) => Some(at.eval(given)),
                (None, Some(Given::Json(given))) => Some(Value::from_json(given)),
                (None, None) => None,
            };
            let given = given.filter(|given| !(matches!(given, Value::Null) && is("nullable", false)));
            match (given.or_else(default), variable.argument("type")) {
                (Some(value), Some(kind)) => at.conform(value, kind),
                (Some(value), None) => value,
                (None, _) => from_environment(name),
            }
        })
    }

    fn call(&self, scope: &Rc<Scope<'a>>, name: &str) -> Value {
        let (Some(call), Some(node)) = (scope.module().calls.get(name), scope.node.children.get(name)) else {
            return Value::opaque();
        };
        scope.remember(call.address(), || {
            if self.scopes.borrow().len() > MOST_SCOPES {
                return Value::opaque();
            }
            let address = format!("{}{}", scope.prefix, call.address());
            let instance = |key: &str, names, unlisted: Option<String>| {
                let caller = Caller { scope: scope.clone(), call, names };
                self.add_scope(node, format!("{address}{key}."), Some(caller), scope.unlisted_in.clone().or(unlisted))
            };
            self.expand(scope, call, |key, names| Value::Module(instance(key, names, None))).unwrap_or_else(|sources| {
                let any = instance("", unlisted_names(), Some(address.clone()));
                Value::pending(Certainty::Unsure, sources, Sketch::Instances(any))
            })
        })
    }

    /// What a block's `count` or `for_each` comes to. A set with an unknown member is as good as unknown.
    pub fn repetition(&self, scope: &Rc<Scope<'a>>, expression: &Expression) -> Value {
        match self.eval(scope, &Names::default(), expression) {
            set @ Value::Set(_) if set.holds_unknown() => Value::derived(Certainty::NotNull, [&set]),
            set @ Value::Set(_) if !set.is_wholly_known() => Value::unsure([&set]),
            value => value,
        }
    }

    /// A block's instances, shaped as a reference to it gives them; or else what their number depends on.
    fn expand(
        &self,
        scope: &Rc<Scope<'a>>,
        item: &Item,
        instance: impl Fn(&str, Names) -> Value,
    ) -> Result<Value, Sources> {
        let none = Names::default();
        if let Some(count) = item.argument("count") {
            let value = self.repetition(scope, count);
            let count = value.as_number().filter(|count| *count <= MOST_INSTANCES as f64);
            let names = |index| none.with("count", Value::map([("index", Value::Number(index as f64))]));
            let indexes = 0..count.ok_or_else(|| sources_of([&value]))? as usize;
            return Ok(Value::list(indexes.map(|index| instance(&format!("[{index}]"), names(index)))));
        }
        let Some(for_each) = item.argument("for_each") else { return Ok(instance("", none)) };
        let value = self.repetition(scope, for_each);
        let pairs = expression::pairs(&value).filter(|pairs| pairs.len() <= MOST_INSTANCES);
        Ok(Value::map(pairs.ok_or_else(|| sources_of([&value]))?.into_iter().map(|(key, value)| {
            let text = key.as_text().unwrap_or_default();
            let names = none.with("each", Value::map([("key", key), ("value", value)]));
            let made = instance(&format!("[{}]", serde_json::Value::from(text.as_str())), names);
            (text, made)
        })))
    }
}

fn unlisted_names() -> Names {
    Names::default().with("count", Value::opaque()).with("each", Value::opaque())
}

fn from_environment(variable: &str) -> Value {
    Value::pending(Certainty::Unsure, Sources::new(), Sketch::Text(shell::hole(&format!("env:TF_VAR_{variable}"))))
}
