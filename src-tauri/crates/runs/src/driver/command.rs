//! Starts one command of Terraform, and follows it to its end.

use std::env;
use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use fitout_hcl::DEFAULT_WORKSPACE;
use fitout_platform::{detached, process};
use fitout_values::MASK;
use jiff::Timestamp;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::Driver;
use crate::output::{Outcome, Tail};
use crate::progress::time_of;
use crate::record::{self, Step};
use crate::{Answer, Error, Line, Request};

const LOOK_EVERY: Duration = Duration::from_millis(100);
const MOST_LINES: usize = 200_000;
/// Masking a shorter one would garble the log, and so give it away.
const SHORTEST_SECRET: usize = 4;

impl Driver {
    pub(super) fn launch(&mut self, step: Step) -> Result<(), Error> {
        let keeping = Error::doing("keep the run's files");
        let mut command = self.command(step)?;
        command.args(self.arguments(step));
        record::remove(&self.desk.output()).map_err(&keeping)?;
        if step == Step::Plan {
            self.refuse_missing_workspace()?;
            self.desk.prepare_plan().map_err(&keeping)?;
        }
        (self.record.step, self.record.process) = (step, None);
        self.desk.write(&self.record).map_err(&keeping)?;
        self.record.process = Some(detached::start(command, &self.desk.output()).map_err(Error::doing("start it"))?);
        // It is running, so it must be followed whatever the disk does.
        self.desk.write(&self.record).ok();
        self.run.update(|state| {
            state.enter(Self::phase_of(step));
            state.progress.targets.clone_from(&self.record.targets);
            state.progress.applied_stages.clone_from(&self.record.applied_stages);
            state.progress.resources.clear();
        });
        Ok(())
    }

    pub(super) fn follow(&mut self) -> Outcome {
        let (output, mut outcome) = (self.desk.output(), Outcome::default());
        let Ok(mut tail) = Tail::open(&output) else { return outcome };
        loop {
            let is_running = detached::is_running(&output);
            self.hear(&tail.lines(!is_running), &mut outcome);
            if !is_running {
                return outcome;
            }
            if let Ok(Answer::Cancel) = self.inbox.recv_timeout(LOOK_EVERY) {
                self.is_cancelled = true;
                self.interrupt_once();
            }
        }
    }

    /// A second interrupt would make Terraform give up without saving state. So the first is written down before it is
    /// sent, for any later Fitout to see.
    fn interrupt_once(&mut self) {
        if std::mem::replace(&mut self.record.is_interrupted, true) {
            return;
        }
        self.desk.write(&self.record).ok();
        let process = self.record.process.filter(|_| detached::is_running(&self.desk.output()));
        if let Some(Err(cause)) = process.map(detached::interrupt) {
            let line =
                self.line(Timestamp::now(), "warning", format!("It could not be interrupted, so it runs on: {cause}."));
            self.run.update(|state| state.log.push(line));
        }
    }

    /// The JSON holds secrets, so it goes through a pipe and not a file. `show` takes no lock and changes nothing.
    pub(super) fn show_plan(&self) -> Result<String, Error> {
        let mut command = self.command(Step::Plan)?;
        command.args(["show", "-json", "-no-color"]).arg(self.desk.plan());
        let shown = detached::output(command).map_err(Error::doing("start it"))?;
        if !shown.status.success() {
            return Err(Error::UnreadablePlan(self.masked(&String::from_utf8_lossy(&shown.stderr))));
        }
        Ok(String::from_utf8_lossy(&shown.stdout).into())
    }

    /// Most backends would create it, and Terraform would plan to build everything a second time. Where the list cannot
    /// be had, the plan fails too, and says why.
    fn refuse_missing_workspace(&self) -> Result<(), Error> {
        let Request { folder, program, workspace, .. } = &self.record.request;
        if workspace == DEFAULT_WORKSPACE || *workspace == fitout_hcl::selected_workspace(folder) {
            return Ok(());
        }
        let mut command = self.command(Step::Init)?;
        command.args(["workspace", "list"]);
        let listed = detached::output(command).map_err(Error::doing("start it"))?;
        let names = String::from_utf8_lossy(&listed.stdout);
        if listed.status.success() && !names.lines().any(|name| name.trim_matches(['*', ' ']) == workspace) {
            return Err(Error::NoWorkspace { name: workspace.clone(), program: program.clone() });
        }
        Ok(())
    }

