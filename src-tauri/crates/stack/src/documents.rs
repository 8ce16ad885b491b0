//! The YAML documents of a file, each knowing its lines.

use std::path::Path;

use fitout_yaml::Document;

use crate::Fault;

/// Those that are not empty, each after the number of lines above it.
pub fn split(file: &Path, text: &str) -> Result<Vec<(usize, Document)>, Fault> {
    // At the start of a line these end a document, even in the middle of a value.
    let is_marker = |line: &str, marker: &str| {
        line.strip_prefix(marker).is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
    };
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let (mut documents, mut above) = (Vec::new(), 0);
    for chunk in
        lines.chunk_by(|line, next| !is_marker(line, "...") && (!is_marker(next, "---") || line.starts_with('%')))
    {
        let document =
            Document::parse(chunk.concat()).map_err(|error| Fault::at(file, above + error.line, error.reason))?;
        documents.extend((!document.value().is_null()).then_some((above, document)));
        above += chunk.len();
    }
    Ok(documents)
}
