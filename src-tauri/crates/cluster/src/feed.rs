//! Lists a collection page by page, and follows its changes from there.

use std::time::Duration;

use futures::StreamExt;
use kube::api::{ListParams, WatchEvent, WatchParams};
use kube::core::Request;
use serde_json::Value;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::inspector::text;
use crate::{Depth, Error, Session};

/// The server ends each watch after this long. One that outlasts it has lost its connection.
const WATCH_SECONDS: u32 = 60;
const OVERDUE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 10);
/// A proxy that ends every watch at once must not be asked in a tight loop.
const SHORTEST_WATCH: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Feed {
    /// Such as `/api/v1/secrets`.
    pub path: String,
    pub query: ListParams,
    pub depth: Depth,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Exists,
    Deleted,
}

impl Session {
    /// Returns the version to watch from. A limit in the query ends it after one page.
    pub async fn list_feed(&self, feed: &Feed, mut each: impl FnMut(Value)) -> Result<String, Error> {
        let page_size = if feed.depth == Depth::Metadata { 1000 } else { 250 };
        let mut query = ListParams { limit: feed.query.limit.or(Some(page_size)), ..feed.query.clone() };
        loop {
            let request = match feed.depth {
                Depth::Metadata => Request::new(&feed.path).list_metadata(&query),
                Depth::Whole => Request::new(&feed.path).list(&query),
            };
            let request = request.map_err(kube::Error::BuildRequest);
            let mut page: Value = self.ask(async { self.client().request(request?).await }).await?;
            if let Some(Value::Array(items)) = page.get_mut("items").map(Value::take) {
                items.into_iter().for_each(&mut each);
            }
            let token = text(&page["metadata"]["continue"]);
            if token.is_empty() || feed.query.limit.is_some() {
                return Ok(text(&page["metadata"]["resourceVersion"]).into());
            }
            query.continue_token = Some(token.into());
        }
    }

    /// Resumes a dropped watch by itself. It returns when changes were missed, so that the feed must be listed again.
    pub async fn watch_feed(&self, feed: &Feed, since: &str, each: impl Fn(Value, Presence)) -> Result<(), Error> {
        let options = WatchParams { label_selector: feed.query.label_selector.clone(), ..WatchParams::default() };
        let (options, mut since) = (options.timeout(WATCH_SECONDS), since.to_owned());
        loop {
            let request = match feed.depth {
                Depth::Metadata => Request::new(&feed.path).watch_metadata(&options, &since),
                Depth::Whole => Request::new(&feed.path).watch(&options, &since),
            };
            let request = request.map_err(kube::Error::BuildRequest);
            let client = self.client();
            let events = self.ask(async { client.request_events::<Value>(request?).await }).await?;
            let (mut events, began) = (events.boxed(), Instant::now());
            while let Ok(Some(Ok(event))) = timeout_at(began + OVERDUE, events.next()).await {
                let (object, presence) = match event {
                    WatchEvent::Error(_) => return Ok(()),
                    WatchEvent::Bookmark(mark) => {
                        since = mark.metadata.resource_version;
                        continue;
                    }
                    WatchEvent::Added(object) | WatchEvent::Modified(object) => (object, Presence::Exists),
                    WatchEvent::Deleted(object) => (object, Presence::Deleted),
                };
                since = text(&object["metadata"]["resourceVersion"]).into();
                each(object, presence);
            }
            sleep_until(began + SHORTEST_WATCH).await;
        }
    }
}
