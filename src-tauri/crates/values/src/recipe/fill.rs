//! Works a recipe out against one state, and writes the result into the user's values.

use fitout_terraform::Fact;
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use super::identity::Identity;
use super::{Find, Recipe, Site, Step, has_word};
use crate::edit::{change, set, unset};
use crate::{Dialect, EditError, each_leaf, escape, overrides, pointer_to};

const IDENTITY: &str = "Cloud identity";

#[derive(Debug, Serialize, TS)]
#[ts(rename = "RecipeFilling")]
pub struct Filling {
    pub title: String,
    pub slots: Vec<Slot>,
    pub warnings: Vec<String>,
}

/// One thing that the recipe looks for. With no candidates, state lacks it.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RecipeSlot")]
pub struct Slot {
    pub label: String,
    pub candidates: Vec<Candidate>,
    /// It was looked for among the resources, so the user may choose another, or none.
    pub is_choice: bool,
    /// Its one candidate is filled in without asking.
    pub is_sure: bool,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RecipeCandidate")]
pub struct Candidate {
    /// Where in state it is.
    pub address: String,
    /// What tells it from the others.
    pub shown: String,
    /// The user's values hold it.
    pub is_chosen: bool,
    #[serde(skip)]
    settings: Vec<(String, Value)>,
}

impl Recipe {
    /// `values` only tells which candidates are chosen.
    pub fn filling(&self, site: Site, values: &str) -> Filling {
        let applies = |step: &&Step| {
            let has =
                |(key, wanted): (&String, &Value)| site.resource().is_some_and(|cluster| cluster.value[key] == *wanted);
            (step.clouds.is_empty() || step.clouds.contains(&site.cluster.provider)) && step.when.iter().all(has)
        };
        let mut slots: Vec<_> = self.steps.iter().filter(applies).map(|step| step.slot(site)).collect();
        let mut warnings = Vec::from_iter(self.installed_by(site).map(|address| {
            format!("Terraform already installs {} as {address}. A second copy would conflict with it.", self.title)
        }));
        if let Some(account) = &self.account {
            let identities = self.identities(site);
            let is_shared = |address: &str| identities.iter().filter(|each| each.address == address).count() > 1;
            let candidate = |identity: &Identity| Candidate {
                shown: format!("{} for {}/{}", identity.mechanism, identity.namespace, identity.account),
                settings: identity.settings(account),
                address: match is_shared(&identity.address) {
                    true => format!("{}:{}/{}", identity.address, identity.namespace, identity.account),
                    false => identity.address.clone(),
                },
                is_chosen: false,
            };
            let candidates: Vec<_> = identities.iter().map(candidate).collect();
            warnings.extend((candidates.is_empty() && account.is_needed).then(|| {
                format!("This state gives no cloud identity to {}’s service account. It installs without one, and then cannot reach the cloud.", self.title)
            }));
            slots.extend((!candidates.is_empty()).then(|| Slot {
                label: IDENTITY.into(),
                is_sure: matches!(&identities[..], [only] if only.is_plainly_for(account)),
                is_choice: true,
                candidates,
            }));
        }
        let given = overrides::parse(values).unwrap_or_default();
        for candidate in slots.iter_mut().flat_map(|slot| &mut slot.candidates) {
            candidate.is_chosen =
                candidate.settings.iter().all(|(pointer, value)| given.pointer(pointer) == Some(value));
        }
        Filling { title: self.title.clone(), slots, warnings }
    }
}

impl Filling {
    /// Adds all that needs no asking. What the user has set stays.
    pub fn fill(&self, values: &str) -> Result<String, EditError> {
        change(values, |values| {
            for candidate in self.slots.iter().filter(|slot| slot.is_sure).flat_map(|slot| &slot.candidates) {
                for (pointer, value) in &candidate.settings {
                    if values.pointer(pointer).is_none() {
                        set(values, pointer, value.clone())?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Puts one candidate, or none, in place of the others.
    pub fn choose(&self, values: &str, slot: usize, candidate: Option<usize>) -> Result<String, EditError> {
        let candidates = self.slots.get(slot).map_or(&[][..], |slot| &slot.candidates);
        change(values, |values| {
            for (pointer, value) in candidates.iter().flat_map(|candidate| &candidate.settings) {
                if values.pointer(pointer) == Some(value) {
                    unset(values, pointer);
                }
            }
            let chosen =
                candidate.and_then(|at| candidates.get(at)).into_iter().flat_map(|candidate| &candidate.settings);
            chosen.into_iter().try_for_each(|(pointer, value)| set(values, pointer, value.clone()))
        })
    }
}

impl Step {
    fn slot(&self, site: Site) -> Slot {
        let mut candidates: Vec<Candidate> = Vec::new();
        match &self.find {
            None => candidates.extend(self.candidate(site, &[])),
            Some(find) if find.together => candidates.extend(
                Some(find.among(site)).filter(|all| !all.is_empty()).and_then(|all| self.candidate(site, &all)),
            ),
            Some(find) => {
                candidates.extend(find.among(site).into_iter().filter_map(|found| self.candidate(site, &[found])))
            }
        }
        // State cannot show what else uses the thing that a data source reads.
        let is_borrowed = || candidates[0].address.split('.').any(|step| step == "data");
        let is_sure = candidates.len() == 1
            && !self.find.as_ref().is_some_and(|find| find.together || find.unused && is_borrowed());
        Slot { label: self.label.clone(), candidates, is_choice: self.find.is_some(), is_sure }
    }

    /// Nothing if state lacks any of what the values refer to.
    fn candidate(&self, site: Site, found: &[&Fact]) -> Option<Candidate> {
        let mut values = self.values.clone();
        each_leaf(&mut values, "", &mut |_, leaf| {
            let Value::String(text) = leaf else { return };
            *text = text.replace(
                "${tf:cluster.",
                &format!("${{tf:{}.", site.resource().map_or("cluster", |fact| &fact.address)),
            );
            if text.contains("${tf:found.") || text.contains("<subscription>") {
                let for_one = |fact: &&Fact| {
                    let subscription =
                        fact.value["id"].as_str().and_then(|id| id.split('/').nth(2)).unwrap_or_default();
                    text.replace("${tf:found.", &format!("${{tf:{}.", fact.address))
                        .replace("<subscription>", &escape(subscription, Dialect::Values))
                };
                *text = found.iter().map(for_one).collect::<Vec<_>>().join(",");
            }
        });
        let mut resolved = site.scope().resolve(&values).ok()?;
        let bound = resolved.bindings.iter().filter_map(|binding| resolved.value.pointer(&binding.pointer));
        if !resolved.secrets.is_empty() || bound.clone().any(|value| value == "") {
            return None;
        }
        let shown = bound.filter_map(Value::as_str).next().unwrap_or_default().trim_end_matches('.').to_owned();
        if self.find.as_ref().is_some_and(|find| find.trim_dot) {
            each_leaf(&mut resolved.value, "", &mut |_, leaf| {
                *leaf = leaf
                    .as_str()
                    .map_or(leaf.clone(), |text| escape(text.trim_end_matches('.'), Dialect::Values).into());
            });
            values = resolved.value;
        }
        let address = found.iter().map(|fact| &*fact.address).collect::<Vec<_>>().join(", ");
        Some(Candidate { address, shown, is_chosen: false, settings: settings(&values, "") })
    }
}

impl Find {
    fn among<'a>(&self, site: Site<'a>) -> Vec<&'a Fact> {
        let all = site.facts.all();
        let is_excluded = |fact: &Fact| {
            let has = |own: &Value, value: &Value| own == value || *value == true && own.get(0).is_some();
            let region = fact.value["region"].as_str().or(fact.value["location"].as_str()).filter(|_| self.unused);
            // A zonal cluster's location begins with its region.
            let is_elsewhere = region.zip(site.cluster.location.as_ref()).is_some_and(|(region, location)| {
                !location.starts_with(&region.rsplit('/').next().unwrap_or(region).replace(' ', "").to_lowercase())
            });
            is_elsewhere || self.unless.iter().any(|(key, value)| has(&fact.value[key], value))
        };
        let is_named = |fact: &Fact| {
            self.words.is_empty()
                || has_word(&self.words, &[&fact.address, fact.value["name"].as_str().unwrap_or_default()])
        };
        let is_used = |fact: &Fact| {
            let names: Vec<_> = ["id", "self_link", "address"]
                .iter()
                .filter_map(|key| fact.value[key].as_str())
                .filter(|name| !name.is_empty())
                .collect();
            // A role assignment or a DNS record for it is there for the sake of the add-on.
            let may_hold = |other: &&Fact| {
                !other.is_output()
                    && other.kind != fact.kind
                    && !["role_assignment", "dns", "route53"].iter().any(|word| other.kind.contains(word))
            };
            all.iter().filter(may_hold).any(|other| mentions(&other.value, &names))
        };
        let mut found: Vec<_> =
            all.iter().filter(|fact| self.kinds.contains(&fact.kind) && !is_excluded(fact) && is_named(fact)).collect();
        // A data source often reads what a resource beside it made.
        found.sort_by_key(|fact| !fact.is_managed);
        let mut ids = std::collections::HashSet::new();
        found.retain(|fact| {
            ids.insert(fact.value["id"].as_str().unwrap_or(&fact.address)) && !(self.unused && is_used(fact))
        });
        found
    }
}

fn mentions(value: &Value, names: &[&str]) -> bool {
    match value {
        Value::String(text) => names.iter().any(|name| name.eq_ignore_ascii_case(text)),
        Value::Array(items) => items.iter().any(|item| mentions(item, names)),
        Value::Object(map) => map.values().any(|item| mentions(item, names)),
        _ => false,
    }
}

/// Each value with its pointer. Helm replaces a list whole, so a list is one value.
pub(super) fn settings(values: &Value, at: &str) -> Vec<(String, Value)> {
    let inside = |map: &Map<_, _>| {
        map.iter().flat_map(|(key, item)| settings(item, &(at.to_owned() + &pointer_to(&[key])))).collect()
    };
    values.as_object().map_or_else(|| vec![(at.into(), values.clone())], inside)
}
