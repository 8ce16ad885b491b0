//! Splits a provisioner's script into commands and words, as far as sh, cmd and PowerShell agree.

use std::mem::take;

const HOLE_START: char = '\u{e000}';
const HOLE_END: char = '\u{e001}';

/// Stands in text for a pending value. `reference` is such as `tf:aws_vpc.main.id`, or empty where there is none.
pub fn hole(reference: &str) -> String {
    format!("{HOLE_START}{reference}{HOLE_END}")
}

/// Splits text into what is literal and, after each such piece but the last, a hole's reference.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split(HOLE_END)
        .map(|piece| piece.split_once(HOLE_START).map_or((piece, None), |(text, hole)| (text, Some(hole))))
}

/// Nothing is expanded, but `$NAME` and `${NAME}` become holes. A backslash in a Windows path stays.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), None::<String>);
    let (mut chars, mut quote) = (script.chars().peekable(), None);
    while let Some(c) = chars.next() {
        let expands = quote != Some('\'');
        match c {
            HOLE_START => {
                let reference: String = chars.by_ref().take_while(|c| *c != HOLE_END).collect();
                word.get_or_insert_default().push_str(&hole(&reference));
            }
            '\\' | '`' | '^' if expands && chars.next_if_eq(&'\n').is_some() => {}
            '\\' if expands && let Some(escaped) = chars.next_if(|next| "\"'$\\ ".contains(*next)) => {
                word.get_or_insert_default().push(escaped);
            }
            '$' if expands => {
                let rest: String = chars.clone().take(128).collect();
                let (length, text) = expansion(&rest);
                chars.by_ref().take(length).for_each(drop);
                word.get_or_insert_default().push_str(&text);
            }
            '"' | '\'' if quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
                word.get_or_insert_default();
            }
            _ if quote.is_some() => word.get_or_insert_default().push(c),
            '#' if word.is_none() => while chars.next_if(|next| *next != '\n').is_some() {},
            '\n' | ';' | '&' | '|' => {
                words.extend(word.take());
                commands.push(take(&mut words));
            }
            _ if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    commands
}

/// How many characters after a `$` belong to it, and what stands for them.
fn expansion(rest: &str) -> (usize, String) {
    let name_in = |text: &str| text.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').collect::<String>();
    let variable = |name: &str| hole(&format!("env:{name}"));
    if let Some(name) = rest.get(..4).filter(|start| start.eq_ignore_ascii_case("env:")).map(|_| name_in(&rest[4..])) {
        return (4 + name.len(), variable(&name));
    }
    if let Some((inner, _)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        return (inner.chars().count() + 2, if name_in(inner) == inner { variable(inner) } else { hole("") });
    }
    match name_in(rest) {
        _ if rest.starts_with('(') => (0, hole("")),
        name if name.is_empty() => (0, "$".into()),
        name => (name.len(), variable(&name)),
    }
}

/// The variable and value, if a command does nothing but set one for its own shell.
pub fn assignment(words: &[String]) -> Option<(String, String)> {
    let is_keyword = |word: &String| ["export", "set"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword));
    let text = match words {
        [keyword, rest @ ..] if is_keyword(keyword) => rest.join(" "),
        [keyword, name, value] if keyword.eq_ignore_ascii_case("setx") => format!("{name}={value}"),
        [only] => only.clone(),
        // PowerShell's `$env:NAME = value`.
        [name, sign, value @ ..] if sign == "=" => format!("{name}={}", value.join(" ")),
        _ => return None,
    };
    let (name, value) = text.split_once('=')?;
    let name = name.trim_start_matches(HOLE_START).trim_start_matches("env:").trim_end_matches(HOLE_END);
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then(|| (name.into(), value.into()))
}

/// The program that a command runs, without its folder or `.exe`, and its arguments.
pub fn program(words: &[String]) -> Option<(String, &[String])> {
    let is_preamble = |word: &String| word.contains('=') || matches!(word.as_str(), "then" | "do" | "else" | "env");
    let start = words.iter().position(|word| !is_preamble(word))?;
    Some((program_name(&words[start]), &words[start + 1..]))
}

pub fn program_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase().trim_end_matches(".exe").into()
}
