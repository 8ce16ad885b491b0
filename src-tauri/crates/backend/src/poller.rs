//! Polls one remote on a thread of its own: often after a change, and ever less while it is idle or failing.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crate::reader::{Reader, Report};
use crate::remote::Remote;
use crate::{Cause, Error};

/// The shortest and longest pause. Asking a bucket costs a request or two, and a pull costs runs of Terraform.
const BUCKET: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(60)];
const PULL: [Duration; 2] = [Duration::from_secs(15), Duration::from_secs(300)];
const LONGEST_WHILE_FAILING: Duration = Duration::from_secs(300);
/// However often it is nudged.
const SHORTEST: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Nudge {
    /// Something suggests that it may have changed.
    Hint,
    /// The user asked, so even a sign-in that may prompt is tried again.
    Asked,
}

/// Stops when dropped.
pub struct Poller(Sender<Nudge>);

impl Poller {
    /// `report` hears the first result, and each that differs.
    pub fn start(remote: Remote, memory_folder: &Path, report: impl Fn(Report) + Send + 'static) -> Self {
        let (sender, nudges) = mpsc::channel();
        let [shortest, longest] = if remote.native_cloud().is_some() { BUCKET } else { PULL };
        // Local files are watched, and nudge it when they change.
        let waits_for_nudge = remote.backend.kind == Remote::ENCRYPTED;
        let mut reader = Reader::new(remote, memory_folder);
        std::thread::spawn(move || {
            let (runtime, mut last, mut pause) = (runtime(), None, shortest);
            loop {
                let started = Instant::now();
                let now = runtime.block_on(reader.poll());
                let is_busy = now.files.values().any(|file| file.run().is_some());
                pause = match &now.error {
                    Some(_) => (pause * 2).min(LONGEST_WHILE_FAILING),
                    None if is_busy || last.as_ref() != Some(now) => shortest,
                    None => pause.mul_f32(1.25).min(longest),
                };
                if last.as_ref() != Some(now) {
                    report(last.insert(now.clone()).clone());
                }

                let may_prompt =
                    matches!(now.error, Some(Error { cause: Cause::SignedOut { may_prompt: true, .. }, .. }));
                let has_timer = !may_prompt && (!waits_for_nudge || now.error.is_some());
                loop {
                    match nudges.recv_timeout(pause) {
                        Err(RecvTimeoutError::Disconnected) => return,
                        Err(RecvTimeoutError::Timeout) if !has_timer => {}
                        Ok(Nudge::Hint) if may_prompt => {}
                        _ => break,
                    }
                }
                std::thread::sleep(SHORTEST.saturating_sub(started.elapsed()));
                nudges.try_iter().for_each(drop);
            }
        });
        Self(sender)
    }

    pub fn nudge(&self, nudge: Nudge) {
        self.0.send(nudge).ok();
    }
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().expect("the system has no threads or files left")
}