    fn command(&self, step: Step) -> Result<Command, Error> {
        let request = &self.record.request;
        let program =
            process::find_on_path(&request.program).ok_or_else(|| Error::NoProgram(request.program.clone()))?;
        let mut command = detached::command(&program);
        command.current_dir(&request.folder).env("TF_INPUT", "0");
        // Debug logs hold credentials, and would land in the run's output.
        if env::var_os("TF_LOG_PATH").is_none() {
            command.env_remove("TF_LOG").env_remove("TF_LOG_CORE").env_remove("TF_LOG_PROVIDER");
        }
        // Named, it cannot move between two stages. HCP Terraform has no workspace called `default`.
        let is_hosted = || matches!(fitout_hcl::backend(&request.folder).as_deref(), Some("cloud" | "remote"));
        if step != Step::Init && (request.workspace != DEFAULT_WORKSPACE || !is_hosted()) {
            command.env("TF_WORKSPACE", &request.workspace);
        }
        command.envs(self.typed.iter().map(|(name, value)| (format!("TF_VAR_{name}"), value.expose_secret())));
        Ok(command)
    }

    fn arguments(&self, step: Step) -> Vec<OsString> {
        let request = &self.record.request;
        let option =
            |name: &str, value: &dyn AsRef<std::ffi::OsStr>| [name.as_ref(), value.as_ref()].join("=".as_ref());
        let mut arguments: Vec<_> = [step.name(), "-input=false", "-no-color"].map(OsString::from).into();
        // A saved plan holds all variables but ephemeral ones, and old versions refuse any beside it.
        if step != Step::Apply || fitout_hcl::variables(&request.folder).iter().any(|variable| variable.is_ephemeral) {
            arguments.extend(request.variable_files.iter().map(|file| option("-var-file", file)));
        }
        match step {
            Step::Init => {}
            Step::Plan => {
                arguments.extend(["-json".into(), option("-out", &self.desk.plan())]);
                arguments.extend(self.record.targets.iter().map(|target| option("-target", target)));
            }
            Step::Apply => arguments.extend(["-json".into(), self.desk.plan().into()]),
        }
        arguments
    }

    fn hear(&self, lines: &[String], outcome: &mut Outcome) {
        if lines.is_empty() {
            return;
        }
        self.run.update(|state| {
            for text in lines {
                let line = match serde_json::from_str::<Value>(text).ok().filter(|message| message["type"].is_string())
                {
                    Some(mut message) => {
                        for words in ["/@message", "/diagnostic/summary", "/diagnostic/detail"] {
                            if let Some(Value::String(words)) = message.pointer_mut(words) {
                                *words = self.masked(words);
                            }
                        }
                        outcome.hear(&message);
                        if self.record.step == Step::Apply {
                            state.progress.hear(&message);
                        }
                        let level = match message["@level"].as_str() {
                            Some("error") => "error",
                            Some("warn") => "warning",
                            _ => "info",
                        };
                        self.line(time_of(&message), level, words_of(&message))
                    }
                    None => {
                        let text = self.masked(text);
                        outcome.hear_plain(&text);
                        self.line(Timestamp::now(), "info", text)
                    }
                };
                if !line.text.trim().is_empty() && state.log.len() < MOST_LINES {
                    state.log.push(line);
                }
            }
        });
    }

    fn line(&self, time: Timestamp, level: &'static str, text: String) -> Line {
        let seconds = self.record.started.parse().map_or(0.0, |started| time.duration_since(started).as_secs_f64());
        Line { seconds, level, text }
    }

    fn masked(&self, text: &str) -> String {
        let secrets = self.secret_names.iter().filter_map(|name| Some(self.typed.get(name)?.expose_secret()));
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.fold(text.into(), |text: String, secret| text.replace(secret, MASK))
    }
}

/// A warning's detail is shown nowhere else, and says which local build a provider comes from.
fn words_of(message: &Value) -> String {
    let (words, diagnostic) = (message["@message"].as_str().unwrap_or_default(), &message["diagnostic"]);
    match diagnostic["detail"].as_str().filter(|_| diagnostic["severity"] == "warning") {
        Some(detail) => format!("{words}\n{}", detail.split("\n\n").next().unwrap_or_default()),
        None => words.into(),
    }
}
