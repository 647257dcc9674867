//! Joints, and all that acts between the links of one body.

use super::{Bushing, Coupling, Drive, Gear, JointSpring, LineSpring, Loop, Motor, Servo, SpringDamper, Tyre};
use crate::{LinkId, LinkState, Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Linkage {
    /// Joint i carries link i + 1.
    pub joints: Vec<Joint>,
    /// One per joint freedom, in the order of the joints.
    pub axes: Vec<Axis>,
    /// One per link. A tree takes that of its root.
    pub formalisms: Vec<Formalism>,
    pub joint_springs: Vec<JointSpring>,
    pub line_springs: Vec<LineSpring>,
    pub bushings: Vec<Bushing>,
    pub loops: Vec<Loop>,
    pub gears: Vec<Gear>,
    pub tyres: Vec<Tyre>,
    /// Names of the numbers that work clutches, brakes and gearboxes.
    pub inputs: Vec<String>,
    pub stepping: Stepping,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formalism {
    /// By the tree's shape alone, so that runs repeat.
    #[default]
    Auto,
    Recursive,
    Minimal,
    /// Leaves out Coriolis and centrifugal terms, which holds only for slow motion.
    MinimalWithoutVelocityTerms,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    pub name: String,
    pub parent: LinkId,
    /// Parent from child, with every freedom at zero.
    pub origin: Pose,
    pub kind: JointKind,
    pub first_axis: usize,
    /// Makes the child a free body, held by a bushing in the directions that the joint blocks.
    pub coupling: Option<Coupling>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    /// Each freedom is in the frame that the one before it leaves.
    Series(Vec<Freedom>),
    /// Positions are a rotation vector, and velocities are in the child's axes.
    Ball,
    /// The child is free, and `origin` is only where it starts.
    Floating,
}

/// Per unit of its coordinate: a move along `slide`, then a turn about `turn`. Only a mode has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Freedom {
    pub slide: Vec3,
    pub turn: Vec3,
}

/// What belongs to one joint freedom. Units are radians and N·m, or metres and N.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Empty for a modal coordinate, which is neither shown nor driven.
    pub name: String,
    pub limits: Option<[f64; 2]>,
    pub stop: SpringDamper,
    /// Inertia that moves with this coordinate alone, such as a geared rotor's.
    pub armature: f64,
    pub servo: Servo,
    pub motor: Option<Motor>,
}

impl Axis {
    pub fn is_modal(&self) -> bool {
        self.name.is_empty()
    }
}

/// Bounds on a Runge-Kutta sub-step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stepping {
    pub max_step_s: f64,
    /// The same while a servo that was not planned is on.
    pub driven_step_s: f64,
    /// Of any link, at the speed that it has when the tick begins.
    pub max_turn_rad: f64,
    /// In place of all these, it takes the steps of a body in contact, which are long while stiff parts rest.
    #[serde(default)]
    pub is_adaptive: bool,
}

impl Stepping {
    /// How many a tick takes, with the fastest link turning at `spin_rad_s`.
    pub fn substeps(&self, tick_s: f64, is_driven: bool, spin_rad_s: f64) -> f64 {
        let longest_s = if is_driven { self.driven_step_s } else { self.max_step_s };
        // The allowance keeps rounding from adding a step.
        (tick_s * (1.0 / longest_s).max(spin_rad_s / self.max_turn_rad) - 1e-9).ceil().max(1.0)
    }
}

impl Default for Stepping {
    fn default() -> Self {
        Self { max_step_s: 0.002, driven_step_s: 0.002, max_turn_rad: 0.02, is_adaptive: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointState {
    pub position: f64,
    pub velocity: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkageState {
    /// These two have one entry per axis.
    pub joints: Vec<JointState>,
    pub drives: Vec<Drive>,
    /// One per link whose joint is floating or a coupling.
    pub loose: Vec<LinkState>,
    pub inputs: Vec<f64>,
    /// Each gear's twist, then two deflections for each tyre.
    pub strains: Vec<f64>,
}

impl Joint {
    pub fn axes(&self) -> Range<usize> {
        let count = match &self.kind {
            JointKind::Series(freedoms) => freedoms.len(),
            JointKind::Ball => 3,
            JointKind::Floating => 0,
        };
        self.first_axis..self.first_axis + count
    }

    /// Whether the child is the free root of a tree of its own.
    pub fn is_loose(&self) -> bool {
        self.coupling.is_some() || self.kind == JointKind::Floating
    }
}

impl Linkage {
    /// The joint and its axes go last, so its child must be the next link.
    pub fn add_joint(&mut self, name: &str, parent: LinkId, origin: Pose, kind: JointKind) {
        let joint = Joint { name: name.into(), parent, origin, kind, first_axis: self.axes.len(), coupling: None };
        let axes = joint.axes();
        let own_name = |number: usize| if axes.len() == 1 { name.into() } else { format!("{name}/{number}") };
        self.axes.extend((1..=axes.len()).map(|number| Axis { name: own_name(number), ..Axis::default() }));
        self.joints.push(joint);
    }

    /// The axes that are shown and can be driven, each with its index.
    pub fn named_axes(&self) -> impl Iterator<Item = (usize, &Axis)> + Clone {
        self.axes.iter().enumerate().filter(|(_, axis)| !axis.is_modal())
    }

    /// Where each ball joint's three axes begin.
    pub fn ball_axes(&self) -> impl Iterator<Item = usize> {
        self.joints.iter().filter(|joint| matches!(joint.kind, JointKind::Ball)).map(|joint| joint.first_axis)
    }

    pub(super) fn strain_count(&self) -> usize {
        self.gears.len() + 2 * self.tyres.len()
    }

    /// Whether there is nothing here, so that the body is one plain rigid link.
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty() && self.tyres.is_empty()
    }
}
