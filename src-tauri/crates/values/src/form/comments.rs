//! What the comments of `values.yaml` say of each key, in the conventions of helm-docs, Bitnami and helm-tool, or none.

use std::collections::HashMap;
use std::sync::LazyLock;

use fitout_yaml::Document;
use regex::Regex;
use serde_json::Value;

static BY_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:@(?:param|extra) (\S+) +(?:\[[^\]]*\] *)?|([A-Za-z][^\s]*) -- ?)(.*)"));
static TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\(([a-z/]+)\) *"));
static YAML_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\s|- |[a-z][A-Za-z0-9_./-]*:(?:\s|$))"));
static LINK_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:ref|see|e\.g):"));
static MARKDOWN_LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\]]+)\]\([^)\s]+\)"));
static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b_([A-Za-z][^_\n]*)_\b"));
static COMMENTED_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^# ([a-z][A-Za-z0-9_]*):(?:\s|$)"));

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

#[derive(Clone, Default)]
pub(super) struct Note {
    pub text: String,
    /// As in `# -- (int) …`.
    pub kind: Option<String>,
    /// As in `# @default -- the chart's appVersion`.
    pub default: Option<String>,
}

#[derive(Default)]
pub(super) struct Comments {
    pub notes: HashMap<Vec<String>, Note>,
    /// Keys that are described and then commented out, each with its example.
    pub optional: Vec<(Vec<String>, Value)>,
}

impl Comments {
    pub fn read(document: &Document) -> Self {
        let text = document.text();
        let lines: Vec<_> = text.lines().collect();
        let starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let line_of = |offset: usize| starts.partition_point(|start| *start <= offset) - 1;
        let by_path = notes_by_path(&lines);

        let (mut comments, mut next_line, mut open) = (Self::default(), 0, Vec::<(usize, Vec<String>)>::new());
        for place in document.places() {
            let (line, column) = (line_of(place.start), place.start - starts[line_of(place.start)]);
            let gap = lines.get(next_line..line).unwrap_or_default();
            comments.find_optional(gap, &open);
            let block = &gap[gap.iter().rposition(|line| !is_comment(line)).map_or(0, |at| at + 1)..];
            let is_one_line = line_of(place.value.end) == line;
            let after = text[place.value.end..].lines().next().filter(|_| is_one_line).unwrap_or_default();
            let note = by_path.get(&place.keys.join(".")).cloned().unwrap_or_else(|| describe(block, column, after));
            // The lines of a block of text are no comments, whatever they begin with.
            let is_text = document.value().pointer(&crate::pointer_to(&place.keys)).is_some_and(Value::is_string);
            next_line = next_line.max(if is_text { line_of(place.value.end) } else { line } + 1);
            open.retain(|(outer, _)| *outer < column);
            open.push((column, place.keys.clone()));
            comments.notes.insert(place.keys, note);
        }
        comments.find_optional(lines.get(next_line..).unwrap_or_default(), &open);
        comments
    }

    /// Only a paragraph of its own, level with a real key, is taken: any other commented YAML is an example.
    fn find_optional(&mut self, gap: &[&str], open: &[(usize, Vec<String>)]) {
        let paragraphs: Vec<_> = gap.split(|line| line.trim().is_empty()).collect();
        for paragraph in paragraphs.get(1..paragraphs.len() - 1).unwrap_or_default() {
            let Some(at) = paragraph.iter().position(|line| COMMENTED_KEY.is_match(line.trim_start())) else {
                continue;
            };
            let (prose, example) = paragraph.split_at(at);
            let is_described = prose
                .last()
                .map(|line| line.trim())
                .is_some_and(|line| line.starts_with("##") || line == "# +docs:property");
            let column = indent(example[0]);
            let Some((_, sibling)) = open.iter().find(|(level, _)| is_described && *level == column) else { continue };
            let yaml: Vec<_> = example.iter().map_while(|line| line.trim_start().strip_prefix("# ")).collect();
            let example = crate::overrides::parse(&yaml.join("\n")).unwrap_or_default();
            let note = describe(prose, column, "");
            for (key, value) in example.as_object().into_iter().flatten().filter(|_| !note.text.is_empty()) {
                let keys = [&sibling[..sibling.len() - 1], std::slice::from_ref(key)].concat();
                self.notes.entry(keys.clone()).or_insert_with(|| note.clone());
                self.optional.push((keys, value.clone()));
            }
        }
    }
}

fn notes_by_path(lines: &[&str]) -> HashMap<String, Note> {
    let note = |(at, line): (usize, &&str)| {
        let found = BY_PATH.captures(words_of(line)).filter(|_| is_comment(line))?;
        let continues = |line: &&&str| found.get(2).is_some() && is_comment(line) && !BY_PATH.is_match(words_of(line));
        let rest = lines[at + 1..].iter().take_while(continues).map(|line| words_of(line));
        let path = found.get(1).or(found.get(2))?.as_str();
        Some((path.to_owned(), note_of([found.get(3)?.as_str()].into_iter().chain(rest))))
    };
    lines.iter().enumerate().filter_map(note).collect()
}

/// `block` is the comment lines just above a key, and `after` the rest of its line.
fn describe(block: &[&str], column: usize, after: &str) -> Note {
    // A line that is indented further belongs to the key before.
    let own = block.iter().rposition(|line| indent(line) > column).map_or(0, |at| at + 1);
    let mut lines: Vec<_> = block[own..].iter().map(|line| words_of(line)).collect();
    if let Some(marker) = lines.iter().rposition(|line| line.starts_with("-- ") || *line == "--") {
        lines[marker] = lines[marker][2..].trim_start();
        return note_of(lines.split_off(marker));
    }
    let is_example = |line: &&str| line.is_empty() || YAML_LINE.is_match(line) && !LINK_LINE.is_match(line);
    let note = note_of(lines.into_iter().filter(|line| !BY_PATH.is_match(line)).skip_while(is_example));
    match after.split_once(" #") {
        Some((_, trailing)) if note.text.is_empty() => note_of([trailing.trim().trim_start_matches("-- ")]),
        _ => note,
    }
}

fn note_of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Note {
    let (mut note, mut in_schema) = (Note::default(), false);
    for line in lines {
        in_schema ^= line.trim_end() == "@schema";
        if let Some(default) = line.strip_prefix("@default -- ") {
            note.default = Some(default.replace('`', ""));
        } else if !in_schema && !line.starts_with(['@', '+']) && !line.starts_with("yaml-language-server") {
            let breaks = line.is_empty() || YAML_LINE.is_match(line) || note.text.ends_with(':');
            note.text.extend([
                if breaks {
                    "\n"
                } else if note.text.ends_with('\n') {
                    ""
                } else {
                    " "
                },
                line.trim_end(),
            ]);
        }
    }
    let text =
        ["`", "**", "<pre>", "</pre>", "<br />", "<br>"].iter().fold(note.text, |text, tag| text.replace(tag, ""));
    let text = MARKDOWN_LINK.replace_all(text.trim(), "$1");
    let text = EMPHASIS.replace_all(&text, "$1");
    Note { kind: TYPE.captures(&text).map(|found| found[1].into()), text: TYPE.replace(&text, "").into(), ..note }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn words_of(line: &str) -> &str {
    let words = line.trim_start().trim_start_matches('#');
    words.strip_prefix(' ').unwrap_or(words)
}
