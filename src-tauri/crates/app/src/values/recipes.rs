//! The recommended add-ons for a cluster, and their values from its state.

use fitout_helm::ChartRef;
use fitout_terraform::Provider;
use fitout_values::{Filling, Recipe, recipes};
use serde::Serialize;
use ts_rs::TS;

use super::{Edited, Editing, site_of};
use crate::{App, Problem, ProblemCode, Result};

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AddOn {
    pub title: String,
    pub description: String,
    /// The name in its `Chart.yaml`.
    pub chart: String,
    pub source: ChartRef,
    /// For its release.
    pub name: String,
    pub namespace: String,
    /// The address of the EKS add-on by which Terraform already installs it.
    pub installed_by: Option<String>,
}

impl App {
    /// State that cannot be read leaves the add-ons that suit any cluster.
    pub fn add_ons(&self, context: &str) -> Vec<AddOn> {
        let state = self.state_of_context(context).ok().flatten();
        let site = state.as_ref().map(site_of);
        let cloud = site.map_or(Provider::Other, |site| site.cluster.provider);
        let add_on = |recipe: &Recipe| AddOn {
            title: recipe.title.clone(),
            description: recipe.description.clone(),
            chart: recipe.chart.clone(),
            source: source_of(recipe),
            name: recipe.release.clone(),
            namespace: recipe.namespace(site),
            installed_by: site.and_then(|site| recipe.installed_by(site)).map(Into::into),
        };
        recipes().iter().filter(|recipe| recipe.suits(cloud)).map(add_on).collect()
    }

    /// Nothing if the chart has no recipe for this cluster's cloud.
    pub fn recipe(&self, editing: &Editing) -> Result<Option<Filling>> {
        let name = &self.archive(editing.chart)?.metadata.name;
        let Some(recipe) = Recipe::for_chart(name, &*self.form(editing.chart)?) else { return Ok(None) };
        let state = self.state_for_editing(&editing.context)?;
        // Without state there is still what every cluster needs, such as cert-manager's CRDs.
        let (cluster, facts) = Default::default();
        let site = state.as_deref().map_or(fitout_values::Site { cluster: &cluster, facts: &facts }, site_of);
        Ok(recipe.suits(site.cluster.provider).then(|| recipe.filling(site, &editing.values)))
    }

    /// What a first install starts from: all that its recipe is sure of.
    pub fn starting_values(&self, editing: &Editing) -> Result<String> {
        Ok(self.recipe(editing)?.map(|filling| filling.fill("")).transpose()?.unwrap_or_default())
    }

    /// Adds all that needs no asking.
    pub fn fill_recipe(&self, editing: Editing) -> Result<Edited> {
        let values = self.required_recipe(&editing)?.fill(&editing.values)?;
        self.edited(Editing { values, ..editing })
    }

    /// Chooses a slot's candidate by its address, or none of them.
    pub fn choose_in_recipe(&self, editing: Editing, slot: usize, address: Option<&str>) -> Result<Edited> {
        let filling = self.required_recipe(&editing)?;
        let candidates = filling.slots.get(slot).map_or(&[][..], |slot| &slot.candidates);
        let gone = |address| Problem::new(ProblemCode::NotFound, format!("State no longer has {address}."));
        let place = |address| candidates.iter().position(|each| each.address == address).ok_or_else(|| gone(address));
        let values = filling.choose(&editing.values, slot, address.map(place).transpose()?)?;
        self.edited(Editing { values, ..editing })
    }

    pub fn required_recipe(&self, editing: &Editing) -> Result<Filling> {
        self.recipe(editing)?.ok_or_else(|| {
            let offered: Vec<_> = self.add_ons(&editing.context).into_iter().map(|add_on| add_on.chart).collect();
            Problem::new(ProblemCode::NotFound, format!("This chart has no recipe for {}.", editing.context))
                .hint(format!("These have one: {}.", offered.join(", ")))
        })
    }
}

fn source_of(Recipe { chart, repo, version, .. }: &Recipe) -> ChartRef {
    let (chart, repo) = if repo.starts_with("oci://") {
        (format!("{repo}/{chart}"), None)
    } else {
        (chart.clone(), Some(repo.clone()))
    };
    ChartRef { chart, repo, version: Some(version.clone()) }
}
