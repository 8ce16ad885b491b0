//! The values of an install while they are being edited: the chart's form, checks and edits.

mod bindings;
mod drafts;
mod prepare;
mod recipes;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

pub use bindings::MovedBinding;
pub use drafts::SavedDraft;
pub use fitout_values::{Check, Choice, Edit, Field, Filling};
use fitout_values::{EditError, Form, Issue, Package, Recipe, Site, mistrust};
pub(crate) use prepare::Prepared;
pub use recipes::AddOn;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{App, ContextState, Problem, ProblemCode, Result, lock};

#[derive(Default)]
pub(crate) struct Editor {
    /// The form that was asked for last, by its chart's id.
    form: Mutex<Option<(u32, Arc<Form>)>>,
    /// What Helm said at the last review, shown at its field for as long as the chart and the values are the same.
    refusal: Mutex<Option<(u32, Value, Issue)>>,
    /// Kept between keystrokes, since finding it reads the kubeconfig and perhaps the state.
    state: Mutex<Option<KnownState>>,
    /// Counts the changes that may outdate `state`.
    edition: AtomicU64,
}

struct KnownState {
    edition: u64,
    context: String,
    state: Option<Arc<ContextState>>,
}

impl Editor {
    pub fn forget_state(&self) {
        self.edition.fetch_add(1, Ordering::SeqCst);
    }
}

/// Values, and where they are going.
#[derive(Clone, Deserialize, TS)]
pub struct Editing {
    pub context: String,
    pub namespace: String,
    pub chart: u32,
    /// As YAML.
    pub values: String,
}

/// Both come at once, so that no secret shows while its check is on the way.
#[derive(Serialize, TS)]
pub struct Edited {
    pub values: String,
    pub check: Check,
}

impl App {
    pub fn value_fields(&self, chart: u32) -> Result<Vec<Field>> {
        Ok(self.form(chart)?.fields.clone())
    }

    pub fn check_values(&self, editing: &Editing) -> Result<Check> {
        let (form, chart) = (self.form(editing.chart)?, self.archive(editing.chart)?);
        let state = self.state_for_editing(&editing.context);
        let known = state.as_ref().ok().and_then(Option::as_deref);
        let more = |written: &Value, resolved: &Value| {
            let recipe = Recipe::for_chart(&chart.metadata.name, &form);
            let untrusted = known.map(|state| mistrust(site_of(state), recipe, &form, resolved, &editing.namespace));
            let refusal = lock(&self.editor.refusal);
            let refused = refusal.iter().filter(|(id, values, _)| *id == editing.chart && values == written);
            refused.map(|(.., issue)| issue.clone()).chain(untrusted.into_iter().flatten()).collect()
        };
        let mut check =
            form.check(&editing.values, &ContextState::scope(known), more).map_err(fitout_helm::Error::from)?;
        if let Err(problem) = &state {
            let unresolved = check.issues.iter_mut().filter(|issue| issue.message.starts_with("${"));
            unresolved.for_each(|issue| issue.message = problem.message.clone());
        }
        Ok(check)
    }

    pub fn edit_values(&self, editing: Editing, edit: &Edit) -> Result<Edited> {
        let values = self.form(editing.chart)?.edit(&editing.values, edit)?;
        self.edited(Editing { values, ..editing })
    }

    /// Nothing if no state is known for the context.
    pub fn state_choices(&self, context: &str, query: &str, key: &str) -> Result<Option<Vec<Choice>>> {
        let state = self.state_for_editing(context)?;
        Ok(state.map(|state| fitout_values::choices(&ContextState::scope(Some(&state)), query, key)))
    }

    fn state_for_editing(&self, context: &str) -> Result<Option<Arc<ContextState>>> {
        let edition = self.editor.edition.load(Ordering::SeqCst);
        let is_current = |known: &&KnownState| known.edition == edition && known.context == context;
        if let Some(known) = lock(&self.editor.state).as_ref().filter(is_current) {
            return Ok(known.state.clone());
        }
        let state = self.state_of_context(context)?.map(Arc::new);
        *lock(&self.editor.state) = Some(KnownState { edition, context: context.into(), state: state.clone() });
        Ok(state)
    }

    fn edited(&self, editing: Editing) -> Result<Edited> {
        Ok(Edited { check: self.check_values(&editing)?, values: editing.values })
    }

    fn form(&self, chart: u32) -> Result<Arc<Form>> {
        let mut open = lock(&self.editor.form);
        if let Some((_, form)) = open.as_ref().filter(|(id, _)| *id == chart) {
            return Ok(form.clone());
        }
        // No event tells of a state that is not watched, so each chart reads it anew.
        self.editor.forget_state();
        let unreadable = |cause: &dyn ToString| {
            Problem::new(ProblemCode::Chart, format!("The chart's values cannot be read: {}.", cause.to_string()))
        };
        let mut package = Package::default();
        self.archive(chart)?
            .each_file(&mut |path, file| package.take_in(path, file))
            .map_err(|cause| unreadable(&cause))?;
        let form = Arc::new(Form::new(&package).map_err(|cause| unreadable(&cause))?);
        *open = Some((chart, form.clone()));
        Ok(form)
    }
}

fn site_of(state: &ContextState) -> Site<'_> {
    Site { cluster: &state.cluster, facts: &state.facts }
}

impl From<EditError> for Problem {
    fn from(error: EditError) -> Self {
        Self::new(ProblemCode::Values, error)
    }
}
