//! `gke-client-certificate`: a provider that signs in to GKE as the user `client`, who may do nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fitout_platform::folders;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;

use crate::config::Configuration;
use crate::eval::{Evaluator, Names, Scope, Source, Value, sources_of};
use crate::module::{Item, Module, argument, literal};
use crate::{Finding, Rule};

/// Ends a circle of remote states.
const MOST_HOPS: usize = 3;
const MOST_NEIGHBOURS: usize = 100;
const FIX: &str = r#"data "google_client_config" "current" {}

# In place of client_certificate and client_key:
token = data.google_client_config.current.access_token"#;

/// The legacy certificate of a cluster that gives it no rights.
struct Certificate {
    /// Otherwise it is probably empty, and any other credential beside it is used.
    is_issued: bool,
}

pub fn check<'a>(evaluator: &Evaluator<'a>, scope: &Rc<Scope<'a>>) -> Vec<Finding> {
    let providers = scope.module().providers.iter().filter(|item| matches!(item.label(0), "kubernetes" | "helm"));
    providers.filter_map(|provider| check_provider(evaluator, scope, provider)).collect()
}

fn check_provider<'a>(evaluator: &Evaluator<'a>, scope: &Rc<Scope<'a>>, provider: &Item) -> Option<Finding> {
    let (top, none) = (&provider.block.body, Names::default());
    let body = top.get_blocks("kubernetes").next().map_or(top, |block| &block.body);
    let settings = match argument(top, "kubernetes") {
        Some(object) => evaluator.eval(scope, &none, object),
        None => Value::map(body.attributes().map(|set| (set.key.as_str(), evaluator.eval(scope, &none, &set.value)))),
    };
    let settings = settings.entries()?;
    let certificate = legacy_certificate(evaluator, settings.get("client_certificate")?, MOST_HOPS)?;
    let is_set = |name: &&str| settings.get(*name).is_some_and(|value| !matches!(value, Value::Null));
    let has_other = body.has_blocks("exec") || ["token", "exec", "password"].iter().any(is_set);
    if has_other && !certificate.is_issued || binds_client(evaluator) {
        return None;
    }
    let in_object = argument(top, "kubernetes").and_then(Expression::as_object).into_iter().flatten();
    let mut in_object =
        in_object.filter(|(key, _)| key.as_ident().is_some_and(|key| key.as_str() == "client_certificate"));
    let line = match body.get_attribute("client_certificate") {
        Some(attribute) => provider.line_of(attribute),
        None => provider.line_of(in_object.next().map_or(&provider.block, |(_, value)| value.expr())),
    };
    let message = format!(
        "The {} provider signs in to GKE with the cluster's legacy client certificate. That is the user “client”, who \
         has no rights, so its requests are forbidden.",
        provider.label(0)
    );
    let hint = "Sign in with your Google identity's token instead.".into();
    Some(Finding::new(Rule::GkeClientCertificate, &provider.file.path, line, message, hint).fix(FIX))
}

fn legacy_certificate(evaluator: &Evaluator, value: &Value, hops: usize) -> Option<Certificate> {
    sources_of([value]).iter().find_map(|source| {
        let (item, scope) = (evaluator.item(source)?, evaluator.scope(source.scope));
        let is_true = |body: &Body, name| evaluator.argument(&scope, &Names::default(), body, name).as_bool();
        match item.label(0) {
            "google_container_cluster" if source.path.ends_with(".client_certificate") => {
                let body = &item.block.body;
                let mut issuing =
                    body.get_blocks("master_auth").flat_map(|auth| auth.body.get_blocks("client_certificate_config"));
                let is_issued = issuing.any(|config| is_true(&config.body, "issue_client_certificate") == Some(true));
                let has_no_abac =
                    !body.has_attribute("enable_legacy_abac") || is_true(body, "enable_legacy_abac") == Some(false);
                has_no_abac.then_some(Certificate { is_issued })
            }
            "terraform_remote_state" if hops > 0 => in_remote_state(evaluator, source, hops - 1),
            _ => None,
        }
    })
}

fn in_remote_state(evaluator: &Evaluator, source: &Source, hops: usize) -> Option<Certificate> {
    let (item, scope, none) = (evaluator.item(source)?, evaluator.scope(source.scope), Names::default());
    let backend = evaluator.argument(&scope, &none, &item.block.body, "backend").as_text()?;
    let settings = evaluator.settings(&scope, &none, &item.block.body, "config");
    // Terraform 0.11 has no `outputs` step.
    let path = source.path.strip_prefix(".outputs").unwrap_or(&source.path);
    let Some(folder) = producer(&evaluator.configuration.root.module.folder, &backend, &settings) else {
        let names = format!("{}{path}", item.label(1)).to_lowercase();
        let is_named_so = names.contains("client_cert") && (names.contains("gke") || names.contains("master_auth"));
        return is_named_so.then_some(Certificate { is_issued: false });
    };
    let (configuration, existing) = (Configuration::load(&folder, &[]), BTreeSet::new());
    let producer = Evaluator::new(&configuration, &existing);
    let mut steps = path.split(['.', '[', ']', '"']).filter(|step| !step.is_empty());
    let output = producer.output(&producer.scope(0), steps.next()?);
    let value = steps.fold(output, |value, step| producer.index(&value, step));
    legacy_certificate(&producer, &value, hops).filter(|_| !binds_client(&producer))
}

/// The folder of the root module that writes a remote state, if it is on this disk and nearby.
fn producer(consumer: &Path, backend: &str, settings: &Value) -> Option<PathBuf> {
    let setting = |name: &str| settings.entries()?.get(name)?.as_text();
    if backend == "local" {
        let state = consumer.join(setting("path")?);
        let has_outputs = |folder: &&Path| !Module::read(folder).outputs.is_empty();
        // A workspace's state lies two folders further down.
        return folders::canonical(state.ancestors().skip(1).take(3).find(has_outputs)?).ok();
    }
    let neighbours = fs::read_dir(consumer.parent()?).ok()?.flatten().map(|entry| entry.path());
    neighbours.filter(|folder| folder.is_dir() && folder != consumer).take(MOST_NEIGHBOURS).find(|folder| {
        Module::read(folder).backend().is_some_and(|(kind, body)| {
            let place = ["bucket", "prefix", "key", "address"].map(|name| (literal(body, name), setting(name)));
            kind == backend
                && place.iter().any(|(theirs, _)| theirs.is_some())
                && place.iter().all(|(theirs, ours)| *theirs == ours.as_deref())
        })
    })
}

/// Whether the configuration gives that user rights itself.
fn binds_client(evaluator: &Evaluator) -> bool {
    let resources = evaluator.configuration.modules.values().flat_map(|module| &module.resources);
    let bindings = resources.filter(|resource| resource.label(0).contains("role_binding"));
    bindings.flat_map(|binding| binding.block.body.get_blocks("subject")).any(|subject| {
        literal(&subject.body, "kind") == Some("User") && literal(&subject.body, "name") == Some("client")
    })
}
