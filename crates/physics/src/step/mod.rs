//! Advances every body by one tick.
//!
//! A body that cannot reach another takes error-controlled steps of its own. Bodies that can are gathered into
//! islands, which are sub-stepped together; and so is a jointed body that asks for it.

mod broad_phase;
mod coasting;
mod error;
mod gauges;
mod history;
mod island;
mod jointed;
mod jointed_flight;
mod loads;
mod mover;
mod payloads;
mod report;
mod rigid;
mod safe_step;
mod servos;
mod shape_id;
mod stepper;
mod system;
mod tie;
mod track;
mod watch;

pub use error::StepError;
pub use jointed::MAX_SUBSTEPS;
pub use loads::{Axes, Bearing, LinkLoad, Loads, RotorStop};
pub use mover::Scene;
pub use report::{
    ContactEvent, ContactReport, EventKind, Extremes, GaugeReading, Hold, Sample, Touch, TouchPoint,
};
pub use stepper::Stepper;
