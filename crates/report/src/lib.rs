//! Presents recorded runs: a bag as an HTML report, as a plot, as a table or as text.
//!
//! The design calculations and the studies present their results with the same plots and tables.

mod bags;
mod cells;
mod envelope;
mod error;
mod export;
mod motion;
mod page;
mod plot;
mod save;

pub use bags::{echo, info};
pub use cells::{number_cell, text_cell};
pub use error::ReportError;
pub use export::{Cell, Export, TableFormat};
pub use page::write_report;
pub use plot::{
    HeatMap, Plot, Probes, Scatter, Series, read_single_curves, save_picture, value_at,
};
pub use save::{lowercase_extension, save};

/// The pieces of HTML from which other crates build their pages.
pub mod html {
    pub use crate::page::{note, number, table, write_plain_page};
    pub use lodestone_input::escape_markup;
}
