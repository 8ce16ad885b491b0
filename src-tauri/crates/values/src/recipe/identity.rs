//! The cloud identities that state ties to this cluster's service accounts.

use fitout_terraform::{Fact, Provider};
use serde_json::Value;

use super::{Account, Recipe, Site, has_word};
use crate::{Dialect, escape, pointer_to};

pub(super) const AWS_ROLE: &str = "eks.amazonaws.com/role-arn";
pub(super) const AZURE_CLIENT: &str = "azure.workload.identity/client-id";
pub(super) const GOOGLE_ACCOUNT: &str = "iam.gke.io/gcp-service-account";
const FILLER: [&str; 9] = ["*", "sa", "ksa", "service", "account", "serviceaccount", "aws", "controller", "server"];
const AZURE_LABEL: &str = "azure.workload.identity/use";

#[derive(Clone)]
pub(super) struct Identity {
    /// Of the resource that grants the trust.
    pub address: String,
    pub mechanism: &'static str,
    /// Both may hold the wildcards of an IAM policy.
    pub namespace: String,
    pub account: String,
    /// Absent where the names alone make the tie.
    pub annotation: Option<Annotation>,
}

#[derive(Clone)]
pub(super) struct Annotation {
    pub key: &'static str,
    pub value: String,
    /// A reference to it, where state has one.
    written: String,
}

impl Identity {
    pub fn trusts(&self, namespace: &str, account: Option<&str>) -> bool {
        fits(&self.namespace, namespace) && account.is_none_or(|account| fits(&self.account, account))
    }

    /// `prometheus-cloudwatch-exporter` has an add-on's name in it, and is another program.
    pub fn is_plainly_for(&self, account: &Account) -> bool {
        let known = account.words.iter().chain([&account.name]).flat_map(|name| name.split('-')).chain(FILLER);
        self.account.split(['-', '_']).all(|word| known.clone().any(|known| known == word))
    }

    pub fn settings(&self, account: &Account) -> Vec<(String, Value)> {
        let name = if self.account.contains(['*', '?']) { &account.name } else { &self.account };
        let mut settings = vec![(format!("{}/name", account.at), escape(name, Dialect::Values).into())];
        if let Some(Annotation { key, written, .. }) = &self.annotation {
            settings.push((account.at.clone() + &pointer_to(&["annotations", key]), written.as_str().into()));
            let labels = account.pod_labels.iter().filter(|_| *key == AZURE_CLIENT);
            settings.extend(labels.map(|labels| (labels.clone() + &pointer_to(&[AZURE_LABEL]), "true".into())));
        }
        settings
    }
}

impl Recipe {
    /// One that is for its service account by name is preferred to one that only has a likely address.
    pub(super) fn identities(&self, site: Site) -> Vec<Identity> {
        let Some(account) = &self.account else { return Vec::new() };
        let all = identities(site).into_iter();
        let (named, others): (Vec<_>, Vec<_>) =
            all.partition(|identity| has_word(&account.words, &[&identity.account]));
        let is_likely = |identity: &Identity| has_word(&account.words, &[&identity.address, &identity.namespace]);
        let mut found = if named.is_empty() { others.into_iter().filter(is_likely).collect() } else { named };
        // A role may trust several accounts of one add-on, such as a controller's and its nodes'.
        let usual: Vec<_> =
            found.iter().filter(|each| each.account == account.name).map(|each| each.address.clone()).collect();
        found.retain(|each| each.account == account.name || !usual.contains(&each.address));
        // Each role that Google grants is a resource of its own.
        let mut seen = std::collections::HashSet::new();
        found.retain(|each| {
            seen.insert((
                each.namespace.clone(),
                each.account.clone(),
                each.annotation.as_ref().map(|it| it.value.clone()),
            ))
        });
        found
    }
}

pub(super) fn identities(site: Site) -> Vec<Identity> {
    let read = match site.cluster.provider {
        Provider::Eks => in_aws,
        Provider::Aks => in_azure,
        Provider::Gke => in_google,
        Provider::Other => return Vec::new(),
    };
    site.facts.all().iter().flat_map(|fact| read(site, fact).unwrap_or_default()).collect()
}

/// The address of a role or an identity with this id that state federates, be it to another cluster.
pub(super) fn federated<'a>(site: Site<'a>, id: &Value) -> Option<&'a str> {
    let credentials = || site.facts.of_kind("azurerm_federated_identity_credential");
    let is_meant = |fact: &&Fact| match &*fact.kind {
        "aws_iam_role" => {
            fact.value["arn"] == *id
                && fact.value["assume_role_policy"].as_str().is_some_and(|policy| policy.contains(":sub\""))
        }
        "azurerm_user_assigned_identity" => {
            let links = |credential: &Fact| {
                ["user_assigned_identity_id", "parent_id"].iter().any(|key| credential.value[key] == fact.value["id"])
            };
            fact.is_managed && fact.value["client_id"] == *id && credentials().any(links)
        }
        _ => false,
    };
    site.facts.all().iter().find(is_meant).map(|fact| &*fact.address)
}

