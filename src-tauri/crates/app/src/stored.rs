//! A JSON file of Fitout's own. One that cannot be understood is reported and never overwritten.

use std::io::ErrorKind;
use std::marker::PhantomData;
use std::path::PathBuf;

use fitout_platform::files::{self, Replacement};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Problem, ProblemCode, Result};

const LIMIT_MB: u64 = 16;

/// A struct that is stored with a `version` beside its fields.
pub trait Versioned: Default + Serialize + DeserializeOwned {
    const FILE: &str;
    const VERSION: u64;
}

pub struct Stored<T> {
    folder: PathBuf,
    content: PhantomData<fn() -> T>,
}

impl<T: Versioned> Stored<T> {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, content: PhantomData }
    }

    /// Another file in the same folder.
    pub fn beside<U: Versioned>(&self) -> Stored<U> {
        Stored::new(self.folder.clone())
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(T::FILE)
    }

    pub fn read(&self) -> Result<T> {
        let unreadable = |cause: &dyn ToString| {
            self.problem("read", cause).hint("Correct the file, or move it away to start afresh.")
        };
        let json: Value = match files::read_text(&self.file(), LIMIT_MB) {
            Ok(text) => serde_json::from_str(&text).map_err(|cause| unreadable(&cause))?,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(T::default()),
            Err(cause) => return Err(unreadable(&cause)),
        };
        if json["version"].as_u64() > Some(T::VERSION) {
            return Err(self.problem("read", &"a newer Fitout wrote it").hint("Upgrade Fitout."));
        }
        serde_json::from_value(json).map_err(|cause| unreadable(&cause))
    }

    pub fn update(&self, change: impl FnOnce(&mut T)) -> Result<()> {
        let unwritable = |cause: &dyn ToString| {
            self.problem("write", cause).hint("Check its permissions and the free space on its disk.")
        };
        let to_json = |content: &T| serde_json::to_value(content).map_err(|cause| unwritable(&cause));
        let _turn = files::take_turn(&self.folder).map_err(|cause| unwritable(&cause))?;
        let mut content = self.read()?;
        let before = to_json(&content)?;
        change(&mut content);
        let mut json = to_json(&content)?;
        if json == before {
            return Ok(());
        }
        json["version"] = T::VERSION.into();
        Replacement::prepare(&self.file(), &format!("{json:#}\n"))
            .and_then(Replacement::commit)
            .map_err(|cause| unwritable(&cause))
    }

    fn problem(&self, verb: &str, cause: &dyn ToString) -> Problem {
        Problem::new(ProblemCode::Settings, format!("Cannot {verb} {}: {}.", self.file().display(), cause.to_string()))
    }
}
