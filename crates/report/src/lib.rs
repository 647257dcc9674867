//! What the commands that only compute and print have to say: of bags, coil poses and models.

mod accel;
mod bags;
mod check;
mod design;
mod envelope;
mod export;
pub mod linear;
mod motion;
mod page;
mod plot;
mod save;
mod table;

pub use accel::accelerations;
pub use bags::{echo, info};
pub use check::check;
pub use design::{CoilPair, FieldMap, Quantity, Winding, coil_table};
pub use export::{Cell, Export, TableFormat};
pub use page::write_report;
pub use plot::{Plot, Probes, Scatter, Series, read_curve, value_at};
pub use save::save;
pub use table::{Table, column_key};

/// For pages that other crates write.
pub mod html {
    pub use crate::page::{note, number, table, write_plain_page};
    pub use lodestone_model::escape;
}

use lodestone_model::InputError;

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

/// The shortest text that reads back as the same number.
fn number_cell(value: f64) -> String {
    format!("{value:?}")
}

/// Text that a spreadsheet will not run as a formula.
fn text_cell(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.into() }
}

/// Exact, where a double would lose the nanoseconds of a date.
fn seconds_text(time_ns: u64) -> String {
    let fraction = format!("{:09}", time_ns % 1_000_000_000);
    format!("{}.{:0<1}", time_ns / 1_000_000_000, fraction.trim_end_matches('0'))
}
