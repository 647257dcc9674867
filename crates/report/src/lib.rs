//! What the commands that only compute and print have to say: of bags, coil poses and models.

mod bags;
mod cells;
mod envelope;
mod error;
mod export;
mod motion;
mod page;
mod plot;
mod save;
mod table;

pub use bags::{echo, info};
pub use cells::{number_cell, text_cell};
pub use error::ReportError;
pub use export::{Cell, Export, TableFormat};
pub use page::write_report;
pub use plot::{HeatMap, Plot, Probes, Scatter, Series, read_curve, save_picture, value_at};
pub use save::save;
pub use table::{Row, Table, column_key, unit_in_si};

/// For pages that other crates write.
pub mod html {
    pub use crate::page::{note, number, table, write_plain_page};
    pub use lodestone_input::escape;
}
