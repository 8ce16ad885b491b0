//! What a first plan knows of a resource's attributes, told without the provider's schema.

use std::rc::Rc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;

use super::{Certainty, Evaluator, Names, Scope, Sketch, Source, Sources, Value, sources_of, unlisted_names};
use crate::module::{Item, without_keys};

/// Attributes that, where the configuration does not set them, only the cloud can give. Any other may have a default.
const COMPUTED: [&str; 27] = [
    "address",
    "arn",
    "b64_std",
    "b64_url",
    "certificate_authority",
    "client_id",
    "dec",
    "dns_name",
    "endpoint",
    "fqdn",
    "hex",
    "id",
    "ip_address",
    "kube_admin_config",
    "kube_admin_config_raw",
    "kube_config",
    "kube_config_raw",
    "kubelet_identity",
    "node_resource_group",
    "oidc_issuer_url",
    "output",
    "principal_id",
    "private_ip",
    "public_ip",
    "result",
    "self_link",
    "unique_id",
];
/// The same, inside a block that the configuration may set.
const COMPUTED_WITHIN: [&str; 4] = ["cluster_ca_certificate", "cluster_security_group_id", "issuer", "principal_id"];

impl<'a> Evaluator<'a> {
    pub fn item(&self, source: &Source) -> Option<&'a Item> {
        Some(&self.scope(source.scope).module().resources[source.resource?])
    }

    /// The address to give `-target`. A data source has none, as it is read once its own inputs exist.
    pub fn target(&self, source: &Source) -> Option<String> {
        let scope = self.scope(source.scope);
        match self.item(source) {
            Some(item) if item.is_data() => None,
            _ if scope.unlisted_in.is_some() => scope.unlisted_in.clone(),
            Some(item) => Some(format!("{}{}", scope.prefix, item.address())),
            None => Some(scope.prefix.trim_end_matches('.').into()),
        }
    }

    pub fn address(&self, source: &Source) -> String {
        let address = self.item(source).map(Item::address).unwrap_or_default();
        let address = format!("{}{address}{}{}", self.scope(source.scope).prefix, source.key, source.path);
        address.trim_end_matches('.').into()
    }

    /// The names in each of a resource's instances; one set of them stands for instances that cannot be listed.
    pub fn instances(&self, scope: &Rc<Scope<'a>>, resource: &Item) -> Vec<Names> {
        let names = |part: &Value| match part {
            Value::Resource(_, names) => names.with("self", part.clone()),
            _ => unlisted_names(),
        };
        members(&self.resource(scope, &resource.address())).iter().map(names).collect()
    }

    pub(super) fn resource(&self, scope: &Rc<Scope<'a>>, address: &str) -> Value {
        let Some(&index) = scope.module().resource_at.get(address) else { return Value::opaque() };
        let source = |key: &str| Source { scope: scope.id, resource: Some(index), key: key.into(), path: "".into() };
        scope.remember(address.into(), || {
            let instances =
                self.expand(scope, &scope.module().resources[index], |key, names| Value::Resource(source(key), names));
            instances.unwrap_or_else(|sources| attribute(Certainty::Unsure, source(""), sources))
        })
    }

    pub(super) fn attribute(&self, instance: &Source, names: &Names, name: &str) -> Value {
        let (scope, Some(item)) = (self.scope(instance.scope), self.item(instance)) else { return Value::opaque() };
        let source = Source { path: format!(".{name}"), ..instance.clone() };
        scope.remember(self.address(&source), || {
            let body = &item.block.body;
            let set = self.argument(&scope, names, body, name);
            if !matches!(set, Value::Null) {
                return set;
            }
            let is_block = body.blocks().any(|block| block.has_ident(name) || block.has_labels(&[name]));
            if item.is_data() {
                let awaited = self.awaited(instance, names);
                let is_unknown = awaited.is_unknown() && !is_block;
                let certainty = if is_unknown { Certainty::Anything } else { Certainty::Unsure };
                return attribute(certainty, source, sources_of([&awaited]));
            }
            let certainty = match (item.label(0), name) {
                _ if is_block || !COMPUTED.contains(&name) || !self.is_new(instance) => Certainty::Unsure,
                ("terraform_data", "output") if item.argument("input").is_none() => Certainty::Unsure,
                ("terraform_data", "id") => Certainty::NotNull,
                _ => Certainty::Anything,
            };
            attribute(certainty, source, Sources::new())
        })
    }

    /// One step further into a pending attribute. `step` is as written: `.name` or `[0]`.
    pub(super) fn deeper(&self, value: &Value, source: &Source, step: &str) -> Value {
        let is_computed = source.path.starts_with('.')
            && COMPUTED_WITHIN.contains(&step.trim_start_matches('.'))
            && self.item(source).is_some_and(|item| !item.is_data() && !sets(&item.block.body, &step[1..]))
            && self.is_new(source);
        let certainty = if value.is_unknown() || is_computed { Certainty::Anything } else { Certainty::Unsure };
        let mut others = sources_of([value]);
        others.remove(source);
        attribute(certainty, Source { path: format!("{}{step}", source.path), ..source.clone() }, others)
    }

    /// Whether the plan is sure to create it.
    pub fn is_new(&self, source: &Source) -> bool {
        let scope = self.scope(source.scope);
        let Some(item) = self.item(source) else { return scope.unlisted_in.is_none() };
        let address = without_keys(&format!("{}{}", scope.prefix, item.address()));
        let is_adopted_in = |outer: &&Scope| {
            let moved = outer.module().moved.iter().filter(|_| !self.existing.is_empty());
            let within = &address[without_keys(&outer.prefix).len()..];
            let covers =
                |to: &String| within.strip_prefix(to).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            outer.module().imported.iter().chain(moved).any(covers)
        };
        let mut outwards = std::iter::successors(Some(&*scope), |scope| Some(&*scope.caller.as_ref()?.scope));
        !item.is_data()
            && scope.unlisted_in.is_none()
            && !self.existing.contains(&address)
            && outwards.find(is_adopted_in).is_none()
    }

    /// What keeps a data source from being read during the plan: unknown arguments, and dependencies yet to be made.
    fn awaited(&self, instance: &Source, names: &Names) -> Value {
        let (scope, Some(item)) = (self.scope(instance.scope), self.item(instance)) else { return Value::opaque() };
        scope.remember(format!("awaited by {}", self.address(instance)), || {
            let mut inputs = Vec::new();
            self.arguments_within(&scope, names, &item.block.body, &mut inputs);
            self.dependencies(&scope, item, &mut inputs);
            let mut inner = scope.clone();
            while let Some(caller) = &inner.caller {
                self.dependencies(&caller.scope, caller.call, &mut inputs);
                inner = caller.scope.clone();
            }
            inputs.retain(|input| !matches!(input, Value::Invalid));
            let is_deferred = scope.unlisted_in.is_none() && inputs.iter().any(Value::holds_unknown);
            Value::derived(if is_deferred { Certainty::Anything } else { Certainty::Unsure }, &inputs)
        })
    }

    fn arguments_within(&self, scope: &Rc<Scope<'a>>, names: &Names, body: &Body, values: &mut Vec<Value>) {
        let is_input = |name: &str| !matches!(name, "count" | "for_each" | "depends_on" | "provider");
        let inputs = body.attributes().filter(|attribute| is_input(&attribute.key));
        values.extend(inputs.map(|attribute| self.eval(scope, names, &attribute.value)));
        for block in body.blocks().filter(|block| !block.has_ident("dynamic") && !block.has_ident("lifecycle")) {
            self.arguments_within(scope, names, &block.body, values);
        }
    }

    fn dependencies(&self, scope: &Rc<Scope<'a>>, item: &Item, values: &mut Vec<Value>) {
        for dependency in item.argument("depends_on").and_then(Expression::as_array).into_iter().flatten() {
            for member in members(&self.eval(scope, &Names::default(), dependency)) {
                let (source, is_new) = match member {
                    Value::Resource(source, _) => (source.clone(), self.is_new(&source)),
                    Value::Module(id) => {
                        (Source { scope: id, resource: None, key: "".into(), path: "".into() }, self.creates(id))
                    }
                    _ => continue,
                };
                let certainty = if is_new { Certainty::Anything } else { Certainty::Unsure };
                values.push(Value::pending(certainty, [source].into(), Sketch::Blank));
            }
        }
    }

    /// Whether a module instance is sure to create something of its own.
    fn creates(&self, id: usize) -> bool {
        let scope = self.scope(id);
        let mut all = scope.module().resources.iter().flat_map(|item| members(&self.resource(&scope, &item.address())));
        all.any(|member| matches!(&member, Value::Resource(source, _) if self.is_new(source)))
    }
}

fn attribute(certainty: Certainty, source: Source, mut others: Sources) -> Value {
    others.insert(source.clone());
    Value::pending(certainty, others, Sketch::Attribute(source))
}

fn members(instances: &Value) -> Vec<Value> {
    match instances {
        Value::List(items) => items.to_vec(),
        Value::Map(entries) => entries.values().cloned().collect(),
        single => vec![single.clone()],
    }
}

fn sets(body: &Body, name: &str) -> bool {
    body.has_attribute(name) || body.blocks().any(|block| sets(&block.body, name))
}
