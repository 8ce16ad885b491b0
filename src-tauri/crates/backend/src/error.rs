use fitout_identity::{Kind, root_cause};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("Cannot read {location}: {cause}.")]
pub struct Error {
    pub location: String,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("{reason}")]
    SignedOut {
        reason: String,
        /// How to sign in to this cloud.
        hint: &'static str,
        /// Trying again could open a browser, so it waits to be asked.
        may_prompt: bool,
    },
    #[error("the credentials were refused")]
    Denied,
    #[error("there is no such bucket or state")]
    Missing,
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Settings(String),
    #[error("it needs {0}, which is not on PATH")]
    NoProgram(&'static str),
    #[error("{program} says: {words}")]
    Program { program: String, words: String },
}

impl Cause {
    pub(crate) fn signed_out(reason: impl Into<String>, hint: &'static str) -> Self {
        Self::SignedOut { reason: reason.into(), hint, may_prompt: false }
    }

    pub(crate) fn of_identity(error: fitout_identity::Error, hint: &'static str) -> Self {
        match error.kind {
            Kind::Unreachable => Self::Unreachable(error.reason),
            kind => Self::SignedOut { reason: error.reason, hint, may_prompt: kind == Kind::Program },
        }
    }
}

impl From<object_store::Error> for Cause {
    fn from(error: object_store::Error) -> Self {
        let (all, root) = (error.to_string(), root_cause(&error));
        let says = |words: &[&str]| words.iter().any(|word| all.contains(word));
        match error {
            object_store::Error::NotFound { .. } => Self::Missing,
            object_store::Error::PermissionDenied { .. } | object_store::Error::Unauthenticated { .. } => Self::Denied,
            // A failed listing or token request has no kind of its own.
            _ if says(&["401 Unauthorized", "403 Forbidden", "ExpiredToken", "invalid_grant", "invalid_client"]) => {
                Self::Denied
            }
            _ if says(&["404 Not Found"]) => Self::Missing,
            _ if says(&["redirect without LOCATION"]) => Self::Settings("the bucket is in another region".into()),
            _ => Self::Unreachable(without_queries(&root)),
        }
    }
}

/// A URL's query may hold a signature.
pub(crate) fn without_queries(text: &str) -> String {
    let words = text
        .split_whitespace()
        .map(|word| if word.contains("://") { word.split('?').next().unwrap_or(word) } else { word });
    words.collect::<Vec<_>>().join(" ")
}
