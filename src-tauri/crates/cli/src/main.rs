//! `fitout`: the command line. Results go to stdout, progress and errors to stderr.

mod args;
mod bar;
mod commands;
mod completion;
mod output;
mod prompt;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use args::{Cli, Command};
use clap::FromArgMatches;
use commands::{check, clusters, contexts, doctor, install, releases, sign_in, terraform, token};
use fitout_app::{App, Problem, ProblemCode, Prompts, Result, diagnostics};

fn main() -> ExitCode {
    diagnostics::log_panics();
    completion::answer();
    let matches = args::parser().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let json = cli.command.prints_json();
    let code = run(cli).unwrap_or_else(|problem| {
        diagnostics::log_failure(matches.subcommand_name().unwrap_or_default(), &problem);
        output::problems(&[problem], json)
    });
    if output::is_cut_short() { ExitCode::FAILURE } else { code }
}

fn run(Cli { kubeconfig, command }: Cli) -> Result<ExitCode> {
    if let Command::Token(request) = &command {
        return token::print(request).map(|()| ExitCode::SUCCESS);
    }
    fitout_app::keep_plugin_up_to_date();
    let prompts = if io::stdin().is_terminal() { Prompts::OnTerminal } else { Prompts::Never };
    let app = &App::new(kubeconfig, prompts, drop)?;
    match command {
        Command::Clusters { places, format } => return clusters::list(app, &places, format),
        Command::Watch { places, format } => clusters::watch(app, &places, format)?,
        Command::Sources { action, format } => clusters::sources(app, action, format)?,
        Command::Kubeconfig(cluster) => clusters::kubeconfig(app, &cluster)?,
        Command::Connect { cluster, make_current } => clusters::connect(app, &cluster, make_current)?,
        Command::Identities { cluster, format } => sign_in::identities(app, &cluster, format)?,
        Command::Token(_) => unreachable!("it needs no app"),
        Command::Login(args) => block_on(sign_in::login(app, &args))?,
        Command::Logout(args) => block_on(sign_in::logout(app, &args))?,
        Command::Doctor(args) => return block_on(doctor::run(app, &args)),
        Command::Proxy(args) => doctor::proxy(app, &args)?,
        Command::Contexts { action: None, format } => return Ok(contexts::list(app, format)),
        Command::Contexts { action: Some(action), .. } => contexts::edit(app, action)?,
        Command::Use { name } => contexts::switch(app, &name)?,
        Command::Import { file } => contexts::import(app, &file)?,
        Command::Undo { skip } => contexts::undo(app, skip)?,
        Command::Shell { name } => return block_on(contexts::shell(app, &name)),
        Command::Search(args) => return block_on(commands::search::run(app, args)),
        Command::Values(args) => block_on(commands::values::run(app, args))?,
        Command::Stack(command) => return block_on(commands::stack::run(app, command)),
        Command::Install(args) => block_on(install::run(app, args))?,
        Command::Releases(args) => block_on(releases::list(app, args))?,
        Command::Release(action) => return block_on(releases::run(app, action)),
        Command::Check { module, format } => return check::run(app, module, format),
        Command::Terraform(action) => block_on(terraform::run(app, action))?,
        Command::Diagnostics => _ = output::result(&block_on(async { Ok(app.diagnostics().await) })?),
        Command::Completions { shell } => completion::print_script(shell),
    }
    Ok(ExitCode::SUCCESS)
}

/// Only commands that need a runtime start one.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Problem::new(ProblemCode::Internal, format!("Cannot start: {cause}.")))?;
    let result = runtime.block_on(work);
    // A prompt or a sign-in plugin may still be waiting for input.
    runtime.shutdown_background();
    result
}
