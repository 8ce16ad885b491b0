//! Puts steps in an order that their needs allow.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::suggestion;
use crate::{Fault, Stack, Step};

/// A step whose needs are still words, each with its line.
pub struct Unordered {
    pub step: Step,
    pub needs: Vec<(String, usize)>,
}

pub fn order(file: &Path, unordered: Vec<Unordered>, faults: &mut Vec<Fault>) -> Vec<Step> {
    let mut steps: Vec<_> = unordered.iter().map(|entry| entry.step.clone()).collect();
    for (index, step) in steps.iter_mut().enumerate() {
        let namesakes =
            || unordered.iter().map(|other| &other.step).enumerate().filter(|(_, other)| other.name == step.name);
        let twin = namesakes().find(|(at, other)| *at < index && other.namespace == step.namespace);
        if let Some((_, twin)) = twin.filter(|_| !step.name.is_empty()) {
            let message = format!("“{}” already names the step on line {}.", step.name, twin.line);
            faults.push(Fault::at(file, step.line, message));
        }
        step.id = if namesakes().count() > 1 { step.full_name() } else { step.name.clone() };
    }
    for (index, entry) in unordered.iter().enumerate() {
        for (word, line) in &entry.needs {
            match find(&steps, word) {
                Ok(need) if steps[index].needs.contains(&need) => {}
                Ok(need) => steps[index].needs.push(need),
                Err(message) => faults.push(Fault::at(file, *line, message)),
            }
        }
    }

    let mut sequence = Vec::new();
    let mut places = vec![None; steps.len()];
    let is_free = |places: &[Option<usize>], at: usize| {
        places[at].is_none() && steps[at].needs.iter().all(|&need| places[need].is_some())
    };
    while let Some(next) = (0..steps.len()).find(|&at| is_free(&places, at)) {
        places[next] = Some(sequence.len());
        sequence.push(next);
    }
    if let Some(stuck) = places.iter().position(Option::is_none) {
        let cycle = cycle_from(stuck, &steps, &places);
        let names: Vec<_> = cycle.iter().map(|&at| steps[at].id.as_str()).collect();
        let line = unordered[cycle[0]].needs.iter().find(|(word, _)| find(&steps, word) == Ok(cycle[1]));
        let message = format!("The needs form a cycle: {}.", names.join(" → "));
        faults.push(Fault::at(file, line.map_or(steps[cycle[0]].line, |(_, line)| *line), message));
    }
    let placed = |at: usize| Step {
        needs: steps[at].needs.iter().filter_map(|&need| places[need]).collect(),
        ..steps[at].clone()
    };
    sequence.into_iter().map(placed).collect()
}

fn find(steps: &[Step], word: &str) -> Result<usize, String> {
    if let Some(found) = steps.iter().position(|step| step.id == word || step.full_name() == word) {
        return Ok(found);
    }
    let ids =
        |wanted: &dyn Fn(&&Step) -> bool| steps.iter().filter(wanted).map(|step| step.id.as_str()).collect::<Vec<_>>();
    Err(match &ids(&|step| step.name == word)[..] {
        [] => format!("No step is named “{word}”. {}", suggestion(word, &ids(&|_| true))),
        several => format!("Several steps are named “{word}”. Say which: {}.", several.join(" or ")),
    })
}

/// A step without a place needs another such step, so following them must come round.
fn cycle_from(start: usize, steps: &[Step], places: &[Option<usize>]) -> Vec<usize> {
    let (mut path, mut at) = (Vec::new(), start);
    while !path.contains(&at) {
        path.push(at);
        at = steps[at].needs.iter().copied().find(|&need| places[need].is_none()).unwrap_or(at);
    }
    path.into_iter().skip_while(|&step| step != at).chain([at]).collect()
}

impl Stack {
    /// All that a step needs, directly or not.
    pub fn all_needs(&self, step: usize) -> BTreeSet<usize> {
        let mut all = BTreeSet::from_iter(self.steps[step].needs.iter().copied());
        for earlier in (0..step).rev() {
            if all.contains(&earlier) {
                all.extend(&self.steps[earlier].needs);
            }
        }
        all
    }

    /// For each step, the length of the longest chain of needs that leads to it.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths: Vec<usize> = Vec::new();
        for step in &self.steps {
            depths.push(step.needs.iter().map(|&need| depths[need] + 1).max().unwrap_or(0));
        }
        depths
    }
}
