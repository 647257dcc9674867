//! The error of everything that reads a run and writes a result.

use lodestone_input::InputError;

/// The reason why a report, a plot or a table could not be made.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// A file or an argument of the user's is at fault.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The bag cannot be read.
    #[error(transparent)]
    Bag(#[from] lodestone_bag::BagError),
    /// The result cannot be written.
    #[error("cannot write the result: {0}")]
    Output(#[from] std::io::Error),
}

impl From<csv::Error> for ReportError {
    /// Converts the error of a CSV writer. A reader's errors need their place, and do not use this.
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(cause) => Self::Output(cause),
            other => Self::Output(std::io::Error::other(format!("{other:?}"))),
        }
    }
}
