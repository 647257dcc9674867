//! What the commands that only compute and print have to say: of bags, coil poses and models.

mod accel;
mod bags;
mod cells;
mod check;
mod design;
mod envelope;
mod error;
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
pub use error::ReportError;
pub use export::{Cell, Export, TableFormat};
pub use page::write_report;
pub use plot::{Plot, Probes, Scatter, Series, read_curve, value_at};
pub use save::save;
pub use table::{Table, column_key, unit_in_si};

/// For pages that other crates write.
pub mod html {
    pub use crate::page::{note, number, table, write_plain_page};
    pub use lodestone_model::escape;
}
