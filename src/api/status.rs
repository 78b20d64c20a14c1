//! Errors as gRPC statuses, with `google.rpc` details.

use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::error::{Error, ErrorKind};

pub fn code(error: &Error) -> Code {
    match error.kind() {
        ErrorKind::Invalid => Code::InvalidArgument,
        ErrorKind::TooLarge => Code::OutOfRange,
        ErrorKind::NotFound => Code::NotFound,
        ErrorKind::Stale => Code::Aborted,
        ErrorKind::Busy => Code::ResourceExhausted,
        ErrorKind::TimedOut => Code::DeadlineExceeded,
        ErrorKind::Unavailable => Code::Unavailable,
        ErrorKind::Internal => Code::Internal,
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let code = code(&error);
        let details = match code {
            Code::InvalidArgument | Code::OutOfRange if !error.field().is_empty() => {
                ErrorDetails::with_bad_request_violation(error.field(), error.message())
            }
            Code::ResourceExhausted | Code::Unavailable => {
                // Spread out, so that those refused together do not return together.
                ErrorDetails::with_retry_info(Some(Duration::from_millis(fastrand::u64(250..750))))
            }
            _ => return Self::new(code, error.to_string()),
        };
        Self::with_error_details(code, error.to_string(), details)
    }
}
