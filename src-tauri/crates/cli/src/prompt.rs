//! Questions. Without a terminal, nothing is asked.

use std::io::{self, IsTerminal};

use crate::output;

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn ask(question: &str) -> String {
    output::question(question);
    io::stdin().lines().next().and_then(Result::ok).unwrap_or_default().trim().into()
}

pub fn agrees(question: &str) -> bool {
    matches!(ask(&format!("{question} [y/N] ")).to_lowercase().as_str(), "y" | "yes")
}
