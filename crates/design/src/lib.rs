//! Design calculations that need no run: the forces and fields of coils, a model's accelerations,
//! a description of a model with its suspect values, and the output of a linear model.

mod accel;
mod check;
mod field;
pub mod linear;
mod pair;
mod suspect;
mod table;

pub use accel::accelerations;
pub use check::check;
pub use field::{FieldMap, MappedQuantity};
pub use pair::{CoilPair, CoilWinding};
pub use table::coil_table;
