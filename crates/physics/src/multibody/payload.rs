//! The inertia that each axis has to move while its body holds or touches others.

use super::heaviest::reflect_through_gears;
use super::{Engine, Linkage};
use crate::{LinkId, MassProperties, Mechanism, Vec3};

/// Other bodies that hold or touch each other, taken as one.
#[derive(Clone, Copy, Default)]
pub struct Payload {
    /// Of their links that can move, in the world's frame.
    pub mass: MassProperties,
    /// One of them is fixed to the world, or touches what is.
    pub is_anchored: bool,
}

/// A link that holds or touches a payload.
#[derive(Clone, Copy)]
pub struct Grip {
    pub link: LinkId,
    /// Its index among the payloads.
    pub payload: usize,
}

/// All that lies on one side of an axis.
struct Side {
    inertia: f64,
    is_anchored: bool,
}

/// Holds the result of [`Self::measure`], and its scratch.
#[derive(Clone)]
pub(crate) struct AxisLoads {
    /// One per axis.
    pub inertias: Vec<f64>,
    scratch: Vec<f64>,
    /// Each link with all beyond it, in the world's frame.
    branches: Vec<MassProperties>,
}

impl AxisLoads {
    pub fn new(mechanism: &Mechanism) -> Self {
        let zeros = vec![0.0; mechanism.linkage.axes.len()];
        Self {
            inertias: zeros.clone(),
            scratch: zeros,
            branches: vec![Default::default(); mechanism.links.len()],
        }
    }

    /// In the pose last located, with all other joints locked. `grips` are sorted by payload.
    pub fn measure(
        &mut self,
        mechanism: &Mechanism,
        engine: &Engine,
        payloads: &[Payload],
        grips: &[Grip],
    ) {
        let linkage = &mechanism.linkage;
        for ((branch, link), frame) in self
            .branches
            .iter_mut()
            .zip(&mechanism.links)
            .zip(engine.links())
        {
            *branch = frame.mass_in_world(&link.mass);
        }
        for (index, joint) in linkage.joints.iter().enumerate().rev() {
            self.branches[joint.parent.0] =
                self.branches[joint.parent.0].joined(&self.branches[index + 1]);
        }
        for (joint, child) in linkage.joints.iter().zip(1..) {
            let pivot = engine.links()[child].origin;
            for axis in joint.axes() {
                let turn = engine.axis_turn(axis);
                let inertia_of = |mass: &MassProperties| {
                    if turn == Vec3::zeros() {
                        mass.mass_kg
                    } else {
                        turn.dot(&(mass.inertia_about(pivot) * turn))
                    }
                };
                let mut outer = Side {
                    inertia: inertia_of(&self.branches[child]),
                    is_anchored: false,
                };
                let mut inner = Side {
                    inertia: inertia_of(&self.branches[0]) - outer.inertia,
                    is_anchored: false,
                };
                for of_one_payload in grips.chunk_by(|a, b| a.payload == b.payload) {
                    let payload = &payloads[of_one_payload[0].payload];
                    for (side, is_outer) in [(&mut outer, true), (&mut inner, false)] {
                        if of_one_payload
                            .iter()
                            .any(|grip| moves(linkage, LinkId(child), grip.link) == is_outer)
                        {
                            side.inertia += inertia_of(&payload.mass);
                            side.is_anchored |= payload.is_anchored;
                        }
                    }
                }
                let moved = if mechanism.fixed {
                    outer.inertia
                } else {
                    lighter(&outer, &inner)
                };
                self.inertias[axis] = linkage.axes[axis].armature + moved;
            }
        }
        reflect_through_gears(linkage, &mut self.inertias, &mut self.scratch);
    }
}

/// An axis moves the side that gives way more easily. With both anchored, either may be the one.
fn lighter(a: &Side, b: &Side) -> f64 {
    match (a.is_anchored, b.is_anchored) {
        (false, false) => a.inertia.min(b.inertia),
        (false, true) => a.inertia,
        (true, false) => b.inertia,
        (true, true) => a.inertia.max(b.inertia),
    }
}

/// Whether the joint of `child` moves `link`, along the tree or through a loop.
fn moves(linkage: &Linkage, child: LinkId, link: LinkId) -> bool {
    let through = |near: LinkId, far: LinkId| {
        linkage.carries(child, near) && linkage.carries(far, link) && !linkage.carries(far, near)
    };
    let mut loop_ends = linkage
        .loops
        .iter()
        .map(|closure| closure.ends.map(|end| end.link));
    linkage.carries(child, link) || loop_ends.any(|[a, b]| through(a, b) || through(b, a))
}
