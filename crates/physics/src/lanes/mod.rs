//! Portable SIMD: arithmetic on eight numbers at a time, which the compiler puts in whatever vector
//! registers the chosen instruction set has.
//!
//! Every instruction set does the same operations in the same order, and none fuses them, so all
//! give the same bits.

mod dispatch;
mod generic;
mod numbers;
mod quaternions;

pub use dispatch::VectorPath;
pub use generic::{Number, Vector};
pub use numbers::{Lanes, Lanes3, WIDTH};
pub use quaternions::Quaternions;
