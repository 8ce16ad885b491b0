//! The handle by which a run is watched and answered.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};

use fitout_platform::{detached, process};
use secrecy::SecretString;

use crate::driver::Driver;
use crate::record::{Desk, Record};
use crate::{Error, Line, Phase, Plan, Progress, Request};

static LAST_TURN: AtomicU32 = AtomicU32::new(0);

/// Called after each change, with whether the phase is a new one.
pub type Listener = Arc<dyn Fn(&Progress, bool) + Send + Sync>;

pub enum Answer {
    Variables(BTreeMap<String, SecretString>),
    Stages,
    Apply,
    Cancel,
}

pub struct Run {
    state: Mutex<State>,
    changed: Condvar,
    answers: mpsc::Sender<Answer>,
    listener: Listener,
}

pub(crate) struct State {
    pub progress: Progress,
    pub log: Vec<Line>,
    pub plan: Option<Arc<Plan>>,
    pub error: Option<Error>,
}

impl Run {
    /// Plans, after `init` if that is needed. `home` is the folder that holds all runs.
    pub fn start(home: &Path, request: Request, listener: Listener) -> Result<Arc<Self>, Error> {
        process::find_on_path(&request.program).ok_or_else(|| Error::NoProgram(request.program.clone()))?;
        let desk = Desk::claim(Desk::place(home, &request.folder)).map_err(Error::doing("keep the run's files"))?;
        let desk = desk.filter(|desk| !detached::is_running(&desk.output()));
        let desk = desk.ok_or_else(|| Error::Busy(request.folder.clone()))?;
        Ok(Self::drive(desk, Record::new(request), false, listener))
    }

    /// Follows the runs that an earlier Fitout left and no other follows: all, or that of one root module.
    pub fn pick_up(home: &Path, only: Option<&Path>, listener: &Listener) -> Vec<Arc<Self>> {
        let wanted = Desk::unfinished(home).filter(|place| only.is_none_or(|only| *place == Desk::place(home, only)));
        let desks = wanted.filter_map(|place| Desk::claim(place).ok().flatten());
        desks.filter_map(|desk| desk.read().map(|record| Self::drive(desk, record, true, listener.clone()))).collect()
    }

    fn drive(desk: Desk, record: Record, is_picked_up: bool, listener: Listener) -> Arc<Self> {
        let (answers, inbox) = mpsc::channel();
        let progress = Progress {
            folder: record.request.folder.clone(),
            program: record.request.program.clone(),
            workspace: record.request.workspace.clone(),
            variable_files: record.request.variable_files.clone(),
            phase: Driver::phase_of(record.step),
            turn: 0,
            cancelling: record.is_interrupted,
            targets: record.targets.clone(),
            applied_stages: record.applied_stages.clone(),
            started: record.started.clone(),
            finished: None,
            resources: Vec::new(),
        };
        let state = Mutex::new(State { progress, log: Vec::new(), plan: None, error: None });
        let run = Arc::new(Self { state, changed: Condvar::new(), answers, listener });
        let driver = Driver::new(run.clone(), desk, record, inbox);
        std::thread::spawn(move || driver.drive(is_picked_up));
        run
    }

    pub fn progress(&self) -> Progress {
        self.state().progress.clone()
    }

    /// The lines from `first` on, but no more than the last `most`.
    pub fn log(&self, first: usize, most: usize) -> Vec<Line> {
        let log = &self.state().log;
        log.get(first.max(log.len().saturating_sub(most))..).unwrap_or_default().to_vec()
    }

    pub fn error(&self) -> Option<Error> {
        self.state().error.clone()
    }

    /// The plan that is under review at this turn.
    pub fn plan(&self, turn: u32) -> Result<Arc<Plan>, Error> {
        let state = self.state();
        state.plan.clone().filter(|_| state.progress.turn == turn).ok_or(Error::Outdated)
    }

    pub fn answer(&self, turn: u32, answer: Answer) -> Result<(), Error> {
        let mut state = self.state();
        let fits = matches!(
            (&state.progress.phase, &answer),
            (Phase::NeedsVariables { .. }, Answer::Variables(_))
                | (Phase::NeedsStages { .. }, Answer::Stages)
                | (Phase::Review, Answer::Apply)
        );
        if !fits || state.progress.turn != turn || state.progress.cancelling {
            return Err(Error::Outdated);
        }
        let next = if matches!(answer, Answer::Apply) { Phase::Applying } else { Phase::Planning };
        state.enter(next);
        self.answers.send(answer).map_err(|_| Error::Outdated)
    }

    /// Asking again changes nothing.
    pub fn cancel(&self) {
        self.update(|state| state.progress.cancelling = !state.progress.is_finished());
        self.answers.send(Answer::Cancel).ok();
    }

    /// Ends a run that only waits for an answer, so that its plan does not stay on the disk. Any other goes on.
    pub fn discard_if_waiting(&self) {
        let state = self.state();
        if state.progress.is_waiting() && self.answers.send(Answer::Cancel).is_ok() {
            drop(self.changed.wait_while(state, |state| !state.progress.is_finished()));
        }
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        let turn = state.progress.turn;
        change(&mut state);
        let progress = state.progress.clone();
        drop(state);
        self.changed.notify_all();
        (self.listener)(&progress, progress.turn != turn);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        fitout_platform::lock(&self.state)
    }
}

impl State {
    pub fn enter(&mut self, phase: Phase) {
        self.plan = None;
        self.progress.phase = phase;
        self.progress.turn = LAST_TURN.fetch_add(1, Ordering::Relaxed) + 1;
    }
}
