use serde_json::{Value, json};

use super::runs::{Source, Stage, containers_of};
use super::{Tail, timed_line};

const SECOND: &str = "2026-01-01T00:00:07Z";

fn see(tail: &Tail, policy: &str, state: Value, last: Value) {
    let status = json!({"name": "main", "containerID": "new", "state": state, "lastState": {"terminated": last}});
    let pod = json!({
        "metadata": {"name": "web"},
        "spec": {"restartPolicy": policy},
        "status": {"startTime": SECOND, "containerStatuses": [status]},
    });
    tail.see(&Vec::from_iter(containers_of(&pod)), 0);
}

fn log(tail: &Tail, stage: Stage, tenths: u8, text: &str) {
    let (time, text) = timed_line(&format!("2026-01-01T00:00:07.{tenths}Z {text}")).unwrap();
    tail.add(&Source { pod: "web".into(), container: "main".into() }, stage, time, text);
}

fn marked(tail: &Tail) -> Vec<String> {
    let page = tail.since(0).unwrap();
    let until = page.sources.unwrap().remove(0).previous_until.unwrap_or_default();
    page.lines.into_iter().filter(|line| line.time <= until).map(|line| line.text).collect()
}

#[test]
fn a_run_is_told_from_the_next_even_within_one_second() {
    let (tail, running) = (Tail::default(), json!({"running": {"startedAt": SECOND}}));
    see(&tail, "Always", running.clone(), Value::Null);
    log(&tail, Stage::Running, 1, "first");
    assert_eq!(marked(&tail), [""; 0]);

    see(&tail, "Always", running, json!({"containerID": "old", "finishedAt": SECOND}));
    log(&tail, Stage::Running, 9, "second");
    log(&tail, Stage::Previous, 1, "first");
    assert_eq!(marked(&tail), ["first"]);

    tail.see(&[], 0);
    assert_eq!(marked(&tail), ["first", "second"]);
}

#[test]
fn a_run_that_exited_is_a_previous_one_only_if_another_will_follow() {
    for (policy, code, lines) in [("Always", 0, 1), ("OnFailure", 1, 1), ("OnFailure", 0, 0), ("Never", 1, 0)] {
        let tail = Tail::default();
        see(&tail, policy, json!({"terminated": {"exitCode": code}}), Value::Null);
        log(&tail, Stage::Exited, 1, "done");
        assert_eq!(marked(&tail).len(), lines, "{policy}, {code}");
    }
}

#[test]
fn a_line_is_timed_in_utc_and_loses_its_escape_sequences() {
    let (time, text) =
        timed_line("2026-01-01T02:00:00.5+02:00 \u{1b}]0;title\u{7}\u{1b}[1;31mERROR\u{1b}[0m no database\r\n")
            .unwrap();
    assert_eq!((&*time, &*text), ("2026-01-01T00:00:00.500000000Z", "ERROR no database"));
    assert_eq!(timed_line("the rest of a long line\n"), None);
}
