//! Every setting of a chart, from `values.yaml`, its comments, its schema, its templates and its subcharts.

mod comments;
mod field;
mod package;
mod schema;
mod templates;
mod verdict;

use std::collections::{HashMap, HashSet};

use fitout_yaml::{Document, SyntaxError};
use serde_json::Value;

pub(crate) use self::comments::pattern;
use self::comments::{Comments, Note};
pub use self::field::{Field, Kind, is_empty, typed};
pub use self::package::Package;
use self::schema::Schema;
use self::templates::Demand;
use self::verdict::Unit;
use crate::{dotted, is_secret_key, overrides, pointer_to};

/// Maps whose keys are the user's to choose, so that their defaults are one setting and not several.
const FREE_MAPS: [&str; 4] = ["annotations", "labels", "selector", "nodeselector"];

#[derive(Default)]
pub struct Form {
    pub fields: Vec<Field>,
    by_pointer: HashMap<String, usize>,
    /// The keys inside each map that is made of fields, by its pointer.
    groups: HashMap<String, Vec<String>>,
    /// With the subcharts' defaults.
    pub(crate) defaults: Value,
    /// The chart, then each subchart.
    units: Vec<Unit>,
    demands: Vec<Demand>,
    /// Every word of the templates, by which a key is known that `values.yaml` leaves out.
    words: HashSet<String>,
}

/// What one chart says of its own values.
struct Sources<'a> {
    /// Where they are among the parent's.
    prefix: &'a [String],
    comments: Comments,
}

impl Form {
    pub fn new(package: &Package) -> Result<Self, SyntaxError> {
        let mut form = Self { defaults: defaults_of(package)?, ..Self::default() };
        form.add_chart(package, &[], &[])?;
        let texts = package.every_template().into_iter().chain(package.dependency_keys());
        let words: HashSet<_> = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
        form.words = words.into_iter().chain(package.dependency_keys()).map(Into::into).collect();
        Ok(form)
    }

    pub fn field(&self, pointer: &str) -> Option<&Field> {
        self.by_pointer.get(pointer).map(|at| &self.fields[*at])
    }

    pub(crate) fn is_group(&self, pointer: &str) -> bool {
        self.groups.contains_key(pointer)
    }

    /// Whether it is a setting, or lies inside one.
    pub(crate) fn takes(&self, keys: &[String]) -> bool {
        let Some((key, parent)) = keys.split_last() else { return false };
        let kind_at = |length: usize| self.field(&pointer_to(&keys[..length])).map(|field| field.kind);
        // A `spec` is passed to Kubernetes whole.
        let is_read = self.words.contains(key) || parent.last().is_some_and(|parent| parent == "spec");
        kind_at(keys.len()).is_some()
            || (1..keys.len()).any(|length| matches!(kind_at(length), Some(Kind::Map | Kind::Any)))
            || is_read && self.is_group(&pointer_to(parent))
    }

    fn add_chart(
        &mut self,
        package: &Package,
        prefix: &[String],
        conditions: &[Vec<String>],
    ) -> Result<(), SyntaxError> {
        let document = Document::parse(package.values.clone())?;
        let sources = Sources { prefix, comments: Comments::read(&document) };
        let unit = Unit::new(prefix, conditions, &package.schema);
        let is_enabled = unit.is_enabled(&self.defaults);
        self.units.push(unit);

        let own = overrides::parse(&package.values)?;
        self.add_group(&sources, &[], &own, &Schema::new(&package.schema), is_enabled);
        for (keys, example) in &sources.comments.optional {
            if self.is_group(&pointer_to(&[prefix, &keys[..keys.len() - 1]].concat())) {
                self.describe(&sources, keys, None, Some(Kind::of(example)));
            }
        }
        for demand in package.templates.iter().flat_map(|template| templates::demands(template)) {
            let keys = [prefix, &demand.keys].concat();
            let is_unset = self.defaults.pointer(&pointer_to(&keys)).is_none_or(is_empty);
            if demand.is_certain
                && is_enabled
                && is_unset
                && let Some(field) = self.describe(&sources, &demand.keys, None, None)
            {
                field.required = true;
                fill(&mut field.description, &demand.message);
            }
            self.demands.push(Demand { keys, ..demand });
        }
        self.add_questions(&sources, &package.questions["questions"], is_enabled);

        for subchart in package.subcharts() {
            let paths = subchart.condition.split(',').map(str::trim).filter(|path| !path.is_empty());
            let condition = paths.map(|path| pointer_to(prefix) + &pointer_to(&Vec::from_iter(path.split('.'))));
            let conditions = [conditions, &[condition.collect()]].concat();
            self.add_chart(subchart.package, &[prefix, &[subchart.key.into()]].concat(), &conditions)?;
        }
        Ok(())
    }

