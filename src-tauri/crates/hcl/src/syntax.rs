//! Parses a file, getting round two things that Terraform accepts and `hcl-edit` does not.

use hcl_edit::parser::parse_body;
use hcl_edit::structure::Body;

/// Each repair parses the file again.
const MOST_BYTES_PARSED: usize = 16 << 20;

pub struct Parsed {
    pub body: Body,
    /// Where each line ends, in the terms of the body's spans.
    pub line_ends: Vec<usize>,
}

/// The error is a line and a message, which quotes nothing of the file.
pub fn parse(text: &str) -> Result<Parsed, (u32, String)> {
    let mut text = text.replace("\r\n", "\n");
    let mut line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut parsed_bytes = 0;
    loop {
        let error = match parse_body(&text) {
            Ok(body) => return Ok(Parsed { body, line_ends }),
            Err(error) => error,
        };
        let (at, length) = (text.floor_char_boundary(error.location().offset()), text.len());
        let repair = if error.message().contains("redefined object key") { wrap_key } else { join_line };
        parsed_bytes += length;
        if parsed_bytes > MOST_BYTES_PARSED || repair(&mut text, at).is_none() {
            return Err((line_at(&line_ends, at), error.message().into()));
        }
        line_ends.iter_mut().filter(|end| **end >= at).for_each(|end| *end += text.len() - length);
    }
}

pub fn line_at(line_ends: &[usize], offset: usize) -> u32 {
    line_ends.partition_point(|end| *end < offset) as u32 + 1
}

/// An object may have a key twice, and the later value counts. Written as `("key")`, it looks like another.
fn wrap_key(text: &mut String, at: usize) -> Option<()> {
    let line = text[at..].lines().next()?;
    let key = line[..outside_quotes(line, &["=", ":"])?].trim_end();
    let wrapped = if key.starts_with(['"', '(']) { format!("({key})") } else { format!("(\"{key}\")") };
    text.replace_range(at..at + key.len(), &wrapped);
    Some(())
}

/// Within a `for`, a line may begin with an operator. This blanks the line breaks and comments before it.
fn join_line(text: &mut String, at: usize) -> Option<()> {
    let mut rest = text[at..].trim_start();
    while rest.starts_with('#') || rest.starts_with("//") {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    let at = text.len() - rest.len();
    let begins_with_operator = rest.starts_with(['?', ':', '&', '|', '!', '=', '<', '>', '+', '-', '*', '.']);
    let line_start =
        text[..at].rfind('\n').filter(|start| begins_with_operator && text[*start..at].trim().is_empty())?;
    let mut code_end = line_start;
    for line in text[..line_start].rsplit('\n') {
        let code = line[..outside_quotes(line, &["#", "//"]).unwrap_or(line.len())].trim_end();
        code_end -= line.len() - code.len();
        if !code.is_empty() {
            break;
        }
        code_end = code_end.checked_sub(1)?;
    }
    text.replace_range(code_end..at, &" ".repeat(at - code_end));
    Some(())
}

fn outside_quotes(line: &str, wanted: &[&str]) -> Option<usize> {
    let mut is_quoted = false;
    let found = line.char_indices().find(|&(at, c)| {
        is_quoted ^= c == '"' && !line[..at].ends_with('\\');
        !is_quoted && wanted.iter().any(|start| line[at..].starts_with(start))
    });
    found.map(|(at, _)| at)
}
