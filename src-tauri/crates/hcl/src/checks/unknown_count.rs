//! `unknown-count`: a `count` or `for_each` that a first plan cannot work out, and what must exist before it can.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use fitout_platform::process::shell_word;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Attribute;
use hcl_edit::visit::{Visit, visit_expr};

use super::listed;
use crate::eval::{Evaluator, Names, Scope, Sources, Value, sources_of};
use crate::module::{Item, without_keys};
use crate::{Finding, Rule};

const MOST_NAMED: usize = 3;

fn repetitions<'a>(scope: &Scope<'a>) -> impl Iterator<Item = (&'a Item, &'a Attribute)> + use<'a> {
    let items = scope.module().resources.iter().chain(scope.module().calls.values());
    items.filter_map(|item| {
        Some((item, ["count", "for_each"].iter().find_map(|name| item.block.body.get_attribute(name))?))
    })
}

pub fn check<'a>(evaluator: &Evaluator<'a>, scope: &Rc<Scope<'a>>, program: &str) -> Vec<Finding> {
    let check_one = |(item, repetition): (&Item, &Attribute)| {
        let value = Some(evaluator.repetition(scope, &repetition.value)).filter(Value::is_unknown)?;
        let mut sources = sources_of([&value]);
        sources.retain(|source| evaluator.is_new(source));
        let causes: BTreeSet<_> = sources.iter().map(|source| evaluator.address(source)).collect();
        let more = causes.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!("{more} more"));
        let address = format!("{}{}", scope.prefix, item.address());
        let message = format!(
            "The `{}` of {address} depends on {}, which {} unknown until applied, so a first plan fails.",
            repetition.key.as_str(),
            listed(causes.iter().take(MOST_NAMED).chain(&more)),
            if causes.len() == 1 { "is" } else { "are" },
        );
        let targets = Some(targets(evaluator, &sources)).filter(|targets| !targets.is_empty())?;
        let hint =
            format!("Apply in stages: first {}, then the rest. Fitout offers that when it plans.", listed(&targets));
        let options: Vec<_> = targets.iter().map(|target| shell_word(&format!("-target={target}"))).collect();
        let finding = Finding::new(Rule::UnknownCount, &item.file.path, item.line_of(repetition), message, hint);
        let finding = finding.fix(format!("{program} apply {}\n{program} apply", options.join(" ")));
        Some(Finding { address: Some(without_keys(&address)), ..finding })
    };
    repetitions(scope).filter(|_| scope.unlisted_in.is_none()).filter_map(check_one).collect()
}

/// Terraform has said that the expressions at `places` are unknown, so here a mere possibility counts.
pub fn needed_by(evaluator: &Evaluator, places: &[(PathBuf, u32)]) -> Vec<String> {
    let mut values = Vec::new();
    let mut references = Vec::new();
    for scope in evaluator.scopes() {
        for (item, repetition) in repetitions(&scope) {
            let is_here = |(file, line): &(PathBuf, u32)| {
                *file == item.file.path && (item.line_of(repetition)..=item.line_of(&repetition.value)).contains(line)
            };
            if places.iter().any(is_here) {
                values.extend(
                    Some(evaluator.repetition(&scope, &repetition.value)).filter(|value| value.certainty().is_some()),
                );
                let mut visitor = References(|reference: &Expression| {
                    references.push(evaluator.eval(&scope, &Names::default(), reference));
                });
                visitor.visit_expr(&repetition.value);
            }
        }
    }
    // An older Terraform decides less about unknown values than is worked out here.
    let found = [values, references].map(|values| targets(evaluator, &sources_of(&values)));
    found.into_iter().find(|targets| !targets.is_empty()).unwrap_or_default()
}

fn targets(evaluator: &Evaluator, sources: &Sources) -> Vec<String> {
    let all: BTreeSet<_> = sources.iter().filter_map(|source| evaluator.target(source)).collect();
    let is_within =
        |target: &str, outer: &String| target.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']));
    all.iter().filter(|target| !all.iter().any(|outer| is_within(target, outer))).cloned().collect()
}

struct References<F>(F);

impl<F: FnMut(&Expression)> Visit for References<F> {
    fn visit_expr(&mut self, expression: &Expression) {
        if expression.is_traversal() {
            self.0(expression);
        }
        visit_expr(self, expression);
    }
}
