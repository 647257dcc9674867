//! The passive elements between a body's links: springs, bushings, gears and loop closures.

use super::{JointState, MovingFrame};
use crate::{LinkId, Pose, Vec3, Wrench};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A linear spring and a damper in parallel. Where a stiffness may be left at zero, it is filled in
/// from the inertia that it acts on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpringDamper {
    /// The force per unit of stretch, in N/m or N·m/rad.
    pub stiffness: f64,
    /// The force per unit of stretching rate, in N·s/m or N·m·s/rad.
    pub damping: f64,
}

/// The springs that stand in for an ideal joint, in the directions that the joint blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointCoupling {
    /// The spring against translation.
    pub linear: SpringDamper,
    /// The spring against rotation.
    pub angular: SpringDamper,
}

/// A frame that is fixed in a link, where an element is attached.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// The link that carries the frame.
    pub link: LinkId,
    /// The pose of the frame in the link.
    pub link_from_frame: Pose,
}

/// A spring that acts on a weighted sum of joint coordinates, Σ ratio·position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointSpring {
    /// The terms of the sum, each as the index of an axis and its ratio.
    pub terms: Vec<(usize, f64)>,
    /// The value of the sum at which the spring is relaxed.
    pub rest: f64,
    /// The spring's stiffness and damping.
    pub spring: SpringDamper,
}

/// A spring that acts along the line between two points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineSpring {
    /// The frames whose origins the spring joins.
    pub ends: [Attachment; 2],
    /// The length at which the spring is relaxed.
    pub rest_length_m: f64,
    /// The spring's stiffness and damping.
    pub spring: SpringDamper,
}

/// A compliant joint that holds one frame to another in up to six directions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bushing {
    /// The two frames, which coincide when the bushing is relaxed.
    pub ends: [Attachment; 2],
    /// The springs along each of the first frame's axes.
    pub linear: [SpringDamper; 3],
    /// The spring about x. Alone, it makes a constant-velocity joint.
    pub twist: SpringDamper,
    /// The spring about y and z. It holds however far the frames have twisted.
    pub swing: SpringDamper,
}

/// The kind of joint that closes a kinematic loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LoopKind {
    /// The two frames' origins coincide.
    Ball,
    /// The two frames' origins and x axes coincide.
    Revolute,
    /// The two frames coincide.
    Fixed,
}

/// The joint of a kinematic loop that was cut to leave a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoopClosure {
    /// The loop's name, for messages.
    pub name: String,
    /// The frames on the two sides of the cut.
    pub ends: [Attachment; 2],
    /// The motion that the cut joint allows.
    pub kind: LoopKind,
    /// The springs that close the loop. With `None`, constraints close it.
    pub coupling: Option<JointCoupling>,
}

/// An element that holds Σ ratio·position at an offset: a mimic joint, a gear pair or a
/// differential. With a capacity it slips beyond that load, as a clutch, a brake or a joint's dry
/// friction does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gear {
    /// The gear's name. It is empty for a joint's friction, and between modal coordinates.
    pub name: String,
    /// The terms of the sum, each as the index of an axis and its ratio.
    pub terms: Vec<(usize, f64)>,
    /// The value at which the sum is held. With `None`, it is whatever the joints start at.
    pub offset: Option<f64>,
    /// The compliance of the gear. With `None`, the gear is a rigid constraint.
    pub spring: Option<SpringDamper>,
    /// The load beyond which the gear slips, if it can.
    pub capacity: Option<f64>,
    /// The index of the input that scales the capacity, from 0 to 1.
    pub engaged_by: Option<usize>,
    /// The index of the input that shifts a gearbox, and the factors for the last term among which
    /// it picks, counting from 1. With an input of 0, nothing is passed on.
    pub shifted_by: Option<(usize, Vec<f64>)>,
}

impl SpringDamper {
    /// Returns the force −k·stretch − c·rate.
    #[inline]
    pub(crate) fn force(&self, stretch: f64, rate: f64) -> f64 {
        -self.stiffness * stretch - self.damping * rate
    }
}

impl Attachment {
    /// Returns the attachment's frame in the world, given the frames of all links.
    #[inline(always)]
    pub(super) fn frame(&self, links: &[MovingFrame]) -> MovingFrame {
        links[self.link.0].attached_frame(&self.link_from_frame)
    }
}

