//! The `provider_installation` block of `.terraformrc`. That file is in the first version of HCL, or JSON, and also
//! holds registry tokens, so nothing else of it is kept.

use std::path::{Path, PathBuf};

use fitout_platform::files;

pub struct Installation {
    pub file: PathBuf,
    /// The provider's source as written, its folder, and the line.
    pub overrides: Vec<(String, String, u32)>,
    pub overrides_line: Option<u32>,
    /// Whether other providers can come from anywhere.
    pub has_method: bool,
}

enum Token {
    Open,
    Close,
    Word(String),
}

impl Installation {
    pub fn read(file: &Path) -> Option<Self> {
        let text = files::read_text(file, 1).ok()?;
        let mut found = None::<Self>;
        let (mut blocks, mut words) = (Vec::<String>::new(), Vec::new());
        for (token, line) in tokens(&text) {
            match token {
                Token::Word(word) => words.push(word),
                Token::Open => blocks.push(std::mem::take(&mut words).pop().unwrap_or_default()),
                Token::Close => {
                    blocks.pop();
                    words.clear();
                    continue;
                }
            }
            // The braces of JSON itself have no name.
            let path: Vec<_> = blocks.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
            let ["provider_installation", inner] = path[..] else { continue };
            let installation = found.get_or_insert_with(|| Self {
                file: file.into(),
                overrides: Vec::new(),
                overrides_line: None,
                has_method: false,
            });
            if inner != "dev_overrides" {
                installation.has_method = true;
                continue;
            }
            installation.overrides_line.get_or_insert(line);
            if let [source, folder] = &words[..] {
                installation.overrides.push((source.clone(), folder.clone(), line));
                words.clear();
            }
        }
        found
    }
}

/// Braces, and words with or without quotes, each with its line.
fn tokens(text: &str) -> Vec<(Token, u32)> {
    let (mut tokens, mut line, mut rest) = (Vec::new(), 1, text);
    let is_bare = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    while let Some(first) = rest.chars().next() {
        let until = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let (length, token) = match first {
            '{' => (1, Some(Token::Open)),
            '}' => (1, Some(Token::Close)),
            '#' => (until("\n"), None),
            '/' if rest.starts_with("//") => (until("\n"), None),
            '/' if rest.starts_with("/*") => (until("*/"), None),
            '"' => {
                let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                match quoted.next() {
                    Some(Ok(word)) => (quoted.byte_offset(), Some(Token::Word(word))),
                    _ => (until("\n"), None),
                }
            }
            _ if is_bare(first) => {
                let length = rest.find(|c| !is_bare(c)).unwrap_or(rest.len());
                (length, Some(Token::Word(rest[..length].into())))
            }
            _ => (first.len_utf8(), None),
        };
        tokens.extend(token.map(|token| (token, line)));
        line += rest[..length].matches('\n').count() as u32;
        rest = &rest[length..];
    }
    tokens
}
