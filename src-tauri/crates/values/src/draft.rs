//! Values as they may be saved in a draft. Far more is left out than a view masks, as a value costs only typing again.

use std::collections::HashSet;

use fitout_yaml::{Document, Place};

use crate::form::typed;
use crate::secret::{is_typed, name_of, secret_pointers};
use crate::{Dialect, Piece, is_secret_key, looks_secret, overrides, pieces, pointer_to};

/// Not the plain mask, which in an upgrade would quietly stand for the installed secret.
pub const DROPPED: &str = "•••••••• (type it again)";

/// Whatever lies below a key with one of these in it is left out.
const SUSPECT_KEYS: [&str; 7] = ["secret", "credential", "password", "token", "stringdata", "webhook", "license"];
const SUSPECT_LAST_KEYS: [&str; 4] = ["key", "auth", "authorization", "seed"];
/// Shorter text occurs everywhere by chance.
const SHORTEST_SECRET: usize = 4;
const SHORTEST_TOKEN: usize = 12;

/// Nothing if the text is not valid, since its secrets cannot then be found.
pub fn without_secrets(text: &str) -> Option<String> {
    let (document, values) = (Document::parse(text.into()).ok()?, overrides::parse(text).ok()?);
    let places = document.places();
    // An alias, a repeated key or a later document puts a value where the text does not show it.
    let mut written_keys = HashSet::new();
    let is_plain =
        places.iter().all(|place| written_keys.insert(&place.keys) && !text[place.value.clone()].starts_with('*'));
    if !is_plain || fitout_yaml::read_all(text).ok()?.len() > 1 {
        return without_secrets(&overrides::to_text(&values));
    }

    let secrets = secret_pointers(&values).into_iter().filter_map(|pointer| values.pointer(&pointer).map(typed));
    let secrets: Vec<_> = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).collect();
    let is_suspect = |text: &str| holds_secret(text) || secrets.iter().any(|secret| text.contains(secret));
    let (mut kept, mut copied) = (String::new(), 0);
    for Place { keys, value: span, .. } in places {
        let pointer = pointer_to(&keys);
        let Some(leaf) = values.pointer(&pointer).filter(|leaf| leaf.is_string() || leaf.is_number()) else { continue };
        let name = name_of(&values, &pointer).unwrap_or_default();
        let goes = is_typed(leaf) && (is_suspect_place(&name, &keys, leaf.is_number()) || is_suspect(&typed(leaf)));
        kept += &without_comments_that(&text[copied..span.start], is_suspect);
        kept += if goes { DROPPED } else { &text[span.clone()] };
        copied = span.end;
    }
    Some(kept + &without_comments_that(&text[copied..], is_suspect))
}

fn is_suspect_place(name: &str, keys: &[String], is_number: bool) -> bool {
    let is_naming = name.to_lowercase().ends_with("name") || name.starts_with("existing");
    let is_below_suspect =
        keys.iter().map(|key| key.to_lowercase()).any(|key| SUSPECT_KEYS.iter().any(|word| key.contains(word)));
    let ends_suspect = SUSPECT_LAST_KEYS.iter().any(|word| name.to_lowercase().ends_with(word));
    is_secret_key(name) || !is_number && !is_naming && (is_below_suspect || ends_suspect)
}

/// A password in a URL, a setting such as `password=…` in a block of text, or a run of letters and digits.
fn holds_secret(text: &str) -> bool {
    let literal = |piece| if let Piece::Text(text) = piece { text } else { " ".into() };
    let text =
        pieces(text, Dialect::Values).map_or(text.into(), |pieces| pieces.into_iter().map(literal).collect::<String>());
    let is_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let sets_secret = text.match_indices([':', '=']).any(|(at, _)| {
        let before = text[..at].trim_end_matches([' ', '"', '\'']);
        is_secret_key(&before[before.trim_end_matches(is_word).len()..]) && !text[at + 1..].trim().is_empty()
    });
    let is_token =
        |run: &str| run.len() >= SHORTEST_TOKEN && run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    looks_secret(&text)
        || sets_secret
        || text.contains("Bearer ")
        || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_token)
}

/// `between` holds keys, punctuation and comments, and no value.
fn without_comments_that(between: &str, is_suspect: impl Fn(&str) -> bool) -> String {
    let clean = |line: &str| match line.split_once('#') {
        Some((before, comment)) if is_suspect(comment) => {
            format!("{before}# {}{}", crate::MASK, &line[line.trim_end().len()..])
        }
        _ => line.into(),
    };
    between.split_inclusive('\n').map(clean).collect()
}
