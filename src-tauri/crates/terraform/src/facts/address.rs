//! An address as Terraform writes it: `module.vpc.aws_subnet.this["eu.west"].tags.Name`.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address(pub(super) Vec<Step>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Name(String),
    /// A number or a quoted key, in brackets.
    Index(Value),
}

impl Step {
    pub fn key(&self) -> String {
        match self {
            Self::Name(key) | Self::Index(Value::String(key)) => key.clone(),
            Self::Index(number) => number.to_string(),
        }
    }
}

impl Address {
    /// Reads one from the start of a text, and returns what follows it.
    pub fn take(text: &str) -> Option<(Self, &str)> {
        let (first, mut rest) = name(text)?;
        let mut steps = vec![first];
        loop {
            let (step, after) = match rest.chars().next() {
                Some('.') => name(&rest[1..])?,
                Some('[') => index(&rest[1..])?,
                _ => return Some((Self(steps), rest)),
            };
            steps.push(step);
            rest = after;
        }
    }

    /// `address` continued by a key of a map.
    pub fn child(address: &str, key: &str) -> String {
        match name(key) {
            Some((_, "")) => format!("{address}.{key}"),
            _ => format!("{address}[{}]", Value::from(key)),
        }
    }
}

fn name(text: &str) -> Option<(Step, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(text.len());
    (end > 0).then(|| (Step::Name(text[..end].into()), &text[end..]))
}

fn index(text: &str) -> Option<(Step, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let value = values.next()?.ok().filter(|value| value.is_string() || value.is_u64())?;
    Some((Step::Index(value), text[values.byte_offset()..].strip_prefix(']')?))
}

impl FromStr for Address {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        Self::take(text).filter(|(_, rest)| rest.is_empty()).map(|(address, _)| address).ok_or(())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, step)| match step {
            Step::Name(name) if place == 0 => formatter.write_str(name),
            Step::Name(name) => write!(formatter, ".{name}"),
            Step::Index(index) => write!(formatter, "[{index}]"),
        })
    }
}
