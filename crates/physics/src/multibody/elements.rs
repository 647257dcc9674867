//! Springs, bushings, gears and loop closures.

use super::{Frame, JointState};
use crate::{LinkId, Pose, Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// Where it may be left at zero, a stiffness is filled in from the inertia that it acts on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpringDamper {
    pub stiffness: f64,
    pub damping: f64,
}

/// Stands in for an ideal joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coupling {
    pub linear: SpringDamper,
    pub angular: SpringDamper,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub link: LinkId,
    pub link_from_frame: Pose,
}

/// Acts on Σ ratio·position, over axes by their index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointSpring {
    pub terms: Vec<(usize, f64)>,
    pub rest: f64,
    pub rates: SpringDamper,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineSpring {
    pub ends: [Attachment; 2],
    pub rest_length_m: f64,
    pub rates: SpringDamper,
}

/// Holds the second frame to the first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bushing {
    pub ends: [Attachment; 2],
    /// Along the first frame's axes.
    pub linear: [SpringDamper; 3],
    /// About x. Alone, it is a constant-velocity joint.
    pub twist: SpringDamper,
    /// About y and z. It holds however far the frames have twisted.
    pub swing: SpringDamper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopKind {
    Ball,
    /// About x.
    Revolute,
    Fixed,
}

/// The joint that was cut to leave a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub name: String,
    pub ends: [Attachment; 2],
    pub kind: LoopKind,
    /// `None` closes it by constraints.
    pub coupling: Option<Coupling>,
}

/// Ties Σ ratio·position to `offset`: a mimic joint, a gear pair or a differential. With a
/// capacity it slips beyond that load: a clutch, a brake, or a joint's dry friction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gear {
    pub name: String,
    pub terms: Vec<(usize, f64)>,
    /// `None` is whatever the joints start at.
    pub offset: Option<f64>,
    /// `None` makes it a constraint.
    pub rates: Option<SpringDamper>,
    pub capacity: Option<f64>,
    /// The input that scales the capacity, from 0 to 1.
    pub engaged_by: Option<usize>,
    /// The input that picks, from 1, a factor for the last term. With 0 nothing is passed on.
    pub shifted_by: Option<(usize, Vec<f64>)>,
}

impl SpringDamper {
    #[inline]
    pub(crate) fn force(&self, stretch: f64, rate: f64) -> f64 {
        -self.stiffness * stretch - self.damping * rate
    }
}

impl Attachment {
    #[inline(always)]
    pub(super) fn frame(&self, links: &[Frame]) -> Frame {
        links[self.link.0].carried(&self.link_from_frame)
    }
}

/// Σ ratio·position, and its rate.
#[inline]
pub(super) fn combine(
    terms: impl Iterator<Item = (usize, f64)>,
    joints: &[JointState],
) -> (f64, f64) {
    terms.fold((0.0, 0.0), |sum, (axis, ratio)| {
        (
            sum.0 + ratio * joints[axis].position,
            sum.1 + ratio * joints[axis].velocity,
        )
    })
}

impl LineSpring {
    /// On the second end, about its origin.
    pub(super) fn load(&self, [a, b]: &[Frame; 2]) -> Wrench {
        let offset = b.origin - a.origin;
        let line = offset.try_normalize(0.0).unwrap_or_default();
        let push = self.rates.force(
            offset.dot(&line) - self.rest_length_m,
            (b.velocity - a.velocity).dot(&line),
        );
        Wrench {
            force: line * push,
            torque: Vec3::zeros(),
        }
    }
}

impl Bushing {
    #[inline]
    pub(super) fn twist_rad([a, b]: &[Frame; 2]) -> f64 {
        let (y_a, z_a, y_b, z_b) = (a.axis(1), a.axis(2), b.axis(1), b.axis(2));
        (z_a.dot(&y_b) - y_a.dot(&z_b)).atan2(y_a.dot(&y_b) + z_a.dot(&z_b))
    }

    /// On the second end, about its origin.
    pub(crate) fn load(&self, ends @ [a, b]: &[Frame; 2]) -> Wrench {
        let (offset, rate) = (
            a.axes.tr_mul(&(b.origin - a.origin)),
            a.axes.tr_mul(&(b.velocity - a.velocity_at(b.origin))),
        );
        let force =
            a.axes * Vec3::from_fn(|axis, _| self.linear[axis].force(offset[axis], rate[axis]));
        let (along_a, along_b, omega) = (a.axis(0), b.axis(0), b.omega - a.omega);
        let mut torque = Vec3::zeros();
        if self.swing != SpringDamper::default() {
            let across = omega - along_a * omega.dot(&along_a);
            torque -= along_a.cross(&along_b) * self.swing.stiffness + across * self.swing.damping;
        }
        if self.twist != SpringDamper::default() {
            let bisector = (along_a + along_b) / (1.0 + along_a.dot(&along_b));
            torque += bisector
                * self
                    .twist
                    .force(Self::twist_rad(ends), bisector.dot(&omega));
        }
        Wrench { force, torque }
    }
}

impl Loop {
    pub(super) fn bushing(&self) -> Option<Bushing> {
        let Coupling { linear, angular } = self.coupling?;
        let held_if = |is_held: bool| {
            if is_held {
                angular
            } else {
                SpringDamper::default()
            }
        };
        let (twist, swing) = (
            held_if(self.kind == LoopKind::Fixed),
            held_if(self.kind != LoopKind::Ball),
        );
        Some(Bushing {
            ends: self.ends,
            linear: [linear; 3],
            twist,
            swing,
        })
    }
}

impl Gear {
    /// `factor` multiplies the last ratio.
    #[inline]
    pub(super) fn shifted_terms(&self, factor: f64) -> impl Iterator<Item = (usize, f64)> + Clone {
        let last = self.terms.len() - 1;
        self.terms
            .iter()
            .enumerate()
            .map(move |(index, &(axis, ratio))| {
                (axis, if index == last { ratio * factor } else { ratio })
            })
    }

    /// The factor for the last term, and the greatest load.
    #[inline]
    pub(super) fn setting(&self, inputs: &[f64]) -> (f64, f64) {
        let engaged = self
            .engaged_by
            .map_or(1.0, |input| inputs[input].clamp(0.0, 1.0));
        let most = self
            .capacity
            .map_or(f64::INFINITY, |capacity| capacity * engaged);
        let Some((input, factors)) = &self.shifted_by else {
            return (1.0, most);
        };
        let chosen = (inputs[*input].round() as usize)
            .checked_sub(1)
            .and_then(|index| factors.get(index));
        chosen.map_or((1.0, 0.0), |&factor| (factor, most))
    }
}
