//! Every output and attribute of one state, by address. It is read only when asked for, as it is much larger than the
//! clusters alone.

mod address;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;

use fitout_platform::files;
use serde_json::Value;

pub use self::address::Address;
use self::address::Step;
use crate::{Cause, Error, LIMIT_MB, formats, providers};

const OUTPUT: &str = "output";
/// Four for each level of modules would be eight levels deep.
const MOST_STEPS: usize = 32;

#[derive(Default)]
pub struct Facts {
    /// Outputs first.
    all: Vec<Fact>,
    by_address: HashMap<String, usize>,
}

/// An output, or one instance of a resource or data source.
pub struct Fact {
    pub address: String,
    /// The resource's type, or `output`.
    pub kind: String,
    pub is_managed: bool,
    pub value: Value,
    sensitive: Vec<Vec<String>>,
}

/// A fact, or something inside one.
#[derive(Clone)]
pub struct Part<'a> {
    pub fact: &'a Fact,
    pub keys: Vec<String>,
    pub address: String,
    pub value: &'a Value,
}

#[derive(Debug, PartialEq)]
pub struct Unknown {
    /// An address that state does have, and that may have been meant.
    pub nearest: Option<String>,
}

impl Facts {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = files::read_text(path, LIMIT_MB).map_err(|error| Cause::from(&error));
        text.and_then(|text| Self::parse(&text)).map_err(|cause| Error { path: path.into(), cause })
    }

    pub fn parse(text: &str) -> Result<Self, Cause> {
        if text.trim_start().is_empty() {
            return Err(Cause::Empty);
        }
        let mut resources = Vec::new();
        let contents = formats::read(text, |_| true, &mut |mut resource| {
            // Attributes of any type, such as `terraform_data.output`, are stored wrapped.
            let attributes = resource.attributes.as_object_mut().into_iter().flat_map(|map| map.values_mut());
            for attribute in attributes.filter(|attribute| is_wrapped(attribute)) {
                *attribute = providers::dynamic(attribute).into_owned();
            }
            resources.push(Fact {
                address: resource.address,
                kind: resource.kind.into(),
                is_managed: resource.is_managed,
                value: resource.attributes,
                sensitive: resource.sensitive,
            });
        })?;
        let outputs = if let Value::Object(outputs) = contents.outputs { outputs } else { Default::default() };
        let outputs = outputs.into_iter().map(|(name, value)| Fact {
            address: format!("{OUTPUT}.{name}"),
            kind: OUTPUT.into(),
            is_managed: true,
            sensitive: Vec::from_iter(contents.sensitive_outputs.contains(&name).then(Vec::new)),
            value,
        });
        let all: Vec<_> = outputs.chain(resources).collect();
        Ok(Self { by_address: all.iter().enumerate().map(|(at, fact)| (fact.address.clone(), at)).collect(), all })
    }

    pub fn all(&self) -> &[Fact] {
        &self.all
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Fact> {
        self.all.iter().take_while(|fact| fact.is_output())
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Fact> {
        self.all.iter().filter(move |fact| fact.kind == kind)
    }

    pub fn get(&self, address: &Address) -> Result<Part<'_>, Unknown> {
        let steps = &address.0;
        let fact_at = |length: usize| self.by_address.get(&Address(steps[..length].into()).to_string());
        let Some((length, &at)) =
            (1..=steps.len().min(MOST_STEPS)).rev().find_map(|length| Some((length, fact_at(length)?)))
        else {
            return Err(Unknown { nearest: self.nearest_fact(address) });
        };
        steps[length..].iter().map(Step::key).try_fold(self.all[at].whole(), |part, key| {
            part.child(&key).ok_or_else(|| {
                let children = part.children().map(|child| (child.keys[part.keys.len()].clone(), child.address));
                Unknown { nearest: nearest(children.map(|(other, address)| (likeness(&key, &other), address))) }
            })
        })
    }

    /// Each fact is compared with as many steps as its own address has, and with one fewer for a forgotten index.
    fn nearest_fact(&self, wanted: &Address) -> Option<String> {
        let as_output = format!("{OUTPUT}.{wanted}");
        if self.by_address.contains_key(&as_output) {
            return Some(as_output);
        }
        let steps = &wanted.0[..wanted.0.len().min(MOST_STEPS)];
        nearest(self.all.iter().flat_map(|fact| {
            let own = fact.address.parse::<Address>().unwrap_or_default().0;
            let without_index = matches!(own.last(), Some(Step::Index(_))).then(|| own.len() - 1);
            [own.len()].into_iter().chain(without_index).filter(|length| *length <= steps.len()).map(move |length| {
                let [typed, known] = [steps, &own].map(|steps| Address(steps[..length].into()).to_string());
                (likeness(&typed, &known), Address([&own, &steps[length..]].concat()).to_string())
            })
        }))
    }
}

fn is_wrapped(attribute: &Value) -> bool {
    let is_type = |kind: &Value| kind.is_array() || ["string", "number", "bool"].iter().any(|name| kind == name);
    attribute.get("value").is_some() && is_type(&attribute["type"])
}

fn likeness(typed: &str, known: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(typed, known)
}

fn nearest(candidates: impl Iterator<Item = (f64, String)>) -> Option<String> {
    let best =
        candidates.filter(|(score, _)| *score >= 0.7).reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, address)| address)
}

impl Fact {
    pub fn is_output(&self) -> bool {
        self.kind == OUTPUT
    }

    pub fn whole(&self) -> Part<'_> {
        Part { fact: self, keys: Vec::new(), address: self.address.clone(), value: &self.value }
    }
}

impl<'a> Part<'a> {
    /// Whether Terraform marks it, what holds it, or anything in it as sensitive.
    pub fn is_marked(&self) -> bool {
        self.fact.sensitive.iter().any(|marked| marked.iter().zip(&self.keys).all(|(marked, key)| marked == key))
    }

    /// By a map's key or a list's index.
    pub fn child(&self, key: &str) -> Option<Self> {
        let (value, address) = match self.value {
            Value::Array(items) => (items.get(key.parse::<usize>().ok()?)?, format!("{}[{key}]", self.address)),
            other => (other.get(key)?, Address::child(&self.address, key)),
        };
        Some(Self { fact: self.fact, keys: [&self.keys[..], &[key.into()]].concat(), address, value })
    }

    pub fn children(&self) -> impl Iterator<Item = Self> {
        let indexes = (0..self.value.as_array().map_or(0, Vec::len)).map(|index| index.to_string());
        let keys = self.value.as_object().into_iter().flat_map(|map| map.keys().cloned());
        indexes.chain(keys).filter_map(|key| self.child(&key))
    }
}
