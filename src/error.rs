//! The one error type, shared by every layer.

use std::fmt;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The maze or the query is malformed.
    Invalid,
    /// The input is past a size limit.
    TooLarge,
    /// No stored maze has that name.
    NotFound,
    /// The stored maze is not at the expected version.
    Stale,
    /// The server is full; trying again later may work.
    Busy,
    /// A time limit passed.
    TimedOut,
    /// The database cannot be reached or used.
    Unavailable,
    /// A fault in this program.
    Internal,
}

/// A failure. Its text names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// The request field at fault as a proto JSON path, or empty.
    field: String,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            field: String::new(),
            message: message.into(),
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn panicked() -> Self {
        let message = "a fault in labyrinth ended this call; its log has the details to report";
        Self::new(ErrorKind::Internal, message)
    }

    /// Names the field at fault. Each call adds an outer level: `start`, then `query.start`.
    pub(crate) fn within(mut self, field: impl fmt::Display) -> Self {
        self.field = if self.field.is_empty() {
            field.to_string()
        } else {
            format!("{field}.{}", self.field)
        };
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn field(&self) -> &str {
        &self.field
    }

    pub(crate) fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Quotes a user's text for a message: short, and with control characters escaped.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
