//! Strings with `${…}` and `%{…}` in them.

use std::path::Path;

use fitout_platform::files;
use hcl_edit::template::{Directive, Element, Template};

use super::expression::pairs;
use super::{At, Certainty, Evaluator, Names, Sketch, Value, sources_of};
use crate::shell;

impl At<'_, '_> {
    pub(super) fn template(self, template: &Template) -> Value {
        if let Some(Element::Interpolation(only)) = template.as_single_element() {
            return self.eval(&only.expr);
        }
        let mut parts = Vec::new();
        self.add_parts(template, &mut parts);
        self.evaluator.joined(&parts)
    }

    pub(super) fn template_file(self, path: &Value, variables: &Value) -> Option<Value> {
        let path = self.evaluator.configuration.root.module.folder.join(path.as_text()?);
        let text = Some(&path).filter(|path| Path::is_file(path)).and_then(|path| files::read_text(path, 1).ok())?;
        let template = hcl_edit::parser::parse_template(&text).ok()?;
        let names =
            variables.entries()?.iter().fold(Names::default(), |all, (name, value)| all.with(name, value.clone()));
        Some(self.within(&names).template(&template))
    }

    fn add_parts(self, template: &Template, parts: &mut Vec<Value>) {
        for element in template {
            match element {
                Element::Literal(text) => parts.push(Value::text(text.as_str())),
                Element::Interpolation(interpolation) => parts.push(self.eval(&interpolation.expr)),
                Element::Directive(directive) => self.add_directive(directive, parts),
            }
        }
    }

    fn add_directive(self, directive: &Directive, parts: &mut Vec<Value>) {
        match directive {
            Directive::If(choice) => {
                let condition = self.eval(&choice.if_expr.cond_expr);
                match (condition.as_bool(), &choice.else_expr) {
                    (Some(true), _) => self.add_parts(&choice.if_expr.template, parts),
                    (Some(false), Some(otherwise)) => self.add_parts(&otherwise.template, parts),
                    (Some(false), None) => {}
                    (None, _) => parts.push(Value::unsure([&condition])),
                }
            }
            Directive::For(repeat) => {
                let (repeat, collection) = (&repeat.for_expr, self.eval(&repeat.for_expr.collection_expr));
                let Some(pairs) = pairs(&collection) else { return parts.push(Value::unsure([&collection])) };
                for (key, value) in pairs {
                    let names = self.names.with(&repeat.value_var, value);
                    let names = repeat.key_var.iter().fold(names, |names, name| names.with(name, key.clone()));
                    self.within(&names).add_parts(&repeat.template, parts);
                }
            }
        }
    }
}

impl Evaluator<'_> {
    /// A value as text, with a hole wherever it is pending.
    pub fn sketch(&self, value: &Value) -> String {
        value.as_text().unwrap_or_else(|| match value.sketch() {
            Sketch::Text(text) => text.clone(),
            Sketch::Attribute(source) => shell::hole(&format!("tf:{}", self.address(source))),
            _ => shell::hole(""),
        })
    }

    pub(super) fn joined(&self, parts: &[Value]) -> Value {
        if parts.iter().any(|part| matches!(part, Value::Invalid | Value::Null)) {
            return Value::Invalid;
        }
        let text: String = parts.iter().map(|part| self.sketch(part)).collect();
        let first = parts.iter().find(|part| part.as_text().is_none_or(|text| !text.is_empty()));
        let certainty = match parts {
            _ if parts.iter().all(|part| part.as_text().is_some()) => return Value::text(text).bounded(),
            _ if !parts.iter().any(Value::is_unknown) => Certainty::Unsure,
            _ if first.is_some_and(|first| first.certainty() >= Some(Certainty::NotNull)) => Certainty::NotNull,
            _ => Certainty::Narrowed,
        };
        Value::pending(certainty, sources_of(parts), Sketch::Text(text)).bounded()
    }
}
