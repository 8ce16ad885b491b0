//! Where the values of an install come from.

use std::path::{Path, PathBuf};

use fitout_helm::values;
use fitout_platform::files;
use serde::Deserialize;
use serde_json::Value;

use crate::{Problem, ProblemCode, Result};

#[derive(Deserialize)]
#[serde(from = "String")]
pub enum Overrides {
    Text(String),
    /// Merged in order. A path of `-` is standard input.
    Files(Vec<PathBuf>),
    /// Those of the installed release stay.
    Installed,
}

impl From<String> for Overrides {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl Overrides {
    /// Nothing where the installed ones stay.
    pub(super) fn read(&self) -> Result<Option<Value>> {
        match self {
            Self::Text(text) => parse(text).map(Some),
            Self::Files(paths) => paths
                .iter()
                .try_fold(values::none(), |merged, path| Ok(values::merge(merged, read_file(path)?)))
                .map(Some),
            Self::Installed => Ok(None),
        }
    }

    /// The files, if Helm could be given them again: standard input is spent, and Helm splits a name at a comma.
    pub(super) fn files(&self) -> Vec<String> {
        let Self::Files(paths) = self else { return Vec::new() };
        let name = |path: &PathBuf| path.to_str().filter(|name| *name != "-" && !name.contains(',')).map(Into::into);
        paths.iter().map(name).collect::<Option<_>>().unwrap_or_default()
    }
}

fn parse(text: &str) -> Result<Value> {
    Ok(values::parse(text).map_err(fitout_helm::Error::from)?)
}

fn read_file(path: &Path) -> Result<Value> {
    let unreadable = |cause: &dyn ToString| {
        Problem::new(ProblemCode::Values, format!("Cannot read {}: {}.", path.display(), cause.to_string()))
    };
    values::parse(&files::read_argument(path, values::LIMIT_MB).map_err(|cause| unreadable(&cause))?)
        .map_err(|cause| unreadable(&cause))
}
