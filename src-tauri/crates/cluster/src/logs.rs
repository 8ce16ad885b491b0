//! What containers have written: the logs of many pods as one, in order of time.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{AsyncBufReadExt, AsyncReadExt, StreamExt};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::LogParams;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::health::containers;
use crate::inspector::{lock, text};
use crate::{Cause, Depth, Error, Inspector, Live, ObjectRef};

/// What a kubelet sends in place of a log that it has already cleared away.
const NO_LOG: &str = "unable to retrieve container logs for ";
const LINES_KEPT: usize = 10_000;
const LINES_OF_EACH: i64 = 500;
const LONGEST_LINE: u64 = 16 << 10;
const STREAMS: usize = 40;
const LOOK_FOR_PODS: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
pub struct PodLine {
    /// RFC 3339 with nine decimals, so that it sorts as text.
    pub time: String,
    pub pod: String,
    pub container: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LogSource {
    pub pod: String,
    pub container: String,
    /// If it has restarted: when its present run began, or now if it is between two. Earlier lines are of a run that ended.
    pub restarted: Option<String>,
}

#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LogPage {
    /// Those that came since the cursor that was given, oldest first.
    pub lines: Vec<PodLine>,
    pub cursor: u32,
    /// Null until the pods have been looked for.
    pub sources: Option<Vec<LogSource>>,
    /// Containers beyond the number that is followed at once.
    pub left_out: u32,
}

#[derive(Default)]
pub struct Tail(Mutex<Collected>);

#[derive(Default)]
struct Collected {
    /// With the order of their arrival. A line that a resumed stream repeats is thus kept once.
    lines: BTreeMap<PodLine, u32>,
    arrived: u32,
    sources: Option<Vec<LogSource>>,
    left_out: u32,
    error: Option<Error>,
}

/// One run of one container.
struct Run {
    id: String,
    namespace: String,
    source: LogSource,
    is_previous: bool,
}

impl Tail {
    /// Fails while there is nothing to show but a reason.
    pub fn since(&self, cursor: u32) -> Result<LogPage, Error> {
        let Collected { lines, arrived, sources, left_out, error } = &*lock(&self.0);
        if let Some(error) = error.as_ref().filter(|_| lines.is_empty()) {
            return Err(error.clone());
        }
        let lines = lines.iter().filter(|(_, arrival)| **arrival > cursor).map(|(line, _)| line.clone()).collect();
        Ok(LogPage { lines, cursor: *arrived, sources: sources.clone(), left_out: *left_out })
    }

    fn add(&self, line: PodLine) {
        let Collected { lines, arrived, .. } = &mut *lock(&self.0);
        *arrived += 1;
        lines.entry(line).or_insert(*arrived);
        if lines.len() > LINES_KEPT {
            lines.pop_first();
        }
    }
}

