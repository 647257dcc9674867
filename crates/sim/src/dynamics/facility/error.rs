//! Why a test facility stops a run.

use crate::ForceError;

/// Why a test facility stops a run.
#[derive(Clone, Debug, thiserror::Error)]
pub enum FacilityError {
    /// A table that is outside the simulation has sent no load for too long.
    #[error("the facility's sensor has been silent for {silence_s} s")]
    SilentSensor { silence_s: f64 },
    /// The table's forward kinematics have no solution.
    #[error("the facility stops the test: no pose of its table has such legs")]
    NoPose,
    /// A leg was asked to go beyond its stroke.
    #[error("the facility stops the test: a leg is at the end of its stroke, {stroke_m} m")]
    EndOfStroke { stroke_m: f64 },
    /// The force or the torque on the sensor is beyond its limit.
    #[error(
        "the facility stops the test: its sensor reads a {what} of {value:.1}, \
         and the limit is {limit}"
    )]
    Overload {
        what: &'static str,
        value: f64,
        limit: f64,
    },
    /// The state of the simulated vehicles is no longer finite.
    #[error("the motion of the facility's vehicles diverged")]
    Diverged,
    /// A force model on the simulated vehicles failed.
    #[error(transparent)]
    Force(#[from] ForceError),
}
