//! Finds references in a text: `${tf:ADDRESS}`, `${cluster:FIELD}` and `${env:NAME}`. Other `${…}` is the chart's own.

use std::fmt;

use fitout_terraform::Address;

/// Where the text is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// Values that Helm could be given as they are. Charts use `${env:…}` and `$${` for their own ends, so only
    /// `${tf:` and `${cluster:` are read, and only they are escaped.
    Values,
    /// `fitout.yaml`, where `${env:NAME}` is read too, and `$${` is always `${`.
    Stack,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    Terraform(Address),
    Cluster(ClusterField),
    Env(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClusterField {
    Name,
    Provider,
    Location,
    Server,
    Version,
}

impl ClusterField {
    pub const ALL: [(&str, Self); 5] = [
        ("name", Self::Name),
        ("provider", Self::Provider),
        ("location", Self::Location),
        ("server", Self::Server),
        ("version", Self::Version),
    ];
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// With its escapes undone.
    Text(String),
    Reference(Reference),
}

/// A reference that is begun and not well formed gives the reason, which quotes none of the text.
pub fn pieces(text: &str, dialect: Dialect) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        let scheme = scheme_of(after, dialect);
        rest = after;
        match (before.strip_suffix('$'), scheme) {
            (Some(before), _) if scheme.is_some() || dialect == Dialect::Stack => literal.extend([before, "${"]),
            (_, None) => literal.extend([before, "${"]),
            (_, Some(scheme)) => {
                literal += before;
                pieces.extend((!literal.is_empty()).then(|| Piece::Text(std::mem::take(&mut literal))));
                let (reference, after) = reference(scheme, &after[scheme.len()..])?;
                pieces.push(Piece::Reference(reference));
                rest = after;
            }
        }
    }
    literal += rest;
    pieces.extend((!literal.is_empty()).then_some(Piece::Text(literal)));
    Ok(pieces)
}

/// A text that reads back as exactly this one, with no reference in it.
pub fn escape(text: &str, dialect: Dialect) -> String {
    let mut parts = text.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |escaped, part| {
        let needs_escape = scheme_of(part, dialect).is_some() || dialect == Dialect::Stack && escaped.ends_with('$');
        escaped + if needs_escape { "$${" } else { "${" } + part
    })
}

fn scheme_of(text: &str, dialect: Dialect) -> Option<&'static str> {
    let schemes: &[_] = if dialect == Dialect::Stack { &["tf:", "cluster:", "env:"] } else { &["tf:", "cluster:"] };
    schemes.iter().copied().find(|scheme| text.starts_with(scheme))
}

fn reference<'a>(scheme: &str, text: &'a str) -> Result<(Reference, &'a str), String> {
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    let (read, form) = match scheme {
        "tf:" => (
            Address::take(text).map(|(address, rest)| (Reference::Terraform(address), rest)),
            "an address, as in ${tf:output.zone} or ${tf:aws_vpc.main.id}",
        ),
        "cluster:" => (
            ClusterField::ALL
                .iter()
                .find(|(name, _)| *name == word)
                .map(|(_, field)| (Reference::Cluster(*field), rest)),
            "name, provider, location, server or version",
        ),
        _ => ((!word.is_empty()).then(|| (Reference::Env(word.into()), rest)), "the name of a variable"),
    };
    read.and_then(|(reference, rest)| Some((reference, rest.strip_prefix('}')?)))
        .ok_or_else(|| format!("${{{scheme}…}} takes {form}; write $${{{scheme} for the text itself"))
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Terraform(address) => write!(formatter, "${{tf:{address}}}"),
            Self::Cluster(field) => {
                let name = ClusterField::ALL.iter().find(|(_, each)| each == field).map_or("", |(name, _)| name);
                write!(formatter, "${{cluster:{name}}}")
            }
            Self::Env(name) => write!(formatter, "${{env:{name}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, dialect: Dialect) -> Vec<String> {
        let show = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Reference(reference) => format!("<{reference}>"),
        };
        pieces(text, dialect).unwrap().into_iter().map(show).collect()
    }

    #[test]
    fn references_are_found_and_other_text_is_left_alone() {
        let text = r#"a.${tf:x.y["}"].id}${HOME}$${tf:z}/${env:IP}$${B}"#;
        assert_eq!(shown(text, Dialect::Values), ["a.", r#"<${tf:x.y["}"].id}>"#, "${HOME}${tf:z}/${env:IP}$${B}"]);
        assert_eq!(
            shown(text, Dialect::Stack),
            ["a.", r#"<${tf:x.y["}"].id}>"#, "${HOME}${tf:z}/", "<${env:IP}>", "${B}"]
        );
    }

    #[test]
    fn a_malformed_reference_is_an_error() {
        for text in ["${tf:}", "${tf:a.b", "${tf:a[x]}", "${tf: a.b}", "${cluster:nmae}", "${env:A-B}"] {
            assert!(pieces(text, Dialect::Stack).is_err(), "{text}");
        }
    }

    #[test]
    fn any_escaped_text_reads_back_as_itself() {
        let mut random = fastrand::Rng::with_seed(6);
        let words = ["$", "{", "${", "}", "tf:", "env:", "cluster:", "name", "a.b", "é"];
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..9)).map(|_| words[random.usize(..words.len())]).collect();
            for dialect in [Dialect::Values, Dialect::Stack] {
                assert_eq!(pieces(&escape(&text, dialect), dialect), Ok(vec![Piece::Text(text.clone())]), "{text}");
            }
        }
    }
}
