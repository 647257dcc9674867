//! The exit status that a report's error leads to.

use lodestone_console::Failure;
use lodestone_report::ReportError;
use std::io::{ErrorKind, Write, stdout};

pub fn printed(text: &str) -> Result<(), Failure> {
    reported(
        stdout()
            .write_all(text.as_bytes())
            .map_err(ReportError::Output),
    )
}

pub fn reported(result: Result<(), ReportError>) -> Result<(), Failure> {
    match result {
        Ok(()) => Ok(()),
        // `… | head` has all that it wanted.
        Err(ReportError::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(failure(error)),
    }
}

pub fn failure(error: ReportError) -> Failure {
    if matches!(error, ReportError::Output(_)) {
        Failure::run(error)
    } else {
        Failure::BadInput(error.to_string())
    }
}
