//! All that the CLI prints. Names, notes and errors come from outside, so no control character gets through.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use fitout_app::Problem;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::bar;

const DETAIL_LINES: usize = 20;

static IS_CUT_SHORT: AtomicBool = AtomicBool::new(false);

/// False once nobody reads the output, as after `| head`.
pub fn result(text: &str) -> bool {
    if text.is_empty() {
        return true;
    }
    match bar::suspend(|| writeln!(io::stdout(), "{}", harmless(text.strip_suffix('\n').unwrap_or(text)))) {
        Ok(()) => true,
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => false,
        // A script must not take a kubeconfig that a full disk cut short for a whole one.
        Err(cause) => {
            progress(&format!("error: Cannot write the output: {cause}."));
            IS_CUT_SHORT.store(true, Ordering::Relaxed);
            false
        }
    }
}

pub fn is_cut_short() -> bool {
    IS_CUT_SHORT.load(Ordering::Relaxed)
}

pub fn progress(text: &str) {
    bar::suspend(|| writeln!(io::stderr(), "{}", harmless(text)).ok());
}

pub fn question(text: &str) {
    write!(io::stderr(), "{}", harmless(text)).ok();
}

pub fn json(value: &impl Serialize) {
    result(&escaped(&serde_json::to_string_pretty(value).unwrap_or_default()));
}

pub fn json_line(value: &impl Serialize) -> String {
    escaped(&serde_json::to_string(value).unwrap_or_default())
}

/// The word that JSON uses for a variant.
pub fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(Into::into)).unwrap_or_default()
}

/// With no rows, says `empty` on stderr instead.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>, empty: &str) {
    let mut rows = rows.into_iter().peekable();
    match rows.peek() {
        None => progress(empty),
        Some(_) => _ = result(&columns([header.map(String::from)].into_iter().chain(rows))),
    }
}

pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| harmless(&cell.replace(['\n', '\t'], " ")))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.width())));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn shorten(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn problems(problems: &[Problem], json: bool) -> ExitCode {
    for problem in problems {
        progress(&if json { json_line(problem) } else { describe("error", problem) });
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

pub fn describe(severity: &str, problem: &Problem) -> String {
    // A detail earns its lines where the message had to cut it short, or leaves it out.
    let adds_something = |detail: &&String| {
        problem.message.contains('…')
            || !detail.starts_with("Error: ")
                && !problem.message.contains(detail.rsplit(": ").next().unwrap_or_default())
    };
    let lines: Vec<_> = problem.detail.iter().filter(adds_something).flat_map(|detail| detail.lines()).collect();
    let left_out = (lines.len() > DETAIL_LINES).then(|| format!("… and {} more lines", lines.len() - DETAIL_LINES));
    let shown = lines.into_iter().take(DETAIL_LINES).chain(left_out.as_deref());
    let detail = shown.map(|line| format!("\n  | {line}"));
    let hint = problem.hint.iter().map(|hint| format!("\nhint: {}", hint.replace('\n', "\n  ")));
    format!("{severity}: {}{}", problem.message.replace('\n', "\n  "), detail.chain(hint).collect::<String>())
}

fn is_harmful(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn harmless(text: &str) -> String {
    text.replace("\r\n", "\n").replace(is_harmful, "\u{fffd}")
}

/// JSON leaves some control characters raw.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if is_harmful(c) {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    text
}
