pub type Result<T> = std::result::Result<T, Error>;
type AnyError = dyn std::error::Error + 'static;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}")]
pub struct Error {
    pub kind: Kind,
    /// A clause, such as "the AWS sign-in has expired".
    pub reason: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Signing in would help.
    SignedOut,
    /// Signing in would help, and takes a code from an MFA device.
    NeedsCode,
    /// A profile, a file or a variable is missing or wrong.
    Settings,
    /// The cloud said no.
    Refused,
    /// The cloud has no such thing.
    NotFound,
    /// The user's own program failed. Running it again could open a browser.
    Program,
    Unreachable,
    /// Another sign-in is waiting for the user.
    Busy,
}

impl Error {
    pub fn new(kind: Kind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn is_cured_by_login(&self) -> bool {
        matches!(self.kind, Kind::SignedOut | Kind::NeedsCode)
    }

    pub(crate) fn unreachable(service: &str, error: &AnyError) -> Self {
        Self::new(Kind::Unreachable, format!("{service} cannot be reached ({})", root_cause(error)))
    }
}

pub(crate) fn causes(error: &AnyError) -> impl Iterator<Item = &AnyError> {
    std::iter::successors(Some(error), |error| error.source())
}

/// What a library's error comes down to, as a clause.
pub fn root_cause(error: &AnyError) -> String {
    clause(&causes(error).last().unwrap_or(error).to_string()).into()
}

/// Another program's words, cut to fit in a sentence.
pub(crate) fn clause(words: &str) -> &str {
    let line = words.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("no reason given");
    line[..line.floor_char_boundary(300)].trim_start_matches("ERROR: ").trim_end_matches('.')
}
