//! The traffic between `dynamics` and everything else.

pub mod action;
mod link;
pub mod participant;
pub mod wire;

pub use link::{Event, Link};
