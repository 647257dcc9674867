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
mod prepare;
mod recursive;
mod tuner;
mod tyre;

pub use crate::frame::Frame;
pub use crate::link::JointState;
pub use actuator::{Axis, Drive, DriveMode, Motor, Servo};
pub use elements::{Attachment, Bushing, Coupling, Gear, JointSpring, LineSpring, Loop, LoopKind, SpringDamper};
pub use engine::Engine;
pub use flexible::{Mode, add_modes};
pub use joint::{Freedom, Joint, JointKind};
pub use layout::{Subsystem, subsystems};
pub use linkage::{Formalism, Linkage, LinkageState, Stepping};
pub use prepare::{Given, independent_constraints, prepare};
pub use tuner::Unfit;
pub use tyre::{Road, RoadProfile, Tyre};
