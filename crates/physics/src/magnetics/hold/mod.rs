//! Decides which magnetic loads may be held over a tick, and which the plant must sub-step.
//!
//! `summary` reduces each coil and link to the few numbers that matter, and `variation` estimates
//! from them how much a load varies within the tick. `ripple` does the same for alternating
//! currents. Among many links, `broad_phase` rules out the pairs that are far apart. `check` makes
//! the decision.

mod broad_phase;
mod check;
mod current_size;
mod ripple;
mod summary;
mod variation;

pub use check::HoldCheck;
pub use ripple::induced_cutoff_hz;
pub use summary::CurrentChange;