impl Inspector {
    /// Collects the logs of these objects' pods, present and future, until it is dropped.
    pub async fn tail(&self, objects: &[ObjectRef], tail: &Tail, mask: &impl Fn(&str) -> String) {
        let (mut begun, mut streams) = (HashSet::new(), FuturesUnordered::new());
        let mut look = Box::pin(self.pods_after(Duration::ZERO, objects));
        loop {
            tokio::select! {
                pods = &mut look => {
                    look = Box::pin(self.pods_after(LOOK_FOR_PODS, objects));
                    let mut collected = lock(&tail.0);
                    let Ok(pods) = pods.map_err(|error| collected.error = Some(error)) else { continue };
                    let runs: Vec<_> = pods.iter().flat_map(runs).collect();
                    let mut sources: Vec<_> = runs.iter().map(|run| run.source.clone()).collect();
                    sources.dedup_by(|a, b| a.pod == b.pod && a.container == b.container);
                    (collected.sources, collected.left_out) = (Some(sources), 0);
                    collected.error.take_if(|_| runs.is_empty());
                    for run in runs {
                        if streams.len() >= STREAMS && !begun.contains(&run.id) {
                            collected.left_out += 1;
                        } else if begun.insert(run.id.clone()) {
                            streams.push(self.stream(run, tail, mask));
                        }
                    }
                }
                Some((id, must_resume)) = streams.next() => {
                    if must_resume {
                        begun.remove(&id);
                    }
                }
            }
        }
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

    /// Returns the run's id, and whether it may have more to say.
    async fn stream(
        &self,
        Run { id, namespace, source, is_previous }: Run,
        tail: &Tail,
        mask: &impl Fn(&str) -> String,
    ) -> (String, bool) {
        let query = LogParams {
            container: Some(source.container.clone()),
            follow: !is_previous,
            previous: is_previous,
            tail_lines: Some(LINES_OF_EACH),
            timestamps: true,
            ..LogParams::default()
        };
        let pods = Api::<Pod>::namespaced(self.session.client(), &namespace);
        let opened = self.session.ask(pods.log_stream(&source.pod, &query)).await;
        lock(&tail.0).error = opened.as_ref().err().filter(|error| !matches!(error.cause, Cause::NotFound(_))).cloned();
        let Ok(mut reader) = opened.map(Box::pin) else { return (id, true) };
        loop {
            let mut line = Vec::new();
            match (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut line).await {
                Ok(0) | Err(_) => return (id.clone(), id.starts_with(RUNNING)),
                // The rest of a line that is too long has no time, and is passed over.
                Ok(_) => timed_line(&String::from_utf8_lossy(&line), &source)
                    .into_iter()
                    .for_each(|line| tail.add(PodLine { text: mask(&line.text), ..line })),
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
        Ok(if log.starts_with(NO_LOG) { String::new() } else { without_colours(&log) })
    }
}

/// Begins the id of a run that had not ended when it was seen, so that it is read once more when it has.
const RUNNING: &str = "running ";

fn runs(pod: &Value) -> Vec<Run> {
    let metadata = &pod["metadata"];
    let of_container = |container: &Value| {
        let (state, last) = (&container["state"], &container["lastState"]["terminated"]);
        let began = state["running"]["startedAt"].as_str().or(state["terminated"]["startedAt"].as_str());
        let now = || Timestamp::now().to_string();
        let restarted = state["running"]["startedAt"].as_str().map_or_else(now, Into::into);
        let source = LogSource {
            pod: text(&metadata["name"]).into(),
            container: text(&container["name"]).into(),
            restarted: sortable(&restarted).filter(|_| container["restartCount"] != 0),
        };
        let run = |id: String, is_previous| Run {
            id,
            namespace: text(&metadata["namespace"]).into(),
            source: source.clone(),
            is_previous,
        };
        let prefix = if state["running"].is_object() { RUNNING } else { "" };
        let present = began.map(|_| run(format!("{prefix}{}", text(&container["containerID"])), false));
        present.into_iter().chain(last["containerID"].as_str().map(|id| run(id.into(), began.is_some())))
    };
    containers(pod).flat_map(of_container).collect()
}

fn timed_line(line: &str, source: &LogSource) -> Option<PodLine> {
    let (time, text) = line.trim_end_matches(['\n', '\r']).split_once(' ')?;
    let (pod, container) = (source.pod.clone(), source.container.clone());
    Some(PodLine { time: sortable(time)?, pod, container, text: without_colours(text) })
}

fn sortable(time: &str) -> Option<String> {
    Some(format!("{:.9}", time.parse::<Timestamp>().ok()?))
}

/// Drops the escape sequences with which programs colour their logs.
fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, after)| after));
    [first].into_iter().chain(rest).collect()
}

#[test]
fn a_line_is_timed_in_utc_and_loses_its_colours() {
    let source = LogSource { pod: "web-0".into(), container: "web".into(), restarted: None };
    let line = timed_line("2026-01-01T02:00:00.5+02:00 \u{1b}[1;31mERROR\u{1b}[0m no database\r\n", &source).unwrap();
    assert_eq!((&*line.time, &*line.text), ("2026-01-01T00:00:00.500000000Z", "ERROR no database"));
    assert_eq!(timed_line("the rest of a long line\n", &source), None);
}