fn in_aws(site: Site, fact: &Fact) -> Option<Vec<Identity>> {
    let text = |key: &str| fact.value[key].as_str();
    match &*fact.kind {
        "aws_eks_pod_identity_association" if text("cluster_name")? == site.cluster.name => {
            Some(vec![identity(fact, "Pod Identity", (text("namespace")?, text("service_account")?), None)])
        }
        "aws_iam_role" => {
            // The issuer ends in the id that begins the endpoint's host.
            let issuer = site.text("/identity/0/oidc/0/issuer").or_else(|| site.cluster.server()?.split('.').next());
            let ending = format!("/{}:sub", issuer?.rsplit('/').next()?.to_lowercase());
            let policy: Value = serde_json::from_str(text("assume_role_policy")?).ok()?;
            let allowing = one_or_many(&policy["Statement"]).filter(|statement| statement["Effect"] == "Allow");
            let tests = allowing
                .filter_map(|statement| statement["Condition"].as_object())
                .flatten()
                .filter(|(test, _)| !test.contains("Not"));
            let claims = tests
                .filter_map(|(_, claims)| claims.as_object())
                .flatten()
                .filter(|(claim, _)| claim.to_lowercase().ends_with(&ending));
            let subjects =
                claims.flat_map(|(_, subjects)| one_or_many(subjects)).filter_map(Value::as_str).filter_map(subject);
            let role = annotation(AWS_ROLE, fact, "arn")?;
            Some(subjects.map(|names| identity(fact, "IRSA", names, Some(role.clone()))).collect())
        }
        _ => None,
    }
}

fn in_azure(site: Site, fact: &Fact) -> Option<Vec<Identity>> {
    let (holder, links) = match &*fact.kind {
        "azurerm_federated_identity_credential" => {
            ("azurerm_user_assigned_identity", ["user_assigned_identity_id", "parent_id"])
        }
        "azuread_application_federated_identity_credential" => {
            ("azuread_application", ["application_id", "application_object_id"])
        }
        _ => return None,
    };
    let issuer = fact.value["issuer"].as_str()?;
    let is_ours = site.resource().is_none() || site.text("/oidc_issuer_url") == Some(issuer);
    let id = links.iter().find_map(|key| fact.value[key].as_str().filter(|id| is_ours && !id.is_empty()))?;
    let holder = site
        .facts
        .of_kind(holder)
        .find(|each| each.value["id"].as_str().is_some_and(|own| own.eq_ignore_ascii_case(id)))?;
    let names = subject(fact.value["subject"].as_str()?)?;
    Some(vec![identity(fact, "Workload identity", names, Some(annotation(AZURE_CLIENT, holder, "client_id")?))])
}

fn in_google(site: Site, fact: &Fact) -> Option<Vec<Identity>> {
    if !fact.kind.starts_with("google_") || !["_iam_member", "_iam_binding"].iter().any(|end| fact.kind.ends_with(end))
    {
        return None;
    }
    let is_ours =
        |pool: &str| site.resource().is_none() || site.text("/workload_identity_config/0/workload_pool") == Some(pool);
    let names = |member| {
        let (pool, names) = google_member(member)?;
        Some(names).filter(|_| is_ours(pool))
    };
    let impersonated = match fact.value["service_account_id"]
        .as_str()
        .filter(|_| fact.value["role"] == "roles/iam.workloadIdentityUser")
    {
        None => None,
        Some(id) => {
            let email = id.rsplit('/').next()?;
            let made = site.facts.of_kind("google_service_account").find(|each| each.value["email"] == email);
            let literal =
                Annotation { key: GOOGLE_ACCOUNT, value: email.into(), written: escape(email, Dialect::Values) };
            made.and_then(|made| annotation(GOOGLE_ACCOUNT, made, "email")).or(Some(literal))
        }
    };
    let members =
        ["member", "members"].into_iter().flat_map(|key| one_or_many(&fact.value[key])).filter_map(Value::as_str);
    Some(
        members
            .filter_map(names)
            .map(|names| identity(fact, "Workload identity", names, impersonated.clone()))
            .collect(),
    )
}

/// The pool, and the namespace and account in it.
fn google_member(member: &str) -> Option<(&str, (&str, &str))> {
    if let Some((pool, names)) = member.split_once("/subject/ns/") {
        return Some((pool.rsplit('/').next()?, names.split_once("/sa/")?));
    }
    let (pool, names) = member.strip_prefix("serviceAccount:")?.strip_suffix(']')?.split_once('[')?;
    Some((pool, names.split_once('/')?))
}

fn identity(
    fact: &Fact,
    mechanism: &'static str,
    (namespace, account): (&str, &str),
    annotation: Option<Annotation>,
) -> Identity {
    Identity {
        address: fact.address.clone(),
        mechanism,
        namespace: namespace.into(),
        account: account.into(),
        annotation,
    }
}

fn annotation(key: &'static str, fact: &Fact, attribute: &str) -> Option<Annotation> {
    Some(Annotation {
        key,
        value: fact.value[attribute].as_str()?.into(),
        written: format!("${{tf:{}.{attribute}}}", fact.address),
    })
}

fn subject(subject: &str) -> Option<(&str, &str)> {
    let names = subject.strip_prefix("system:serviceaccount:")?;
    names.split_once(':').or((names == "*").then_some(("*", "*")))
}

fn one_or_many(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

fn fits(pattern: &str, name: &str) -> bool {
    let pattern = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    regex::Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(name))
}
