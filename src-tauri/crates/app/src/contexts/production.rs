//! The mark that makes a change to a context's cluster ask for its name.

use crate::{App, Event, Result};

impl App {
    pub fn set_production(&self, name: &str, production: bool) -> Result<()> {
        self.resolve_context(Some(name))?;
        self.settings.update(|settings| {
            if production {
                settings.production.insert(name.into());
            } else {
                settings.production.remove(name);
            }
        })?;
        self.stale(Event::Contexts);
        Ok(())
    }

    pub fn is_production(&self, name: &str) -> Result<bool> {
        Ok(self.settings.read()?.production.contains(name))
    }
}

pub(super) fn says_production(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    has(&["prod", "production", "prd", "live"]) && !has(&["non", "pre", "not"])
}

#[cfg(test)]
mod tests {
    use super::says_production;

    #[test]
    fn production_is_suggested_by_whole_words() {
        assert!(["prod-eu", "gke_shop_europe_prd1", "Production"].into_iter().all(says_production));
        assert!(!["non-prod", "preprod", "product-dev", "delivery"].into_iter().any(says_production));
    }
}
