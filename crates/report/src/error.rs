//! Why a command could not give its result.

use lodestone_input::InputError;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Bag(#[from] lodestone_bag::BagError),
    #[error("cannot write the result: {0}")]
    Output(#[from] std::io::Error),
}

impl From<csv::Error> for ReportError {
    /// Only writers use this: a reader's errors need their place.
    fn from(error: csv::Error) -> Self {
        match error.into_kind() {
            csv::ErrorKind::Io(cause) => Self::Output(cause),
            other => Self::Output(std::io::Error::other(format!("{other:?}"))),
        }
    }
}
