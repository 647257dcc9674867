//! The joints of one body and all that acts between its links, with their state.

use super::{
    Bushing, Gear, Joint, JointAxis, JointDrive, JointKind, JointSpring, JointState, LineSpring,
    LoopClosure, Tyre,
};
use crate::{LinkId, LinkState, Pose};
use serde::{Deserialize, Serialize};

/// The joints of a body, and the elements that act between its links.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Linkage {
    /// The joints, of which joint i carries link i + 1.
    pub joints: Vec<Joint>,
    /// The axes of all joints, in the order of the joints.
    pub axes: Vec<JointAxis>,
    /// The formalism that was asked for each link. A tree takes that of its root.
    pub formalisms: Vec<Formalism>,
    /// The springs that act on joint coordinates.
    pub joint_springs: Vec<JointSpring>,
    /// The springs that act along the line between two points.
    pub line_springs: Vec<LineSpring>,
    /// The springs that act between two frames in all six directions.
    pub bushings: Vec<Bushing>,
    /// The joints that close kinematic loops.
    pub loops: Vec<LoopClosure>,
    /// The gears, clutches and brakes, and the dry friction of joints.
    pub gears: Vec<Gear>,
    /// The tyres that roll on the road.
    pub tyres: Vec<Tyre>,
    /// The names of the numbers that work clutches, brakes and gearboxes.
    pub inputs: Vec<String>,
    /// The limits on the integrator's steps while the body touches nothing.
    pub stepping: StepLimits,
}

/// The algorithm that solves a kinematic tree's forward dynamics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formalism {
    /// One of the next two, chosen by the tree's shape alone so that runs repeat.
    #[default]
    Auto,
    /// Featherstone's articulated-body algorithm, which is the faster for long chains.
    Recursive,
    /// The mass matrix in minimal coordinates by CRBA, which is the faster for shallow trees.
    Minimal,
    /// CRBA without the Coriolis and centrifugal terms, which holds only for slow motion.
    MinimalWithoutVelocityTerms,
}

impl Formalism {
    /// Returns whether a tree is solved by the articulated-body algorithm, rather than by CRBA.
    #[inline]
    pub(super) fn uses_aba(self) -> bool {
        match self {
            Self::Recursive => true,
            Self::Auto | Self::Minimal | Self::MinimalWithoutVelocityTerms => false,
        }
    }
}

/// The limits on a sub-step of a body that touches nothing. Error control shortens it further.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepLimits {
    /// The longest step of any method.
    pub max_step_s: f64,
    /// The longest explicit step, which must also be stable with the joints' damping and friction,
    /// and with the planned servos (see [`super::Servo::is_planned`]).
    pub planned_step_s: f64,
    /// The longest explicit step while a servo that was not planned is on.
    pub driven_step_s: f64,
    /// The most that any link may turn in a step, at the rate that it has when the step begins.
    pub max_turn_rad: f64,
    /// The error allowed in a step, relative to the size of the motion.
    pub tolerance: f64,
    /// Whether the body ignores these limits, and always takes the steps of a body in contact.
    pub is_adaptive: bool,
}

const DEFAULT_STEP_S: f64 = 0.004;

impl StepLimits {
    /// Returns the longest explicit step. `is_driven` says whether a servo that was not planned is
    /// on.
    pub(crate) fn max_explicit_step_s(&self, is_driven: bool) -> f64 {
        if is_driven {
            self.driven_step_s
        } else {
            self.planned_step_s
        }
    }

    /// Returns the fewest sub-steps that a tick takes, with the fastest link turning at
    /// `spin_rad_s`.
    pub fn substeps(&self, tick_s: f64, is_driven: bool, spin_rad_s: f64) -> f64 {
        let steps_per_s =
            (1.0 / self.max_explicit_step_s(is_driven)).max(spin_rad_s / self.max_turn_rad);
        // The allowance keeps rounding from adding a step.
        (tick_s * steps_per_s - 1e-9).ceil().max(1.0)
    }
}

