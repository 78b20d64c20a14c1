//! Why a command failed, and the exit status that tells so.

use std::{fmt::Display, io, process::ExitCode};

use tonic::{Code, Status};

use super::output::note;
use crate::error::Error;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    BadInput(String),
    Other(String),
    /// Whoever read the output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn other(cause: impl Display) -> Self {
        Self::Other(cause.to_string())
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::BadInput(message) => (2, message),
            Self::Other(message) => (3, message),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        note(format_args!("error: {message}"));
        ExitCode::from(status)
    }
}

/// The last of a chain of causes, which is the one that says what happened.
pub fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        if std::error::Error::source(&status).is_some() {
            let cause = root_cause(&status);
            return Self::Other(format!(
                "the connection failed: {cause}; check the server, and whether it wants https://"
            ));
        }
        // On the command line every maze is sent as a file, so naming that field says nothing.
        let message = status
            .message()
            .trim_start_matches("maze.file: ")
            .to_owned();
        match status.code() {
            Code::InvalidArgument | Code::OutOfRange | Code::NotFound => Self::BadInput(message),
            code if message.is_empty() => Self::other(code),
            _ => Self::Other(message),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Status::from(error).into()
    }
}

/// For errors in writing to standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Other(format!("cannot write the output: {error}")),
        }
    }
}
