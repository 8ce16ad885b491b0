//! Recipes fill in the usual add-ons from state. They are data: the files in `recipes/`.

mod fill;
mod identity;
#[cfg(test)]
mod tests;
mod trust;

use std::sync::LazyLock;

use fitout_terraform::{Cluster, Fact, Facts, Provider};
use serde::Deserialize;
use serde_json::{Map, Value};

pub use self::fill::Filling;
pub use self::trust::{mistrust, mistrust_rendered};
use crate::{Form, Scope};

macro_rules! recipe_files {
    ($($name:literal),*) => { [$(include_str!(concat!("../../recipes/", $name, ".yaml"))),*] };
}

/// In the order in which a new cluster wants them.
const FILES: [&str; 11] = recipe_files!(
    "aws-load-balancer-controller",
    "metrics-server",
    "aws-ebs-csi-driver",
    "karpenter",
    "cluster-autoscaler",
    "traefik",
    "cert-manager",
    "external-dns",
    "external-secrets",
    "kube-prometheus-stack",
    "argo-cd"
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Recipe {
    pub title: String,
    pub description: String,
    /// The chart's name.
    pub chart: String,
    /// A repository's URL, or the `oci://` folder that holds the chart.
    pub repo: String,
    pub version: String,
    pub release: String,
    namespace: String,
    /// The clouds that it is offered for. The others have it built in, or cannot use it.
    clouds: Vec<Provider>,
    /// Its name as an add-on that EKS manages.
    eks_add_on: Option<String>,
    account: Option<Account>,
    #[serde(default)]
    steps: Vec<Step>,
}

/// The service account that takes a cloud identity.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Account {
    /// What it is called unless the identity trusts another name.
    name: String,
    /// An identity is for this add-on if its service account or its address has one of these.
    words: Vec<String>,
    /// The pointer of the map with its `name` and `annotations`.
    at: String,
    pod_labels: Option<String>,
    /// The add-on cannot work without one.
    #[serde(default)]
    is_needed: bool,
}

/// Values to set together. `${tf:cluster.…}` is the cluster's own resource, and `${tf:found.…}` what `find` found.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Step {
    label: String,
    /// With none, every cloud.
    #[serde(default)]
    clouds: Vec<Provider>,
    /// Attributes that the cluster's resource must have.
    #[serde(default)]
    when: Map<String, Value>,
    find: Option<Find>,
    values: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Find {
    kinds: Vec<String>,
    /// Attributes that rule a resource out. `true` also stands for a list with anything in it.
    #[serde(default)]
    unless: Map<String, Value>,
    /// One of these must be in its address or its name.
    #[serde(default)]
    words: Vec<String>,
    /// It is in the cluster's region, and nothing else in state uses it, as a NAT gateway uses its address.
    #[serde(default)]
    unused: bool,
    /// All that are found make one choice, joined by commas, and it is never made unasked.
    #[serde(default)]
    together: bool,
    /// The values are written out, without the dot that ends a full domain name, rather than bound.
    #[serde(default)]
    trim_dot: bool,
}

/// A cluster, with the state that made it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub cluster: &'a Cluster,
    pub facts: &'a Facts,
}

impl<'a> Site<'a> {
    fn scope(self) -> Scope<'a> {
        Scope::for_values(Some(self.facts), Some(self.cluster))
    }

    /// Absent where the cluster is known only from an output.
    fn resource(self) -> Option<&'a Fact> {
        let part = self.facts.get(&self.cluster.address.parse().ok()?).ok()?;
        Some(part.fact).filter(|fact| part.keys.is_empty() && !fact.is_output())
    }

    fn text(self, pointer: &str) -> Option<&'a str> {
        self.resource()?.value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
    }
}

pub fn recipes() -> &'static [Recipe] {
    static ALL: LazyLock<Vec<Recipe>> = LazyLock::new(|| {
        let read = |text| serde_json::from_value(crate::overrides::parse(text).ok()?).ok();
        FILES.into_iter().map(|text| read(text).expect("a test reads each recipe")).collect()
    });
    &ALL
}

impl Recipe {
    /// Other charts have the same names, so the chart must also have every setting that the recipe knows.
    pub fn for_chart(name: &str, form: &Form) -> Option<&'static Self> {
        recipes().iter().find(|recipe| {
            recipe.chart == name && recipe.pointers().iter().all(|pointer| form.takes(&crate::keys_of(pointer)))
        })
    }

    pub fn suits(&self, cloud: Provider) -> bool {
        self.clouds.contains(&cloud)
    }

    /// The one that its cloud identity trusts, if state names just one.
    pub fn namespace(&self, site: Option<Site>) -> String {
        let mut identities = site.map(|site| self.identities(site)).unwrap_or_default();
        identities.retain(|identity| self.account.as_ref().is_some_and(|account| identity.is_plainly_for(account)));
        match &identities[..] {
            [first, ..]
                if !first.namespace.contains(['*', '?'])
                    && identities.iter().all(|each| each.namespace == first.namespace) =>
            {
                first.namespace.clone()
            }
            _ => self.namespace.clone(),
        }
    }

    /// The address of the resource by which Terraform already installs it.
    pub fn installed_by<'a>(&self, site: Site<'a>) -> Option<&'a str> {
        let add_ons = site.facts.of_kind("aws_eks_addon").filter(|add_on| {
            add_on.value["cluster_name"] == *site.cluster.name
                && add_on.value["addon_name"].as_str() == self.eks_add_on.as_deref()
        });
        add_ons.into_iter().find(|fact| fact.is_managed).map(|fact| &*fact.address)
    }

    /// Of every value that it may set.
    fn pointers(&self) -> Vec<String> {
        let of_account = self.account.iter().flat_map(|account| {
            [
                Some(format!("{}/name", account.at)),
                Some(format!("{}/annotations", account.at)),
                account.pod_labels.clone(),
            ]
        });
        let of_steps = self.steps.iter().flat_map(|step| fill::settings(&step.values, ""));
        of_account.flatten().chain(of_steps.map(|(pointer, _)| pointer)).collect()
    }
}

/// Without case or punctuation, so that `external_dns` has `external-dns`.
fn has_word(words: &[String], texts: &[&str]) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    words.iter().any(|word| texts.iter().any(|text| letters(text).contains(&letters(word))))
}
