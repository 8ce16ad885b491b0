//! A stack file's faults, each on a line of its own.

use fitout_stack::{Fault, Faults};

use super::{Problem, ProblemCode};

const MOST_SHOWN: usize = 20;

impl From<Faults> for Problem {
    fn from(Faults(faults): Faults) -> Self {
        let more = (faults.len() > MOST_SHOWN).then(|| format!("And {} more.", faults.len() - MOST_SHOWN));
        let lines: Vec<_> = faults.iter().take(MOST_SHOWN).map(Fault::to_string).chain(more).collect();
        let line = faults.first().and_then(|fault| u32::try_from(fault.line?).ok());
        Self { line, ..Self::new(ProblemCode::Invalid, lines.join("\n")) }
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Faults::from(fault).into()
    }
}