impl Default for StepLimits {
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

/// The state of a body's joints and of the elements between its links.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkageState {
    /// The position and the velocity of each axis.
    pub joints: Vec<JointState>,
    /// The command and the servo state of each axis.
    pub drives: Vec<JointDrive>,
    /// The state of each free link, which is one whose joint is floating or a coupling.
    pub free_links: Vec<LinkState>,
    /// The value of each of [`Linkage::inputs`].
    pub inputs: Vec<f64>,
    /// The twist of each gear, then the two deflections of each tyre's tread.
    pub strains: Vec<f64>,
}

impl Linkage {
    /// Appends a joint and its axes, so its child must be the next link. A single axis takes the
    /// joint's name, and several are named `name/1`, `name/2` and so on.
    pub fn add_joint(&mut self, name: &str, parent: LinkId, origin: Pose, kind: JointKind) {
        let joint = Joint {
            name: name.into(),
            parent,
            origin,
            kind,
            first_axis: self.axes.len(),
            coupling: None,
        };
        let count = joint.axes().len();
        for number in 1..=count {
            let mut axis = JointAxis::default();
            axis.name += name;
            if count > 1 {
                axis.name += &format!("/{number}");
            }
            self.axes.push(axis);
        }
        self.joints.push(joint);
    }

    /// Returns the axes that are shown and can be driven, each with its index.
    pub fn named_axes(&self) -> impl Iterator<Item = (usize, &JointAxis)> + Clone {
        let axes = self.axes.iter().enumerate();
        axes.filter(|(_, axis)| !axis.is_modal())
    }

    /// Returns the index of the first of the three axes of each ball joint.
    pub fn ball_axes(&self) -> impl Iterator<Item = usize> {
        self.joints
            .iter()
            .filter(|joint| matches!(joint.kind, JointKind::Ball))
            .map(|joint| joint.first_axis)
    }

    /// Returns the joint that carries a link, or `None` for the root.
    #[inline]
    pub(super) fn parent_joint(&self, link: usize) -> Option<&Joint> {
        Some(&self.joints[link.checked_sub(1)?])
    }

    /// Returns the loops that are closed by constraints.
    #[inline]
    pub(super) fn rigid_loops(&self) -> impl Iterator<Item = &LoopClosure> {
        self.loops.iter().filter(|cut| cut.coupling.is_none())
    }

    /// Returns the gears that are constraints.
    #[inline]
    pub(super) fn rigid_gears(&self) -> impl Iterator<Item = &Gear> {
        self.gears.iter().filter(|gear| gear.spring.is_none())
    }

    /// Returns the bushings, then those that stand in for the loops which are closed by couplings.
    #[inline]
    pub(super) fn all_bushings(&self) -> impl Iterator<Item = Bushing> {
        let closures = self.loops.iter().filter_map(LoopClosure::bushing);
        self.bushings.iter().copied().chain(closures)
    }

    /// Returns whether any spring or tyre acts on links, and not on the coordinates of joints.
    pub(crate) fn has_spatial_springs(&self) -> bool {
        !self.line_springs.is_empty()
            || !self.tyres.is_empty()
            || self.all_bushings().next().is_some()
    }

    /// Returns whether `link` is `ancestor`, or lies beyond it in the tree.
    pub(super) fn carries(&self, ancestor: LinkId, mut link: LinkId) -> bool {
        while link.0 > ancestor.0 {
            link = self.joints[link.0 - 1].parent;
        }
        link == ancestor
    }

    /// Returns the length of [`LinkageState::strains`].
    pub(super) fn strain_count(&self) -> usize {
        self.gears.len() + 2 * self.tyres.len()
    }

    /// Returns whether there is no joint and no tyre, so that the body is one plain rigid link.
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty() && self.tyres.is_empty()
    }
}
