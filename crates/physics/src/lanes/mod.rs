//! Eight numbers at a time. The compiler puts them in whatever vectors the chosen path has.
//!
//! Every path does the same operations in the same order, and none fuses them, so all give the same bits.

mod either;
mod numbers;
mod path;
mod quaternions;

pub use either::{Number, Vector};
pub use numbers::{Lanes, Lanes3, WIDTH};
pub use path::VectorPath;
pub use quaternions::Quaternions;
