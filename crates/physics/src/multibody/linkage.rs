//! Joints, and all that acts between the links of one body.

use super::{
    Axis, Bushing, Drive, Gear, Joint, JointKind, JointSpring, JointState, LineSpring, Loop, Tyre,
};
use crate::{LinkId, LinkState, Pose};
use serde::{Deserialize, Serialize};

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

/// Bounds on a sub-step of free flight. Error control shortens it further.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stepping {
    pub max_step_s: f64,
    /// The same for an explicit step, which must be stable with the planned servos too.
    pub planned_step_s: f64,
    /// And while a servo that was not planned is on.
    pub driven_step_s: f64,
    /// Of any link, at the speed that it has when the step begins.
    pub max_turn_rad: f64,
    /// The error of a step, relative to the size of the motion.
    pub tolerance: f64,
    /// In place of all these, it takes the steps of a body in contact.
    pub is_adaptive: bool,
}

const DEFAULT_STEP_S: f64 = 0.004;

impl Stepping {
    pub(crate) fn longest_step_s(&self, is_driven: bool) -> f64 {
        if is_driven {
            self.driven_step_s
        } else {
            self.planned_step_s
        }
    }

    /// The fewest that a tick takes, with the fastest link turning at `spin_rad_s`.
    pub fn substeps(&self, tick_s: f64, is_driven: bool, spin_rad_s: f64) -> f64 {
        // The allowance keeps rounding from adding a step.
        (tick_s * (1.0 / self.longest_step_s(is_driven)).max(spin_rad_s / self.max_turn_rad) - 1e-9)
            .ceil()
            .max(1.0)
    }
}

impl Default for Stepping {
    fn default() -> Self {
        Self {
            max_step_s: DEFAULT_STEP_S,
            planned_step_s: DEFAULT_STEP_S,
            driven_step_s: DEFAULT_STEP_S,
            max_turn_rad: 0.02,
            tolerance: 1e-8,
            is_adaptive: false,
        }
    }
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

impl Linkage {
    /// The joint and its axes go last, so its child must be the next link.
    pub fn add_joint(&mut self, name: &str, parent: LinkId, origin: Pose, kind: JointKind) {
        let joint = Joint {
            name: name.into(),
            parent,
            origin,
            kind,
            first_axis: self.axes.len(),
            coupling: None,
        };
        let axes = joint.axes();
        let own_name = |number: usize| {
            if axes.len() == 1 {
                name.into()
            } else {
                format!("{name}/{number}")
            }
        };
        self.axes.extend((1..=axes.len()).map(|number| Axis {
            name: own_name(number),
            ..Axis::default()
        }));
        self.joints.push(joint);
    }

    /// The axes that are shown and can be driven, each with its index.
    pub fn named_axes(&self) -> impl Iterator<Item = (usize, &Axis)> + Clone {
        self.axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| !axis.is_modal())
    }

    /// Where each ball joint's three axes begin.
    pub fn ball_axes(&self) -> impl Iterator<Item = usize> {
        self.joints
            .iter()
            .filter(|joint| matches!(joint.kind, JointKind::Ball))
            .map(|joint| joint.first_axis)
    }

    /// Whether `link` is `ancestor`, or lies beyond it in the tree.
    pub(super) fn carries(&self, ancestor: LinkId, mut link: LinkId) -> bool {
        while link.0 > ancestor.0 {
            link = self.joints[link.0 - 1].parent;
        }
        link == ancestor
    }

    pub(super) fn strain_count(&self) -> usize {
        self.gears.len() + 2 * self.tyres.len()
    }

    /// Whether there is nothing here, so that the body is one plain rigid link.
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty() && self.tyres.is_empty()
    }
}
