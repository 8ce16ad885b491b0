//! What containers have written: the logs of many pods as one, in order of time.

mod runs;
mod tail;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::time::Duration;

use anstream::adapter::strip_str;
use futures::stream::FuturesUnordered;
use futures::{AsyncBufReadExt, AsyncReadExt, StreamExt};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::LogParams;
use serde_json::Value;

use self::runs::{Run, Stage, containers_of};
pub use self::tail::{LogPage, Tail};
use crate::inspector::CONCURRENT_REQUESTS;
use crate::{Cause, Depth, Error, Inspector, Live, ObjectRef};

/// What a kubelet sends in place of a log that it has already cleared away.
const NO_LOG: &str = "unable to retrieve container logs for ";
const LINES_OF_EACH: i64 = 500;
const LONGEST_LINE: u64 = 16 << 10;
const STREAMS: usize = 40;
const LOOK_FOR_PODS: Duration = Duration::from_secs(3);

impl Inspector {
    /// Collects the logs of these objects' pods, present and future, until it is dropped.
    pub async fn tail(&self, objects: &[ObjectRef], tail: &Tail, mask: &impl Fn(&str) -> String) {
        let (mut begun, mut streams) = (HashSet::new(), FuturesUnordered::new());
        let mut look = Box::pin(self.pods_after(Duration::ZERO, objects));
        loop {
            tokio::select! {
                pods = &mut look => {
                    look = Box::pin(self.pods_after(LOOK_FOR_PODS, objects));
                    let Ok(pods) = pods.map_err(|error| tail.set_error(Some(error))) else { continue };
                    let (mut containers, mut left_out) = (Vec::from_iter(pods.iter().flat_map(containers_of)), 0);
                    for run in containers.iter_mut().flat_map(|container| container.runs.drain(..)) {
                        // What has ended is read in a moment, so it need not wait for a place among the followed.
                        let places = STREAMS + if run.stage == Stage::Running { 0 } else { CONCURRENT_REQUESTS };
                        let key = (run.id.clone(), run.stage);
                        if streams.len() >= places && !begun.contains(&key) {
                            left_out += u32::from(run.stage != Stage::Previous);
                        } else if begun.insert(key.clone()) {
                            streams.push(async move { (key, self.stream(&run, run.stage == Stage::Running, tail, mask).await) });
                        }
                    }
                    tail.see(&containers, left_out);
                }
                Some((key, is_whole)) = streams.next() => {
                    if !is_whole {
                        begun.remove(&key);
                    }
                }
            }
        }
    }

    /// What these objects' pods have written so far.
    pub async fn logs(&self, objects: &[ObjectRef], mask: &impl Fn(&str) -> String) -> Result<LogPage, Error> {
        let (pods, tail) = (self.pods_after(Duration::ZERO, objects).await?, Tail::default());
        let containers: Vec<_> = pods.iter().flat_map(containers_of).collect();
        tail.see(&containers, 0);
        let runs = containers.iter().flat_map(|container| &container.runs);
        let reads: Vec<_> = runs.map(|run| self.stream(run, false, &tail, mask)).collect();
        futures::stream::iter(reads).buffer_unordered(CONCURRENT_REQUESTS).count().await;
        tail.since(0)
    }

    async fn pods_after(&self, pause: Duration, objects: &[ObjectRef]) -> Result<Vec<Value>, Error> {
        tokio::time::sleep(pause).await;
        let mut pods = Vec::new();
        for object in objects.iter().filter(|object| object.runs_pods()) {
            match self.read(object, Depth::Whole).await? {
                Live::Found(pod) if object.kind == "Pod" => pods.push(pod),
                Live::Found(cron_job) if object.kind == "CronJob" => {
                    let is_its =
                        |job: &Value| job["metadata"]["ownerReferences"][0]["uid"] == cron_job["metadata"]["uid"];
                    let keep = |job| Some(job).filter(is_its);
                    let jobs = self.list(("batch/v1", "Job"), Some(&object.namespace), Default::default(), keep).await;
                    for job in jobs.unwrap_or_default() {
                        pods.extend(self.pods_of("Job", &job).await);
                    }
                }
                Live::Found(workload) => pods.extend(self.pods_of(&object.kind, &workload).await),
                Live::Missing | Live::Hidden(_) => {}
            }
        }
        Ok(pods)
    }

    /// Returns whether all that the run will ever say has been read.
    async fn stream(&self, run: &Run, follow: bool, tail: &Tail, mask: &impl Fn(&str) -> String) -> bool {
        let Run { stage, namespace, source, .. } = run;
        let query = LogParams {
            container: Some(source.container.clone()),
            follow,
            previous: *stage == Stage::Previous,
            tail_lines: Some(LINES_OF_EACH),
            timestamps: true,
            ..LogParams::default()
        };
        let pods = Api::<Pod>::namespaced(self.session.client(), namespace);
        let opened = self.session.ask(pods.log_stream(&source.pod, &query)).await;
        tail.set_error(opened.as_ref().err().filter(|error| !matches!(error.cause, Cause::NotFound(_))).cloned());
        let Ok(mut reader) = opened.map(Box::pin) else { return false };
        loop {
            let mut line = Vec::new();
            match (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut line).await {
                Err(_) => return false,
                Ok(0) => return !follow,
                Ok(_) => {}
            }
            // The rest of a line that is too long has no time, and is passed over.
            if let Some((time, text)) = timed_line(&String::from_utf8_lossy(&line)) {
                tail.add(source, *stage, time, mask(&text));
            }
        }
    }

    /// A log need not be UTF-8.
    pub(crate) async fn read_log(&self, pods: &Api<Pod>, pod: &str, query: &LogParams) -> Result<String, Error> {
        let mut bytes = Vec::new();
        let read = async {
            let stream = pods.log_stream(pod, query).await?;
            Box::pin(stream).read_to_end(&mut bytes).await.map_err(kube::Error::ReadEvents)
        };
        self.session.ask(read).await?;
        let log = String::from_utf8_lossy(&bytes);
        Ok(if log.starts_with(NO_LOG) { String::new() } else { strip_str(&log).to_string() })
    }
}

/// Its time, and its text without escape sequences.
fn timed_line(line: &str) -> Option<(String, String)> {
    let (time, text) = line.trim_end_matches(['\n', '\r']).split_once(' ')?;
    Some((sortable(time)?, strip_str(text).to_string()))
}

fn sortable(time: &str) -> Option<String> {
    Some(format!("{:.9}", time.parse::<Timestamp>().ok()?))
}
