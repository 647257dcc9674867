//! For those who size coils: one pair, a table of poses, or a map.

mod field;
mod pair;
mod table;

pub use field::{FieldMap, Quantity};
pub use pair::{CoilPair, Winding};
pub use table::coil_table;