    /// `is_needed` says that the chart always has this map, so that what its schema requires of it is required.
    fn add_group(&mut self, sources: &Sources, keys: &[String], defaults: &Value, schema: &Schema, is_needed: bool) {
        let written = defaults.as_object().into_iter().flat_map(|map| map.keys());
        let mut seen = HashSet::new();
        for key in written.chain(schema.keys()).filter(|key| seen.insert(*key)) {
            let (keys, value, own) = ([keys, std::slice::from_ref(key)].concat(), &defaults[key], schema.child(key));
            // A subchart is given its parent's `global`, whatever is set under its own key.
            if keys[0] == "global" && !sources.prefix.is_empty() {
                continue;
            }
            let is_free = FREE_MAPS.iter().any(|end| key.to_lowercase().ends_with(end));
            if value.as_object().is_some_and(|map| !map.is_empty()) && !is_free {
                self.add_group(sources, &keys, value, &own, is_needed);
            } else if let Some(field) =
                self.describe(sources, &keys, own.description(), own.kind().and_then(Kind::named))
            {
                field.options.extend(own.options().iter().map(typed));
                field.required |= is_needed && schema.requires(key) && field.default.is_null();
            }
        }
    }

    fn add_questions(&mut self, sources: &Sources, questions: &Value, is_asked: bool) {
        for question in questions.as_array().into_iter().flatten() {
            let Some(variable) = question["variable"].as_str().filter(|variable| !variable.contains('[')) else {
                continue;
            };
            let keys: Vec<_> = variable.split('.').map(Into::into).collect();
            let text = question["description"].as_str().or(question["label"].as_str());
            let is_asked = is_asked && question["show_if"].is_null();
            if let Some(field) = self.describe(sources, &keys, text, question["type"].as_str().and_then(Kind::named)) {
                field.required |= is_asked && question["required"] == true && is_empty(&field.default);
                field.secret |= question["type"] == "password";
                if field.options.is_empty() {
                    field.options.extend(question["options"].as_array().into_iter().flatten().map(typed));
                }
            }
            self.add_questions(sources, &question["subquestions"], false);
        }
    }

    /// The field for one of a chart's own keys, made if it is new. What was said of it earlier stays.
    fn describe(
        &mut self,
        sources: &Sources,
        own: &[String],
        text: Option<&str>,
        kind: Option<Kind>,
    ) -> Option<&mut Field> {
        let note = sources.comments.notes.get(own).cloned().unwrap_or_default();
        let field = self.field_at([sources.prefix, own].concat())?;
        // `enabled` is mostly described by the map that holds it.
        let parent = sources
            .comments
            .notes
            .get(&own[..own.len() - 1])
            .filter(|_| own.last().is_some_and(|key| key == "enabled"));
        for text in [Some(&*note.text), text, parent.map(|Note { text, .. }| &**text)].into_iter().flatten() {
            fill(&mut field.description, text);
        }
        if field.kind == Kind::Any {
            field.kind = kind.or(note.kind.as_deref().and_then(Kind::named)).unwrap_or(Kind::Any);
        }
        field.default_note = field.default_note.take().or(note.default);
        field.secret &= !matches!(field.kind, Kind::Boolean | Kind::List | Kind::Map);
        Some(field)
    }

    fn field_at(&mut self, keys: Vec<String>) -> Option<&mut Field> {
        let pointer = pointer_to(&keys);
        if self.is_group(&pointer) {
            return None;
        }
        if !self.by_pointer.contains_key(&pointer) {
            for length in 0..keys.len() {
                let group = self.groups.entry(pointer_to(&keys[..length])).or_default();
                group.extend((!group.ends_with(&keys[length..=length])).then(|| keys[length].clone()));
            }
            let default = self.defaults.pointer(&pointer).cloned().unwrap_or_default();
            self.by_pointer.insert(pointer.clone(), self.fields.len());
            self.fields.push(Field {
                pointer: pointer.clone(),
                label: dotted(&keys),
                kind: Kind::of(&default),
                default_text: (!default.is_null()).then(|| typed(&default)),
                default_note: None,
                description: String::new(),
                options: Vec::new(),
                required: false,
                secret: keys.last().is_some_and(|key| is_secret_key(key)),
                default,
                keys,
            });
        }
        self.fields.get_mut(self.by_pointer[&pointer])
    }
}

fn defaults_of(package: &Package) -> Result<Value, SyntaxError> {
    let mut defaults = overrides::parse(&package.values)?;
    for subchart in package.subcharts() {
        let (own, given) = (defaults_of(subchart.package)?, defaults[subchart.key].take());
        defaults[subchart.key] = overrides::over_defaults(own, &given);
    }
    Ok(defaults)
}

fn fill(description: &mut String, text: &str) {
    if description.is_empty() {
        *description = text.trim().into();
    }
}
