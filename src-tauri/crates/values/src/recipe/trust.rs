//! An identity that does not trust the service account installs cleanly and fails later, so it is caught here.

use serde_json::Value;

use super::identity::{AWS_ROLE, AZURE_CLIENT, GOOGLE_ACCOUNT, Identity, federated, identities};
use super::{Recipe, Site};
use crate::{Form, Issue, Severity, each_leaf, pointer_to};

const KEYS: [&str; 3] = [AWS_ROLE, AZURE_CLIENT, GOOGLE_ACCOUNT];

/// `given` has its references resolved. An annotation is checked in any chart; a tie by name alone needs a recipe.
pub fn mistrust(site: Site, recipe: Option<&Recipe>, form: &Form, given: &Value, namespace: &str) -> Vec<Issue> {
    let mut annotations = Vec::new();
    let ends = KEYS.map(|key| pointer_to(&[key]));
    each_leaf(&mut given.clone(), "", &mut |pointer, leaf| {
        annotations.extend(
            ends.iter()
                .find_map(|end| pointer.strip_suffix(end))
                .map(|map| (pointer.to_owned(), map.to_owned(), leaf.clone())),
        );
    });
    let name_at = |account: &str| {
        let pointer = format!("{account}/name");
        given.pointer(&pointer).or(form.defaults.pointer(&pointer))?.as_str().filter(|name| !name.is_empty())
    };
    let mut issues = Vec::new();
    if !annotations.is_empty() {
        let all = identities(site);
        for (pointer, map, value) in &annotations {
            let account = map.strip_suffix("/annotations").and_then(name_at);
            issues.extend(judge(site, &all, pointer, value, namespace, account));
        }
    } else if let Some((recipe, account)) = recipe.and_then(|recipe| Some((recipe, recipe.account.as_ref()?))) {
        let by_name = recipe.identities(site);
        let by_name: Vec<_> = by_name.iter().filter(|each| each.annotation.is_none()).collect();
        issues.extend(mismatch(&format!("{}/name", account.at), &by_name, namespace, name_at(&account.at)));
    }
    issues
}

/// The same for the service accounts that the chart renders, whose names are then certain.
pub fn mistrust_rendered(site: Site, recipe: Option<&Recipe>, objects: &[Value], namespace: &str) -> Vec<Issue> {
    let accounts = objects.iter().filter(|object| object["kind"] == "ServiceAccount").map(|object| &object["metadata"]);
    let names = |account: &'_ Value| {
        (account["namespace"].as_str().unwrap_or(namespace).to_owned(), account["name"].as_str().map(String::from))
    };
    let annotated: Vec<_> = accounts
        .clone()
        .filter_map(|account| Some((names(account), KEYS.iter().find_map(|key| account["annotations"].get(key))?)))
        .collect();
    if !annotated.is_empty() {
        let all = identities(site);
        return annotated
            .iter()
            .filter_map(|((namespace, name), id)| judge(site, &all, "", id, namespace, name.as_deref()))
            .collect();
    }
    let by_name = recipe.map(|recipe| recipe.identities(site)).unwrap_or_default();
    let by_name: Vec<_> = by_name.iter().filter(|each| each.annotation.is_none()).collect();
    let each = accounts.map(names).map(|(namespace, name)| mismatch("", &by_name, &namespace, name.as_deref()));
    // One account that is trusted is enough.
    each.collect::<Option<Vec<_>>>().into_iter().flatten().take(1).collect()
}

/// `id` is the role or the identity that an annotation names.
fn judge(
    site: Site,
    all: &[Identity],
    pointer: &str,
    id: &Value,
    namespace: &str,
    account: Option<&str>,
) -> Option<Issue> {
    let meant: Vec<_> = all.iter().filter(|each| each.annotation.as_ref().is_some_and(|it| *id == *it.value)).collect();
    if !meant.is_empty() {
        return mismatch(pointer, &meant, namespace, account);
    }
    let address = federated(site, id).filter(|_| site.resource().is_some())?;
    Some(Issue::new(pointer, Severity::Warning, format!("In this state, {address} trusts only another cluster.")))
}

/// With no `account`, the chart makes the name up, so only the namespace is known.
fn mismatch(pointer: &str, identities: &[&Identity], namespace: &str, account: Option<&str>) -> Option<Issue> {
    let first = identities.first().filter(|_| !identities.iter().any(|each| each.trusts(namespace, account)))?;
    let trusted: Vec<_> = identities.iter().map(|each| format!("{}/{}", each.namespace, each.account)).collect();
    let used =
        account.map_or(format!("is in the namespace {namespace}"), |account| format!("is {namespace}/{account}"));
    let message = format!(
        "{} trusts the service account {}, but this release's {used}. The cloud will refuse it.",
        first.address,
        trusted.join(" or ")
    );
    let elsewhere =
        identities.iter().find(|each| !each.namespace.contains(['*', '?']) && each.trusts(&each.namespace, account));
    Some(Issue {
        namespace: elsewhere.map(|each| each.namespace.clone()),
        ..Issue::new(pointer, Severity::Warning, message)
    })
}
