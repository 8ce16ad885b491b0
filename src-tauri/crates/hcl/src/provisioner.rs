//! The `local-exec` provisioners of a module instance.

use std::rc::Rc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;

use crate::eval::{Evaluator, Scope, Value};
use crate::module::{Item, argument, without_keys};
use crate::shell;

pub struct Provisioner<'a> {
    pub resource: &'a Item,
    /// Which of the resource's instances, counted from zero.
    pub instance: usize,
    pub block: &'a Block,
    pub commands: Vec<Vec<String>>,
    pub interpreter: Option<String>,
    pub environment: Value,
    pub working_dir: Value,
    pub is_for_destroy: bool,
}

impl Provisioner<'_> {
    pub fn line_of(&self, name: &str) -> u32 {
        match self.block.body.get_attribute(name) {
            Some(attribute) => self.resource.line_of(attribute),
            None => self.resource.line_of(self.block),
        }
    }

    pub fn depends_on(&self, resource: &Item) -> bool {
        let mut all = self.resource.argument("depends_on").and_then(Expression::as_array).into_iter().flatten();
        all.any(|dependency| without_keys(&dependency.to_string()).trim_matches('"') == resource.address())
    }

    /// The arguments of each command that runs `program`.
    pub fn runs_of(&self, wanted: &str) -> impl Iterator<Item = &[String]> {
        let programs = self.commands.iter().filter_map(|words| shell::program(words));
        programs.filter(move |(program, _)| program == wanted).map(|(_, args)| args)
    }
}

/// In the order in which they are written, for each instance of their resource.
pub fn provisioners<'a>(evaluator: &Evaluator<'a>, scope: &Rc<Scope<'a>>) -> Vec<Provisioner<'a>> {
    let mut found = Vec::new();
    for resource in scope.module().resources.iter().filter(|resource| resource.block.body.has_blocks("provisioner")) {
        for (instance, names) in evaluator.instances(scope, resource).into_iter().enumerate() {
            for block in resource.block.body.get_blocks("provisioner").filter(|block| block.has_labels(&["local-exec"]))
            {
                let value = |name| evaluator.argument(scope, &names, &block.body, name);
                found.push(Provisioner {
                    resource,
                    instance,
                    block,
                    commands: shell::commands(&evaluator.sketch(&value("command"))),
                    interpreter: value("interpreter")
                        .items()
                        .and_then(<[_]>::first)
                        .map(|first| evaluator.sketch(first)),
                    environment: evaluator.settings(scope, &names, &block.body, "environment"),
                    working_dir: value("working_dir"),
                    is_for_destroy: argument(&block.body, "when")
                        .is_some_and(|when| when.to_string().contains("destroy")),
                });
            }
        }
    }
    found
}
