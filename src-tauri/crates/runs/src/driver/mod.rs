//! The course of a run: which command follows which, and where the user is asked.

mod command;

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use fitout_hcl::{Inputs, Variable};
use jiff::Timestamp;
use secrecy::SecretString;

use crate::output::Outcome;
use crate::record::{Desk, Record, Step};
use crate::{Answer, Diagnostic, Error, Phase, Plan, ResourceState, Run};

pub struct Driver {
    run: Arc<Run>,
    desk: Desk,
    record: Record,
    inbox: mpsc::Receiver<Answer>,
    /// Only ever in memory, and in Terraform's environment.
    typed: BTreeMap<String, SecretString>,
    /// Those of `typed` that no line of the log may show.
    secret_names: Vec<String>,
    is_cancelled: bool,
}

enum Next {
    Run(Step),
    End(Phase),
}

impl Driver {
    pub fn new(run: Arc<Run>, desk: Desk, record: Record, inbox: mpsc::Receiver<Answer>) -> Self {
        let is_cancelled = record.is_interrupted;
        Self { run, desk, record, inbox, typed: BTreeMap::new(), secret_names: Vec::new(), is_cancelled }
    }

    pub fn phase_of(step: Step) -> Phase {
        match step {
            Step::Init => Phase::Initializing,
            Step::Plan => Phase::Planning,
            Step::Apply => Phase::Applying,
        }
    }

    pub fn drive(mut self, is_picked_up: bool) {
        let result = self.take_steps(is_picked_up);
        let cleared = self.desk.clear().map_err(Error::doing("remove the saved plan"));
        // Whoever hears of the end may start the next run at once.
        drop(self.desk);
        self.run.update(|state| {
            let result = result.and_then(|phase| cleared.map(|()| phase));
            state.error = result.as_ref().err().cloned();
            state.enter(result.unwrap_or(Phase::Failed));
            let (progress, now) = (&mut state.progress, Timestamp::now().to_string());
            for resource in progress.resources.iter_mut().filter(|resource| resource.state == ResourceState::Running) {
                (resource.state, resource.finished) = (ResourceState::Failed, Some(now.clone()));
            }
            (progress.finished, progress.cancelling) = (Some(now), false);
        });
    }

    fn take_steps(&mut self, is_picked_up: bool) -> Result<Phase, Error> {
        if !is_picked_up {
            self.launch(Step::Plan)?;
        }
        // A plan holds no credentials. Applied from another environment, it could reach another account.
        self.is_cancelled |= is_picked_up && self.record.step != Step::Apply;
        loop {
            let outcome = self.follow();
            let next = match self.record.step {
                Step::Apply => self.after_apply(outcome)?,
                _ if self.is_cancelled => self.cancelled(),
                Step::Init if outcome.is_initialised => Next::Run(Step::Plan),
                Step::Init => return Err(self.failure(outcome)),
                Step::Plan => self.after_plan(outcome)?,
            };
            self.is_cancelled |= self.run.progress().cancelling;
            match next {
                Next::Run(_) if self.is_cancelled => return Ok(self.cancelled_phase()),
                Next::Run(step) => self.launch(step)?,
                Next::End(phase) => return Ok(phase),
            }
        }
    }

    fn after_plan(&mut self, outcome: Outcome) -> Result<Next, Error> {
        let errors = &outcome.errors;
        let missing = errors.iter().filter_map(Diagnostic::missing_variable);
        let missing: Vec<_> = missing.filter(|name| !self.typed.contains_key(*name)).collect();
        if errors.is_empty() && self.desk.has_plan() {
            self.review()
        } else if !self.record.is_initialised && errors.iter().any(Diagnostic::asks_for_init) {
            self.record.is_initialised = true;
            Ok(Next::Run(Step::Init))
        } else if !missing.is_empty() {
            Ok(self.ask_for_variables(&missing))
        } else if !errors.is_empty() && errors.iter().all(Diagnostic::is_unknown_expansion) {
            self.offer_stages(outcome.errors)
        } else {
            Err(self.failure(outcome))
        }
    }

    fn review(&mut self) -> Result<Next, Error> {
        let plan = Plan::read(&self.show_plan()?, &self.record.request.folder)?;
        if plan.is_empty() {
            return Ok(self.end_stage(false));
        }
        self.run.update(|state| {
            state.enter(Phase::Review);
            state.plan = Some(Arc::new(plan));
        });
        Ok(if matches!(self.inbox.recv(), Ok(Answer::Apply)) { Next::Run(Step::Apply) } else { self.cancelled() })
    }

