//! Design calculations that need no run: coils' forces and fields, a model's accelerations, checks and linear models.

mod accel;
mod check;
mod field;
pub mod linear;
mod pair;
mod table;

pub use accel::accelerations;
pub use check::check;
pub use field::{FieldMap, Quantity};
pub use pair::{CoilPair, Winding};
pub use table::coil_table;
