//! Rigid and jointed bodies, contact, magnetics, orbit and actuators. SI units throughout; no I/O.

pub mod contact;
pub mod fans;
mod integrate;
mod lanes;
pub mod magnetics;
mod mass;
mod mechanism;
pub mod multibody;
pub mod orbit;
mod propulsion;
mod spatial;
pub mod step;
pub mod stewart;
mod totals;
mod wheels;

pub use lanes::VectorPath;
pub use mass::{MassError, MassProperties};
pub use mechanism::{BodyState, Link, LinkId, LinkState, Mechanism};
pub use propulsion::{Propulsion, Thruster};
pub use spatial::{Mat3, Pose, Quat, Vec3, Wrench, angle_between, heading, rotation_vector, smooth_step};
pub use totals::Totals;
pub use wheels::{Wheel, WheelState};
