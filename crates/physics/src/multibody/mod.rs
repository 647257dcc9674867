//! Jointed bodies: three formalisms in one model, with loops, gears, modes and actuators.
//!
//! A mechanism is cut, at floating joints and couplings, into trees. Each tree solves M·a = f by its
//! own formalism, and the trees meet only through forces and constraints. Vectors are in world
//! axes, and each tree's spatial quantities are about its root's origin.

mod actuator;
mod constraints;
mod elements;
mod energy;
mod engine;
mod flexible;
mod forces;
mod heaviest;
mod joint;
mod kinematics;
mod layout;
mod linkage;
pub(crate) mod mechanism;
mod minimal;
mod payload;
mod prepare;
mod recursive;
mod servo;
mod signal;
mod tuner;
mod tyre;

pub use crate::frame::Frame;
pub use crate::link::JointState;
pub use actuator::{Axis, Drive, DriveMode, Motor};
pub use elements::{
    Attachment, Bushing, Coupling, Gear, JointSpring, LineSpring, Loop, LoopKind, SpringDamper,
};
pub use engine::Engine;
pub use flexible::{Mode, add_modes};
pub(crate) use heaviest::can_outgrow_its_gains;
pub use joint::{Freedom, Joint, JointKind};
pub use layout::{Subsystem, subsystems};
pub use linkage::{Formalism, Linkage, LinkageState, Stepping};
pub(crate) use payload::{AxisLoads, Grip, Payload};
pub use prepare::{Given, independent_constraints, prepare};
pub use servo::Servo;
pub use signal::{Control, Signal, Sine};
pub use tuner::Unfit;
pub use tyre::{Road, RoadProfile, Tyre};
