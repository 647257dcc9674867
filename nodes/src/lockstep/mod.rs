//! The traffic between `dynamics` and everything else.

mod link;
pub mod participant;
pub mod wire;

pub use link::{Event, Link};
