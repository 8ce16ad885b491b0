//! Keeps the list up to date from watches, so that a change costs one record rather than another listing.

use std::sync::Mutex;
use std::time::Duration;

use fitout_cluster::Cause;
use futures::future::select_all;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use super::inventory::{Inventory, Listed};
use super::stub::Source;
use super::{Listing, Releases, Survey, is_forbidden, lock};
use crate::Error;

/// A burst of changes is reported once.
const GATHER: Duration = Duration::from_millis(100);
/// Records that take longer than this to read are shown by their labels meanwhile.
const PATIENCE: [Duration; 2] = [Duration::from_millis(60), Duration::from_millis(400)];
/// A pod goes from starting to failing with no change to its workload.
const ASK_PODS: Duration = Duration::from_secs(4);
const RETRY_RANGE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(15)];
/// A token runs out, and an API server that has just started rejects good ones. Each try may run a sign-in plugin.
const REJECTIONS_BORNE: u32 = 3;
/// Each watch is a connection. A user with more namespaces than this allows, or who may not watch, is polled for.
const MOST_WATCHES: usize = 60;
const POLL: Duration = Duration::from_secs(15);

impl Releases {
    /// Calls `show` with the list, or why there is none, whenever that might differ. It returns only when sign-in
    /// fails, since trying again could open browser tabs unasked.
    pub async fn follow(&self, survey: &Survey, show: impl Fn(Result<Listing, Error>)) {
        let (mut pause, mut rejections_left) = (RETRY_RANGE[0], 0);
        loop {
            let began = Instant::now();
            let error = self.follow_once(survey, &show).await.err();
            if began.elapsed() > RETRY_RANGE[1] {
                rejections_left = REJECTIONS_BORNE;
            }
            match error.as_ref().and_then(cause) {
                Some(Cause::Unauthorized) if rejections_left > 0 => rejections_left -= 1,
                Some(Cause::Unauthorized | Cause::PluginFailed(_) | Cause::PluginMissing(_)) => {
                    return error.into_iter().for_each(|error| show(Err(error)));
                }
                _ => {
                    rejections_left = REJECTIONS_BORNE;
                    error.into_iter().for_each(|error| show(Err(error)));
                }
            }
            pause = if began.elapsed() > 2 * RETRY_RANGE[1] { RETRY_RANGE[0] } else { pause };
            sleep(pause).await;
            pause = pause.mul_f32(1.5).min(RETRY_RANGE[1]);
        }
    }

    /// Until everything has to be listed again.
    async fn follow_once(&self, survey: &Survey, show: &impl Fn(Result<Listing, Error>)) -> Result<(), Error> {
        let (inventory, feeds) = self.take_inventory(survey, &[&Source::RECORDS[..], &Source::OTHERS].concat()).await?;
        let changed = Notify::new();
        let publish = async {
            let mut patience = PATIENCE[0];
            loop {
                let mut complete = std::pin::pin!(self.complete(&inventory, survey));
                let listing = loop {
                    match timeout(patience, &mut complete).await {
                        Ok(listing) => break listing?,
                        Err(_) => show(Ok(self.so_far(&inventory))),
                    }
                    patience = PATIENCE[1];
                };
                show(Ok(listing));
                patience = PATIENCE[1];
                changed.notified().await;
                sleep(GATHER).await;
            }
        };
        let ask_pods = async {
            loop {
                if lock(&inventory).has_unready() {
                    self.explain(&inventory).await;
                    changed.notify_one();
                }
                sleep(ASK_PODS).await;
            }
        };
        tokio::select! {
            ended = self.watch(&feeds, &inventory, &changed) => ended,
            failed = publish => failed,
            never = ask_pods => never,
        }
    }

    fn so_far(&self, inventory: &Mutex<Inventory>) -> Listing {
        let latest = lock(inventory).latest();
        self.listing(inventory, &latest)
    }

    async fn watch(&self, feeds: &[Listed], inventory: &Mutex<Inventory>, changed: &Notify) -> Result<(), Error> {
        if feeds.len() <= MOST_WATCHES {
            let watches = feeds.iter().map(|(source, feed, version)| {
                Box::pin(self.session.watch_feed(feed, version, move |object, presence| {
                    lock(inventory).note(*source, object, presence);
                    changed.notify_one();
                }))
            });
            match select_all(watches.collect::<Vec<_>>()).await.0 {
                Err(error) if is_forbidden(&error) => {}
                ended => return Ok(ended?),
            }
        }
        sleep(POLL).await;
        Ok(())
    }
}

fn cause(error: &Error) -> Option<&Cause> {
    if let Error::Cluster(error) = error { Some(&error.cause) } else { None }
}