/// Returns Σ ratio·position and its rate, where `terms` are pairs of an axis and a ratio.
#[inline]
pub(super) fn weighted_sum(
    terms: impl Iterator<Item = (usize, f64)>,
    joints: &[JointState],
) -> JointState {
    let mut sum = JointState::default();
    for (axis, ratio) in terms {
        sum.position += ratio * joints[axis].position;
        sum.velocity += ratio * joints[axis].velocity;
    }
    sum
}

/// Returns the load that has this force and no torque.
#[inline]
pub(super) fn pure_force(force: Vec3) -> Wrench {
    let torque = Vec3::zeros();
    Wrench { force, torque }
}

/// Returns the load that has this torque and no force.
#[inline]
pub(super) fn pure_torque(torque: Vec3) -> Wrench {
    let force = Vec3::zeros();
    Wrench { force, torque }
}

impl LineSpring {
    /// Returns the spring's load on its second end, about that end's origin.
    pub(super) fn load(&self, [a, b]: &[MovingFrame; 2]) -> Wrench {
        let offset = b.origin - a.origin;
        let line = offset.try_normalize(0.0).unwrap_or_default();
        let stretch = offset.dot(&line) - self.rest_length_m;
        let rate = (b.velocity - a.velocity).dot(&line);
        pure_force(line * self.spring.force(stretch, rate))
    }
}

impl Bushing {
    /// Returns the angle by which the second frame is twisted about x from the first, after any
    /// swing.
    #[inline]
    pub(super) fn twist_rad([a, b]: &[MovingFrame; 2]) -> f64 {
        let sine = a.axis(2).dot(&b.axis(1)) - a.axis(1).dot(&b.axis(2));
        let cosine = a.axis(1).dot(&b.axis(1)) + a.axis(2).dot(&b.axis(2));
        sine.atan2(cosine)
    }

    /// Returns the bushing's load on its second end, about that end's origin.
    pub(crate) fn load(&self, ends @ [a, b]: &[MovingFrame; 2]) -> Wrench {
        let offset = a.axes.tr_mul(&(b.origin - a.origin));
        let rate = a.axes.tr_mul(&(b.velocity - a.velocity_at(b.origin)));
        let force =
            a.axes * Vec3::from_fn(|axis, _| self.linear[axis].force(offset[axis], rate[axis]));
        let along_a = a.axis(0);
        let along_b = b.axis(0);
        let omega = b.omega - a.omega;
        let mut torque = Vec3::zeros();
        if self.swing != SpringDamper::default() {
            let across = omega - along_a * omega.dot(&along_a);
            torque -= along_a.cross(&along_b) * self.swing.stiffness + across * self.swing.damping;
        }
        if self.twist != SpringDamper::default() {
            let bisector = (along_a + along_b) / (1.0 + along_a.dot(&along_b));
            let twist_rate = bisector.dot(&omega);
            torque += bisector * self.twist.force(Self::twist_rad(ends), twist_rate);
        }
        Wrench { force, torque }
    }
}

impl LoopClosure {
    /// Returns the bushing that closes the loop, or `None` if constraints close it.
    pub(super) fn bushing(&self) -> Option<Bushing> {
        let JointCoupling { linear, angular } = self.coupling?;
        let free = SpringDamper::default();
        let (twist, swing) = match self.kind {
            LoopKind::Ball => (free, free),
            LoopKind::Revolute => (free, angular),
            LoopKind::Fixed => (angular, angular),
        };
        Some(Bushing {
            ends: self.ends,
            linear: [linear; 3],
            twist,
            swing,
        })
    }
}

impl Gear {
    /// Returns the gear's terms, with the last ratio multiplied by `factor`.
    #[inline]
    pub(super) fn shifted_terms(&self, factor: f64) -> impl Iterator<Item = (usize, f64)> + Clone {
        let last = self.terms.len() - 1;
        let terms = self.terms.iter().enumerate();
        terms.map(move |(index, &(axis, ratio))| {
            (axis, if index == last { ratio * factor } else { ratio })
        })
    }

    /// Returns the factor for the last term, and the largest load, that these inputs select.
    #[inline]
    pub(super) fn setting(&self, inputs: &[f64]) -> (f64, f64) {
        let engaged = self
            .engaged_by
            .map_or(1.0, |input| inputs[input].clamp(0.0, 1.0));
        let max_load = self
            .capacity
            .map_or(f64::INFINITY, |capacity| capacity * engaged);
        let Some((input, factors)) = &self.shifted_by else {
            return (1.0, max_load);
        };
        let number = inputs[*input].round() as usize;
        let chosen = number.checked_sub(1).and_then(|index| factors.get(index));
        chosen.map_or((1.0, 0.0), |&factor| (factor, max_load))
    }
}
