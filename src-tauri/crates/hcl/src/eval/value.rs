//! Values as a plan would see them, with a third answer that Terraform does not need: "cannot tell".

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Keeps a configuration that doubles a value again and again from filling the memory.
const HEAVIEST: usize = 200_000;

#[derive(Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    List(Rc<Vec<Value>>),
    Set(Rc<Vec<Value>>),
    Map(Rc<BTreeMap<String, Value>>),
    /// One instance. Its attributes are worked out when they are asked for.
    Resource(Source, Names),
    Module(usize),
    Pending(Rc<Pending>),
    /// Evaluating it fails, which `try` and `can` look for.
    Invalid,
}

/// A value that the configuration alone does not give.
pub struct Pending {
    pub certainty: Certainty,
    pub sources: Sources,
    pub sketch: Sketch,
}

/// What a first plan knows of a pending value. Since 1.6, Terraform decides some comparisons on unknown values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The plan may well know it. No finding rests on this.
    Unsure,
    /// Unknown, but its start or its range is known.
    Narrowed,
    NotNull,
    Anything,
}

/// The part of a pending value that can be seen all the same.
#[derive(Clone)]
pub enum Sketch {
    Blank,
    /// It is exactly this attribute.
    Attribute(Source),
    /// Text with holes in it; see [`crate::shell::hole`].
    Text(String),
    /// The known items of a longer list.
    Items(Vec<Value>),
    /// It is this value, as JSON.
    Encoded(Value),
    /// The instances of a module call, however many there are.
    Instances(usize),
}

/// An attribute of a resource or data source, or a whole module instance.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub scope: usize,
    pub resource: Option<usize>,
    /// Such as `[0]`.
    pub key: String,
    /// Such as `.master_auth[0].client_key`.
    pub path: String,
}

pub type Sources = BTreeSet<Source>;

/// The names that `for`, `count` and `for_each` bring into being.
#[derive(Clone, Default)]
pub struct Names(Option<Rc<(String, Value, Names)>>);

impl Names {
    pub fn with(&self, name: &str, value: Value) -> Self {
        Self(Some(Rc::new((name.into(), value, self.clone()))))
    }

    pub fn get(&self, wanted: &str) -> Option<&Value> {
        let (name, value, outer) = &**self.0.as_ref()?;
        if name == wanted { Some(value) } else { outer.get(wanted) }
    }
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Text(text.as_ref().into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(items.into_iter().collect()))
    }

    pub fn set(items: &[Self]) -> Self {
        let mut items = distinct(items);
        items.sort_by_cached_key(Self::as_text);
        Self::Set(Rc::new(items))
    }

    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Map(Rc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    pub fn pending(certainty: Certainty, sources: Sources, sketch: Sketch) -> Self {
        Self::Pending(Rc::new(Pending { certainty, sources, sketch }))
    }

    pub fn opaque() -> Self {
        Self::unsure([])
    }

    pub fn unsure<'v>(inputs: impl IntoIterator<Item = &'v Self>) -> Self {
        Self::derived(Certainty::Unsure, inputs)
    }

    pub fn derived<'v>(certainty: Certainty, inputs: impl IntoIterator<Item = &'v Self>) -> Self {
        Self::pending(certainty, sources_of(inputs), Sketch::Blank)
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => number.as_f64().map_or_else(Self::opaque, Self::Number),
            Json::String(text) => Self::text(text),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(entries) => Self::map(entries.iter().map(|(key, value)| (key, Self::from_json(value)))),
        }
    }

    pub fn as_text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.to_string()),
            Self::Number(number) => Some(number.to_string()),
            Self::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        self.as_text()?.parse().ok()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_text()?.parse().ok()
    }

    pub fn items(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) | Self::Set(items) => Some(items),
            _ => None,
        }
    }

    pub fn entries(&self) -> Option<&BTreeMap<String, Self>> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }

    pub fn length(&self) -> Option<usize> {
        self.items().map(<[_]>::len).or_else(|| Some(self.entries()?.len()))
    }

    pub fn sketch(&self) -> &Sketch {
        if let Self::Pending(pending) = self { &pending.sketch } else { &Sketch::Blank }
    }

    pub fn certainty(&self) -> Option<Certainty> {
        if let Self::Pending(pending) = self { Some(pending.certainty) } else { None }
    }

    /// Whether a first plan is sure not to know the value itself, whatever it knows of its parts.
    pub fn is_unknown(&self) -> bool {
        self.certainty() > Some(Certainty::Unsure)
    }

    pub fn holds_unknown(&self) -> bool {
        self.any(&mut Self::is_unknown)
    }

    pub fn is_wholly_known(&self) -> bool {
        !self.any(&mut |part| matches!(part, Self::Pending(_) | Self::Resource(..) | Self::Module(_) | Self::Invalid))
    }

    /// Whether two wholly known values are the same.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::List(left), Self::List(right)) | (Self::Set(left), Self::Set(right)) => {
                left.len() == right.len() && left.iter().zip(&**right).all(|(left, right)| left.equals(right))
            }
            (Self::Map(left), Self::Map(right)) => {
                left.keys().eq(right.keys()) && left.values().zip(right.values()).all(|(a, b)| a.equals(b))
            }
            _ => false,
        }
    }

    /// Itself, unless it has grown beyond reason.
    pub fn bounded(self) -> Self {
        let mut weight = 0;
        let is_too_heavy = self.any(&mut |part| {
            weight += match (part, part.sketch()) {
                (Self::Text(text), _) => 1 + text.len() / 8,
                (_, Sketch::Text(text)) => 1 + text.len() / 8,
                (_, Sketch::Items(items)) => 1 + items.len(),
                _ => 1,
            };
            weight > HEAVIEST
        });
        if is_too_heavy { Self::opaque() } else { self }
    }

    fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(items) | Self::Set(items) => items.iter().any(|item| item.any(test)),
                Self::Map(entries) => entries.values().any(|value| value.any(test)),
                _ => false,
            }
    }
}

pub fn sources_of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Sources {
    let mut sources = Sources::new();
    for value in values {
        value.any(&mut |part| {
            match part {
                Value::Pending(pending) => sources.extend(pending.sources.iter().cloned()),
                Value::Resource(source, _) => drop(sources.insert(source.clone())),
                _ => {}
            }
            false
        });
    }
    sources
}

pub fn distinct(items: &[Value]) -> Vec<Value> {
    let mut texts = BTreeSet::new();
    let is_first = |(index, item): &(usize, &Value)| match item.as_text() {
        Some(text) => texts.insert(text),
        None => !items[..*index].iter().any(|earlier| earlier.equals(item)),
    };
    items.iter().enumerate().filter(is_first).map(|(_, item)| item.clone()).collect()
}
