//! Dynamics of jointed bodies, with closed loops, gears, flexible links and actuators.
//!
//! A mechanism is cut, at its floating joints and couplings, into kinematic trees. Each tree solves
//! M(q)·a = f by the formalism chosen for it: the articulated-body algorithm (`aba`) or the
//! composite-rigid-body algorithm (`crba`), both as in Featherstone, *Rigid Body Dynamics
//! Algorithms* (2008). Trees meet only through forces (`forces`) and constraints (`constraints`).
//!
//! Vectors are in world axes, and a tree's spatial quantities are all taken about its root link's
//! origin, its *reference point*. So no transform is needed between a link and its parent.
//!
//! An *axis* is one coordinate of a joint. A *DOF* is one entry of the velocity vector: an axis of
//! an ideal joint, or one of the six of a free link.

mod aba;
mod actuator;
pub(crate) mod body_state;
mod constraints;
mod crba;
mod elements;
mod energy;
mod engine;
mod flexible;
mod forces;
mod joint;
mod kinematics;
mod layout;
mod linkage;
mod max_inertia;
pub(crate) mod mechanism;
mod payload;
mod prepare;
mod response;
mod servo;
mod signal;
mod spatial_algebra;
mod tuning;
mod tyre;

pub use crate::frame::Frame;
pub use crate::link::JointState;
pub use actuator::{Axis, Drive, DriveMode, Motor};
pub use elements::{
    Attachment, Bushing, Coupling, Gear, JointSpring, LineSpring, Loop, LoopKind, SpringDamper,
};
pub use engine::Engine;
pub use flexible::{Mode, ModeError, add_modes};
pub use joint::{Freedom, Joint, JointKind};
pub use layout::{Subsystem, subsystems};
pub use linkage::{Formalism, Linkage, LinkageState, Stepping};
pub(crate) use max_inertia::can_outgrow_its_gains;
pub(crate) use payload::{AxisLoads, Grip, Payload};
pub use prepare::{ConstraintCount, Given, Unfit, independent_constraints, prepare};
pub use servo::Servo;
pub use signal::{Control, Signal, Sine};

pub use tyre::{Road, RoadProfile, Tyre};
