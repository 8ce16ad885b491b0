//! Changes to the user's contexts. Each can be undone.

use fitout_kubeconfig::{Error, Kubeconfig};

use crate::{App, Event, Problem, ProblemCode, Result};

impl App {
    pub fn use_context(&self, name: &str) -> Result<()> {
        self.edit(|config| Ok((config.switch_to(name)?, format!("Switch to {name}"))))
    }

    /// Returns its name.
    pub fn use_previous_context(&self) -> Result<String> {
        let switched = self.edit(|config| {
            let is_other = |name: &String| config.current() != Some(name) && config.context(name).is_ok();
            let Some(previous) = self.kubeconfig.recent_contexts().find(is_other) else {
                return Ok((None, String::new()));
            };
            config.switch_to(&previous)?;
            Ok((Some(previous.clone()), format!("Switch to {previous}")))
        })?;
        switched.ok_or_else(|| {
            Problem::new(ProblemCode::NotFound, "Fitout has not switched from another context yet.").hint("Name one.")
        })
    }

    pub fn rename_context(&self, name: &str, to: &str) -> Result<()> {
        let is_production = self.is_production(name)?;
        self.edit(|config| Ok((config.rename(name, to)?, format!("Rename {name} to {to}"))))?;
        // The old name stays marked, in case the rename is undone.
        if is_production { self.set_production(to, true) } else { Ok(()) }
    }

    pub fn set_namespace(&self, name: &str, namespace: &str) -> Result<()> {
        if !namespace.is_empty() {
            fitout_helm::check_namespace(namespace)?;
        }
        self.edit(|config| Ok((config.set_namespace(name, namespace)?, format!("Set the namespace of {name}"))))
    }

    pub fn remove_contexts(&self, names: &[String]) -> Result<()> {
        self.edit(|config| Ok((config.remove(names)?, format!("Remove {}", summary(names)))))
    }

    /// Returns what it took back.
    pub fn undo(&self) -> Result<String> {
        let undone = self.kubeconfig.undo();
        self.files_changed();
        Ok(undone?)
    }

    pub fn skip_undo(&self) -> Result<String> {
        Ok(self.kubeconfig.skip_undo()?)
    }

    pub(crate) fn edit<T>(
        &self,
        change: impl FnOnce(&mut Kubeconfig) -> std::result::Result<(T, String), Error>,
    ) -> Result<T> {
        let result = self.kubeconfig.edit(change)?;
        self.stale(Event::Contexts);
        self.stale(Event::Sources);
        Ok(result)
    }
}

pub(super) fn summary(names: &[String]) -> String {
    if let [only] = names { only.clone() } else { format!("{} contexts", names.len()) }
}
