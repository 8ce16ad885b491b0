//! Drops every connection when the machine wakes.
//!
//! One that was lost during sleep gives no sign of it: a watch on it stays silent, and each request that takes one from
//! the pool waits for its whole time limit. Callers already start again after a connection that closed.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, SystemTime};

use tokio::time::{MissedTickBehavior, interval};

use crate::session::REQUEST_TIMEOUT;

const TICK: Duration = Duration::from_secs(2);
/// A process that was only busy for this long has lost its requests anyway.
const SLEEP: Duration = REQUEST_TIMEOUT;

/// Runs each of hyper's connections until it ends, or is found to have slept.
#[derive(Clone)]
pub struct UntilSleep;

impl<Connection: Future<Output = ()> + Send + 'static> hyper::rt::Executor<Connection> for UntilSleep {
    fn execute(&self, connection: Connection) {
        tokio::spawn(async {
            // By the wall clock, since the monotonic one stands still while the machine sleeps.
            let (mut connection, mut awake_at, mut ticks) = (pin!(connection), SystemTime::now(), interval(TICK));
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            poll_fn(|context| {
                if std::mem::replace(&mut awake_at, SystemTime::now()).elapsed().is_ok_and(|gap| gap > SLEEP) {
                    return Poll::Ready(());
                }
                while ticks.poll_tick(context).is_ready() {}
                connection.as_mut().poll(context)
            })
            .await;
        });
    }
}
