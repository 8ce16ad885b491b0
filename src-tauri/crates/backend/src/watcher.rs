//! Follows sources: their files by event, and their remotes by polling.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};

use fitout_terraform::{RemoteModule, Snapshot};

use crate::memory::Memory;
use crate::poller::{Nudge, Poller};
use crate::reader::Report;
use crate::remote::{Remote, is_address};
use crate::survey::remotes_of;
use crate::{Consent, RemoteStatus, Survey};

enum Message {
    Sources(Vec<PathBuf>, Consent),
    Local(Snapshot),
    Remote { root: PathBuf, remote: Remote, report: Report },
    Nudge(Nudge),
    Stop,
}

/// Stops when dropped.
pub struct Watcher(Sender<Message>);

impl Watcher {
    /// `publish` gets a source's survey whenever it may differ, and whether the difference is news: it is not where
    /// something has merely been read for the first time, or switched off.
    pub fn start(memory_folder: PathBuf, mut publish: impl FnMut(Survey, bool) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let snapshots = sender.clone();
        let local = fitout_terraform::Watcher::start(move |snapshot| drop(snapshots.send(Message::Local(snapshot))));
        let mut follower = Follower {
            sources: BTreeMap::new(),
            consent: Consent::default(),
            memory_folder,
            sender: sender.clone(),
            local,
        };
        std::thread::spawn(move || {
            for message in messages.iter().take_while(|message| !matches!(message, Message::Stop)) {
                follower.handle(message, &mut publish);
            }
        });
        Self(sender)
    }

    pub fn set_sources(&self, roots: Vec<PathBuf>, consent: Consent) {
        self.0.send(Message::Sources(roots, consent)).ok();
    }

    /// Looks at everything now. Only when `is_asked` does it repeat a sign-in that may prompt.
    pub fn check_now(&self, is_asked: bool) {
        self.0.send(Message::Nudge(if is_asked { Nudge::Asked } else { Nudge::Hint })).ok();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.send(Message::Stop).ok();
    }
}

struct Follower {
    sources: BTreeMap<PathBuf, Source>,
    consent: Consent,
    memory_folder: PathBuf,
    sender: Sender<Message>,
    local: fitout_terraform::Watcher,
}

#[derive(Default)]
struct Source {
    local: Option<Snapshot>,
    remotes: Vec<Followed>,
}

struct Followed {
    remote: Remote,
    status: RemoteStatus,
    poller: Option<Poller>,
    report: Option<Report>,
    /// Those of its encrypted files, which rise with each write.
    serials: Vec<Option<u64>>,
}

impl Follower {
    fn handle(&mut self, message: Message, publish: &mut impl FnMut(Survey, bool)) {
        match message {
            Message::Sources(roots, consent) => {
                self.local.set_roots(roots.iter().filter(|root| !is_address(root)).cloned().collect());
                for (_, source) in self.sources.extract_if(.., |root, _| !roots.contains(root)) {
                    source
                        .remotes
                        .iter()
                        .for_each(|followed| Memory::new(&self.memory_folder, &followed.remote).forget());
                }
                self.consent = consent;
                for root in roots {
                    let known = self.sources.entry(root.clone()).or_default().local.clone();
                    let local = known.or_else(|| is_address(&root).then(|| Snapshot { root, ..Snapshot::default() }));
                    local
                        .into_iter()
                        .filter_map(|local| self.take_local(local))
                        .for_each(|survey| publish(survey, false));
                }
            }
            Message::Local(snapshot) => {
                let is_news = self.sources.get(&snapshot.root).is_some_and(|source| source.local.is_some());
                self.take_local(snapshot).into_iter().for_each(|survey| publish(survey, is_news));
            }
            Message::Remote { root, remote, report } => {
                let Some(source) = self.sources.get_mut(&root) else { return };
                let Some(followed) =
                    source.remotes.iter_mut().find(|followed| followed.remote == remote && followed.poller.is_some())
                else {
                    return;
                };
                let is_news = followed
                    .report
                    .replace(report)
                    .is_some_and(|before| before.error.is_none() || before.last_read.is_some());
                publish(source.survey(), is_news);
            }
            Message::Nudge(nudge) => {
                self.local.check_now();
                let remotes = self.sources.values().flat_map(|source| &source.remotes);
                remotes
                    .filter(|followed| followed.serials.is_empty() || nudge == Nudge::Asked)
                    .flat_map(|followed| &followed.poller)
                    .for_each(|poller| poller.nudge(nudge));
            }
            Message::Stop => {}
        }
    }

    /// Starts and stops pollers to match the snapshot's backends.
    fn take_local(&mut self, local: Snapshot) -> Option<Survey> {
        let mut before = std::mem::take(&mut self.sources.get_mut(&local.root)?.remotes);
        let (modules, mut remotes) = (local.remote_modules(), Vec::new());
        for (remote, is_on) in remotes_of(&local, &self.consent) {
            let serials = match modules.get(remote.id.as_path()) {
                Some(RemoteModule::Encrypted(serials)) => serials.clone(),
                _ => Vec::new(),
            };
            let same =
                before.iter().position(|followed| followed.remote == remote && followed.poller.is_some() == is_on);
            let followed = same.map(|index| before.swap_remove(index)).unwrap_or_else(|| {
                let poller = is_on.then(|| self.poll(local.root.clone(), remote.clone()));
                Followed {
                    status: RemoteStatus::new(&remote, is_on),
                    remote,
                    poller,
                    report: None,
                    serials: serials.clone(),
                }
            });
            followed.poller.iter().filter(|_| followed.serials != serials).for_each(|poller| poller.nudge(Nudge::Hint));
            remotes.push(Followed { serials, ..followed });
        }
        let source = self.sources.get_mut(&local.root)?;
        *source = Source { local: Some(local), remotes };
        Some(source.survey())
    }

    fn poll(&self, root: PathBuf, remote: Remote) -> Poller {
        let sender = self.sender.clone();
        Poller::start(remote.clone(), &self.memory_folder, move |report| {
            sender.send(Message::Remote { root: root.clone(), remote: remote.clone(), report }).ok();
        })
    }
}

impl Source {
    fn survey(&self) -> Survey {
        let mut survey = Survey::new(self.local.clone().unwrap_or_default());
        self.remotes.iter().for_each(|followed| survey.add(followed.status.clone(), followed.report.as_ref()));
        survey
    }
}
