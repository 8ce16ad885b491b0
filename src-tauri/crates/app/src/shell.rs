//! A shell pinned to one context. Switching in it moves no other shell, and no other moves it.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::{env, io};

use fitout_kubeconfig::Kubeconfig;
use fitout_platform::{files, process, shell, terminal};

use crate::{App, Problem, ProblemCode, Result};

impl App {
    /// Runs the user's shell to its end. Also returns the pin file, if a tool in that shell saved credentials to it.
    pub async fn run_shell(&self, context: &str) -> Result<(ExitStatus, Option<PathBuf>)> {
        let pin_text = self.kubeconfig.read()?.pin(context)?;
        let run = async {
            // Not in the temporary folder: were that cleaned, the shell would fall back to the shared current context.
            let scratch = files::scratch_folder_in(&self.home.join("shells"))?;
            let pin = scratch.path().join("kubeconfig");
            files::write_new_private(&pin, pin_text.as_bytes())?;
            let list = env::join_paths([&pin].into_iter().chain(self.kubeconfig.files())).map_err(io::Error::other)?;
            let mut shell = shell::with_kubeconfig(&list, scratch.path())?;
            shell.env("FITOUT_CONTEXT", context);
            let status = process::attend(shell).await?;
            let was_added_to = Kubeconfig::open(&pin).is_ok_and(|pin| pin.has_credentials());
            Ok((status, was_added_to.then(|| scratch.keep().join("kubeconfig"))))
        };
        run.await.map_err(|cause: io::Error| {
            Problem::new(ProblemCode::Internal, format!("Cannot start a shell: {cause}.")).hint("Check SHELL.")
        })
    }

    pub fn open_terminal(&self, context: &str) -> Result<()> {
        self.resolve_context(Some(context))?;
        let missing = || {
            Problem::new(ProblemCode::NotFound, "A pinned terminal needs the fitout command.")
                .hint("Put it beside the app, or on PATH.")
        };
        let cli = process::find_beside("fitout").or_else(|| process::find_on_path("fitout")).ok_or_else(missing)?;
        terminal::open(&cli, &["shell", "--", context]).map_err(|cause| {
            Problem::new(ProblemCode::NotFound, format!("Cannot open a terminal: {cause}."))
                .hint("Name yours in TERMINAL, or run `fitout shell` in one.")
        })
    }
}
