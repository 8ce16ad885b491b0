//! Runs take turns on a cluster through a lock there, whose notes outlive them.

use fitout_cluster::{Depth, Inspector, Live, Lock, Notes, ObjectRef, Session};

use super::helm_folder::HelmFolder;
use super::run::Progress;
use crate::{App, Problem, ProblemCode, Result};

/// One for the cluster, since two stacks may name the same release.
const LOCK: &str = "fitout-stack";

pub(super) async fn take_turn(app: &App, session: &Session, progress: &Progress) -> Result<(Lock, HelmFolder, Notes)> {
    let folder = HelmFolder::new(app, session)?;
    let user = ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok()).unwrap_or("somebody".into());
    let holder = format!("{user} {}", folder.witness());
    let waiting = |holder: &str| {
        let (user, witness) = holder.rsplit_once(' ').unwrap_or((holder, ""));
        let may_live = HelmFolder::is_running(app, witness) != Some(false);
        progress.wait_for(may_live.then(|| format!("Waiting for another run, by {user}, to end")));
        may_live
    };
    let taken = progress.unless_stopped(async { Ok(Lock::take(session, LOCK, holder, waiting).await?) }).await;
    progress.wait_for(None);
    taken.map(|(lock, notes)| (lock, folder, notes)).map_err(|problem| match problem.code {
        ProblemCode::Forbidden => {
            problem.hint(format!("Runs take turns through the Lease {LOCK} in the namespace default."))
        }
        _ => problem,
    })
}

/// Keeps the lock for as long as the work lasts. If it is lost, the work is asked to stop.
pub(super) async fn holding(lock: &Lock, progress: &Progress, work: impl Future<Output = Result<()>>) -> Result<()> {
    let mut work = std::pin::pin!(work);
    let outcome = tokio::select! { outcome = &mut work => Some(outcome), () = lock.keep() => None };
    let Some(outcome) = outcome else {
        progress.stop.send_replace(true);
        work.await.ok();
        return Err(lost_turn());
    };
    // If this fails, it lapses.
    lock.release().await.ok();
    outcome
}

pub(super) async fn write_notes(lock: &Lock, change: impl FnOnce(&mut Notes)) -> Result<()> {
    if lock.note(change).await? { Ok(()) } else { Err(lost_turn()) }
}

/// For a plan, which takes no turn. None if the user may not read them.
pub(super) async fn read_notes(inspector: &Inspector) -> Result<Notes> {
    let lease = ObjectRef { api_version: "coordination.k8s.io/v1".into(), ..ObjectRef::core("Lease", "default", LOCK) };
    let Live::Found(mut lease) = inspector.read(&lease, Depth::Metadata).await? else { return Ok(Notes::new()) };
    Ok(serde_json::from_value(lease["metadata"]["annotations"].take()).unwrap_or_default())
}

pub(super) fn lost_turn() -> Problem {
    Problem::new(ProblemCode::Conflict, "This run lost touch with the cluster, and another has taken its turn.")
        .hint("Try again.")
}
