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
mod frame;
mod heaviest;
mod layout;
mod linkage;
mod minimal;
mod prepare;
mod recursive;
mod tuner;
mod tyre;

pub use actuator::{Drive, DriveMode, Motor, Servo};
pub use elements::{Attachment, Bushing, Coupling, Gear, JointSpring, LineSpring, Loop, LoopKind, SpringDamper};
pub use engine::Engine;
pub use flexible::{Mode, add_modes};
pub use frame::Frame;
pub(crate) use frame::link_states;
pub use layout::{Subsystem, subsystems};
pub use linkage::{Axis, Formalism, Freedom, Joint, JointKind, JointState, Linkage, LinkageState, Stepping};
pub use prepare::{Given, Unfit, independent_constraints, prepare};
pub use tyre::{Road, RoadProfile, Tyre};
