//! Completion in a shell. Its script asks `fitout` itself, so that the user's contexts are offered too.

use clap::{Arg, Command, ValueHint};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate, Shell};
use fitout_app::{App, Prompts, Scan};

use crate::{args, output};

const VARIABLE: &str = "FITOUT_COMPLETE";
/// The commands whose `NAME` is a context's.
const ON_CONTEXTS: [&str; 3] = ["use", "shell", "contexts"];

/// If a shell is asking, answers it and exits.
pub fn answer() {
    CompleteEnv::with_factory(|| with_candidates(args::parser(), false)).var(VARIABLE).complete();
}

pub fn print_script(shell: Shell) {
    let mut script = Vec::new();
    if let Some(shell) = Shells::builtins().completer(&shell.to_string()) {
        shell.write_registration(VARIABLE, "fitout", "fitout", "fitout", &mut script).ok();
    }
    output::result(&String::from_utf8_lossy(&script));
}

fn with_candidates(command: Command, is_on_contexts: bool) -> Command {
    let is_on_contexts = is_on_contexts || ON_CONTEXTS.contains(&command.get_name());
    let offer = |arg: Arg| match (arg.get_id().as_str(), is_on_contexts) {
        ("context", _) | ("name" | "names", true) => arg.add(ArgValueCandidates::new(contexts)),
        ("chart", _) => arg.value_hint(ValueHint::AnyPath),
        _ => arg,
    };
    command.mut_args(offer).mut_subcommands(|command| with_candidates(command, is_on_contexts))
}

fn contexts() -> Vec<CompletionCandidate> {
    let Ok(app) = App::new(None, Prompts::Never, drop) else { return Vec::new() };
    // A shell may put a candidate on its line unquoted.
    let is_one_word = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "-_.:/@+".contains(c));
    let names = app.contexts(&Scan::default()).contexts.into_iter().map(|context| context.name);
    names.filter(is_one_word).map(CompletionCandidate::new).collect()
}
