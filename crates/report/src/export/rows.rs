//! What each format of table must do.

use super::columns::Cell;
use crate::ReportError;

pub trait RowWriter {
    /// The time comes before the cells.
    fn add_row(&mut self, time_ns: Option<u64>, cells: &[Cell]) -> Result<(), ReportError>;
    fn finish(self: Box<Self>) -> Result<(), ReportError>;
}