    fn ask_for_variables(&mut self, names: &[&str]) -> Next {
        let declared = fitout_hcl::variables(&self.record.request.folder);
        let describe = |name: &&str| {
            let known = declared.iter().find(|variable| variable.name == *name).cloned();
            let variable = known.unwrap_or_else(|| Variable { name: (*name).into(), ..Variable::default() });
            Variable { sensitive: variable.sensitive || fitout_values::is_secret_key(name), ..variable }
        };
        let mut variables: Vec<_> = names.iter().map(describe).collect();
        variables.sort_by(|left, right| left.name.cmp(&right.name));
        self.secret_names.extend(variables.iter().filter(|each| each.sensitive).map(|each| each.name.clone()));
        self.run.update(|state| state.enter(Phase::NeedsVariables { variables }));
        let Ok(Answer::Variables(values)) = self.inbox.recv() else { return self.cancelled() };
        self.typed.extend(values.into_iter().filter(|(name, _)| names.contains(&name.as_str())));
        Next::Run(Step::Plan)
    }

    fn offer_stages(&mut self, errors: Vec<Diagnostic>) -> Result<Next, Error> {
        let Record { request, targets: tried, applied_stages, .. } = &self.record;
        let places: Vec<_> = errors.iter().filter_map(|error| error.place.clone()).collect();
        let inputs = Inputs { variable_files: request.variable_files.clone(), ..Inputs::default() };
        let mut targets = fitout_hcl::needed_first(&request.folder, &inputs, &places);
        targets.retain(|target| !applied_stages.iter().flatten().any(|applied| applied == target));
        // A stage that itself cannot be planned must give way to a smaller one.
        let is_no_smaller = !tried.is_empty() && tried.iter().all(|target| targets.contains(target));
        if targets.is_empty() || is_no_smaller {
            return Err(Error::NoStages(errors));
        }
        let is_agreed = !tried.is_empty() || !applied_stages.is_empty();
        self.record.targets.clone_from(&targets);
        if is_agreed {
            return Ok(Next::Run(Step::Plan));
        }
        let mut places: Vec<_> = places.iter().map(|(file, line)| format!("{}:{line}", file.display())).collect();
        places.sort();
        places.dedup();
        self.run.update(|state| {
            state.progress.targets = targets;
            state.enter(Phase::NeedsStages { places });
        });
        Ok(if matches!(self.inbox.recv(), Ok(Answer::Stages)) { Next::Run(Step::Plan) } else { self.cancelled() })
    }

    fn after_apply(&mut self, outcome: Outcome) -> Result<Next, Error> {
        if outcome.errors.is_empty() && outcome.summed_up.as_deref() == Some("apply") {
            return Ok(self.end_stage(true));
        }
        // Trouble with the state or its lock matters more than that the user asked to stop.
        let harms_state = |error: &Diagnostic| {
            ["save state", "persist state", "state lock"].iter().any(|harm| error.summary.contains(harm))
        };
        if self.is_cancelled && !outcome.errors.iter().any(harms_state) {
            return Ok(self.cancelled());
        }
        Err(self.failure(outcome))
    }

    fn end_stage(&mut self, changed: bool) -> Next {
        let Record { targets, applied_stages, .. } = &mut self.record;
        if targets.is_empty() {
            return Next::End(Phase::Succeeded { changed: changed || !applied_stages.is_empty() });
        }
        applied_stages.push(std::mem::take(targets));
        Next::Run(Step::Plan)
    }

    fn cancelled(&self) -> Next {
        Next::End(self.cancelled_phase())
    }

    fn cancelled_phase(&self) -> Phase {
        Phase::Cancelled { changed: self.record.step == Step::Apply || !self.record.applied_stages.is_empty() }
    }

    fn failure(&self, outcome: Outcome) -> Error {
        if !outcome.errors.is_empty() {
            return Error::Reported(outcome.errors);
        }
        let lines: Vec<_> = self.run.log(0, 20).into_iter().map(|line| line.text).collect();
        Error::Vanished { step: self.record.step.name(), last_lines: lines.join("\n") }
    }
}
