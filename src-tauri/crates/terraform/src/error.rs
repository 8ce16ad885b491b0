use std::io;
use std::path::PathBuf;

use serde_json::error::Category;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("Cannot read {}: {cause}.", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: Cause,
}

/// Never quotes the file, which holds credentials.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("it does not exist")]
    Missing,
    #[error("{0}")]
    Io(String),
    #[error("it is empty")]
    Empty,
    #[error("it ends early, at line {line}")]
    Truncated { line: usize },
    #[error("it is not valid JSON ({0})")]
    Syntax(String),
    #[error("it is JSON, but neither Terraform state nor the output of a Terraform command")]
    Unrecognised,
    #[error("line {line} does not hold what Terraform writes there")]
    Unexpected { line: usize },
    #[error("it is state of format version {0}, and Fitout reads versions 3 and 4")]
    Version(u64),
    #[error("OpenTofu has encrypted it")]
    Encrypted { serial: Option<u64> },
    #[error("it holds more than {0} folders")]
    TooManyFolders(usize),
}

impl From<&io::Error> for Cause {
    fn from(error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Io(error.to_string()) }
    }
}

impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            Category::Eof => Self::Truncated { line: error.line() },
            Category::Data => Self::Unrecognised,
            Category::Syntax | Category::Io => Self::Syntax(error.to_string()),
        }
    }
}
