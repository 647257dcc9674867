//! Turns the error of writing a report into a [`Failure`], which decides the exit status.

use lodestone_console::Failure;
use lodestone_report::ReportError;
use std::io::{ErrorKind, Write, stdout};

/// Writes `text` to standard output.
pub fn write_stdout(text: &str) -> Result<(), Failure> {
    let written = stdout().write_all(text.as_bytes());
    finish_output(written.map_err(ReportError::Output))
}

/// Converts the result of writing a report. A closed pipe is a success, since a reader such as
/// `head` has all that it wanted.
pub fn finish_output(result: Result<(), ReportError>) -> Result<(), Failure> {
    match result {
        Err(ReportError::Output(cause)) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(to_failure),
    }
}

/// Returns a failure of the run if the result could not be written, and otherwise bad input.
pub fn to_failure(error: ReportError) -> Failure {
    match error {
        ReportError::Output(_) => Failure::run(error),
        ReportError::Input(_) | ReportError::Bag(_) => Failure::bad_input(error),
    }
}
