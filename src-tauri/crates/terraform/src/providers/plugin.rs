//! Reads the facts out of a kubeconfig user's `exec`, so that the command itself need never run.

use fitout_kubeconfig::Block;
use serde_json::Value;

pub struct Plugin<'a> {
    /// Without folder or extension.
    pub program: &'a str,
    exec: &'a Value,
}

impl<'a> Plugin<'a> {
    pub fn of(user: &'a Block) -> Option<Self> {
        let exec = user.get("exec")?;
        let file = exec["command"].as_str()?.rsplit(['/', '\\']).next()?;
        Some(Self { program: file.trim_end_matches(".exe").trim_end_matches(".cmd"), exec })
    }

    pub fn has(&self, word: &str) -> bool {
        self.args().any(|arg| arg == word)
    }

    /// The value of a flag, given as `--flag value` or `--flag=value`.
    pub fn flag(&self, names: &[&str]) -> Option<String> {
        let mut args = self.args();
        while let Some(arg) = args.next() {
            let (name, value) = arg.split_once('=').map_or((arg, None), |(name, value)| (name, Some(value)));
            if names.contains(&name) {
                return value.or_else(|| args.next()).map(Into::into);
            }
        }
        None
    }

    pub fn env(&self, name: &str) -> Option<String> {
        self.exec["env"].as_array()?.iter().find(|variable| variable["name"] == name)?["value"].as_str().map(Into::into)
    }

    fn args(&self) -> impl Iterator<Item = &'a str> {
        self.exec["args"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }
}
