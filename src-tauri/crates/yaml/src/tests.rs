use fastrand::Rng;
use serde_json::{Value, json};

use crate::{Document, read_all, splice, to_json, to_text};

fn read(text: &str) -> Value {
    Document::parse(text.into()).unwrap_or_else(|error| panic!("{error} in\n{text}")).into_value()
}

fn edit(text: &str, change: impl FnOnce(&mut Value)) -> String {
    let document = Document::parse(text.into()).unwrap();
    let mut value = document.value().clone();
    change(&mut value);
    let result = document.rewrite(&value).unwrap_or_else(|_| panic!("cannot turn\n{text}\ninto\n{value}"));
    assert_eq!(splice(&result.text, &result.reverse).unwrap().text, text);
    result.text
}

#[test]
fn unquoted_words_mean_what_they_mean_to_helm() {
    let text =
        "[yes, n, Off, 0755, 0o17, 089, 0x1F, 1_000, 1.10, -7, 12:30, 2024-01-01, 1.2.3, -inf, 'no', !!str 5, ~]";
    let meant = json!([
        true,
        false,
        false,
        493,
        15,
        89.0,
        31,
        1000,
        1.1,
        -7,
        "12:30",
        "2024-01-01",
        "1.2.3",
        "-inf",
        "no",
        "5",
        null
    ]);
    assert_eq!(read(text), meant);
    assert_eq!(read("y: 1\na: 1\na: 2\n"), json!({"true": 1, "a": 2}));
}

#[test]
fn merge_keys_and_aliases_expand() {
    let value = read("a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc:\n  <<: [*a, *b]\n  p: 3\n");
    assert_eq!(value["c"], json!({"p": 3, "q": 1, "r": 2}));
}

#[test]
fn errors_give_the_line_and_not_the_text() {
    let error = read_all("a: 1\ntoken: hunter2: x\n").unwrap_err();
    assert_eq!(error.line, 2);
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn deep_nesting_and_alias_bombs_are_refused() {
    assert!(read_all(&"- ".repeat(100_000)).unwrap_err().reason.contains("deep"));
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
    assert!(read_all(&bomb).unwrap_err().reason.contains("aliases expand"));
}

#[test]
fn a_changed_scalar_keeps_its_quotes_and_comment() {
    let text = "# top\na: 'one'  # first\nb: \"two\" # second\nc: three\nd:   # none\n";
    let edited = edit(text, |value| *value = json!({"a": "uno", "b": "dos", "c": "no", "d": "x"}));
    assert_eq!(edited, "# top\na: 'uno'  # first\nb: \"dos\" # second\nc: \"no\"\nd: x   # none\n");
}

#[test]
fn items_come_and_go_in_the_list_s_own_indentation() {
    let text = "list:\r\n    - a # stays\r\n    # about b\r\n    - b\r\nafter: 1\r\n";
    assert_eq!(
        edit(text, |value| value["list"] = json!(["a"])),
        "list:\r\n    - a # stays\r\n    # about b\r\nafter: 1\r\n"
    );
    let added = edit(text, |value| value["list"] = json!(["a", "b", {"c": 1, "d": 2}]));
    assert_eq!(added, text.replace("after", "    - c: 1\r\n      d: 2\r\nafter"));
    assert_eq!(edit("list: # mine\n- a\n", |value| value["list"] = json!([])), "list: [] # mine\n");
    assert_eq!(edit("list: [] # mine\n", |value| value["list"] = json!(["a"])), "list: # mine\n- a\n");
}

#[test]
fn a_file_with_no_content_gains_it() {
    for (text, result) in [("", "a: 1\n"), ("# note", "# note\na: 1\n"), ("---\n", "---\na: 1\n"), ("{}\n", "a: 1\n")] {
        assert_eq!(edit(text, |value| *value = json!({"a": 1})), result);
    }
}

#[test]
fn json_stays_json() {
    let edited =
        edit("{\n  \"a\": [1, 2],\n  \"b\": null\n}\n", |value| *value = json!({"a": [2], "b": "x", "c": {"d": 1}}));
    assert_eq!(edited, "{\n  \"a\": [2],\n  \"b\": \"x\",\n  \"c\": {\"d\":1}\n}\n");
}

#[test]
fn a_change_that_would_leak_through_an_anchor_is_refused() {
    let document = Document::parse("a: &shared {p: 1}\nb: *shared\n".into()).unwrap();
    assert!(document.rewrite(&json!({"a": {"p": 2}, "b": {"p": 1}})).is_err());
    assert_eq!(
        document.rewrite(&json!({"a": {"p": 1}, "b": {"p": 2}})).unwrap().text,
        "a: &shared {p: 1}\nb:\n  p: 2\n"
    );
}

const WORDS: [&str; 24] = [
    "a",
    "b c",
    "no",
    "0755",
    "",
    " ",
    "x: y",
    "x #y",
    "- z",
    "--flag",
    "it's",
    "\"q\"",
    "日本語",
    "🚢",
    "a,b]",
    "one\ntwo\n",
    "one\n\n  two",
    "tab\there",
    "\u{85}\u{2028}\u{7f}",
    "~",
    "*star",
    "end:",
    "<<",
    "---",
];

fn random_value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u32(0..if depth == 0 { 4 } else { 8 }) {
        0 => rng.choice([Value::Null, true.into(), 7.into(), 1.5.into()]).unwrap(),
        1..=3 => rng.choice(WORDS).unwrap().into(),
        4 | 5 => (0..rng.u32(0..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..rng.u32(0..4)).map(|_| (rng.choice(WORDS).unwrap(), random_value(rng, depth - 1))).collect(),
    }
}

fn mutate(rng: &mut Rng, value: &mut Value) {
    match (value, rng.u32(0..8)) {
        (Value::Array(items), 0) => items.retain(|_| rng.bool()),
        (Value::Array(items), 1) => items.push(random_value(rng, 2)),
        (Value::Array(items), 2..=6) => items.iter_mut().for_each(|item| mutate(rng, item)),
        (Value::Object(map), 0) => map.retain(|_, _| rng.bool()),
        (Value::Object(map), 1) => drop(map.insert(rng.choice(WORDS).unwrap().into(), random_value(rng, 2))),
        (Value::Object(map), 2..=6) => map.values_mut().for_each(|item| mutate(rng, item)),
        (value, 5..) => *value = random_value(rng, 2),
        _ => {}
    }
}

#[test]
fn any_value_is_written_read_back_and_edited_exactly() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let value = json!({"first": random_value(rng, 4), "last": random_value(rng, 3)});
        let block = to_text(&value);
        let commented =
            if block.contains('|') { block.clone() } else { block.replace('\n', " # a - b: c\n# own line\n\n") };
        for text in [to_json(&value), block.replace('\n', "\r\n"), commented, block] {
            let text = format!("# head\n{text}");
            assert_eq!(read(&text), value, "seed {seed}");
            let edited = edit(&text, |value| {
                mutate(rng, &mut value["first"]);
                mutate(rng, &mut value["last"]);
            });
            assert!(edited.starts_with("# head\n"), "seed {seed}");
        }
    }
}
