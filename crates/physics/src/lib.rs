//! Rigid bodies, contact, magnetics and fans. SI units throughout; no I/O.

pub mod contact;
pub mod fans;
pub mod magnetics;
mod mass;
mod mechanism;
mod spatial;
pub mod step;

pub use mass::{MassError, MassProperties};
pub use mechanism::{BodyState, JointState, Link, LinkId, Mechanism};
pub use spatial::{Mat3, Pose, Quat, Vec3, Wrench, angle_between, heading, rotation_vector, smooth_step};
