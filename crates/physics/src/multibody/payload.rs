//! The inertia that each axis has to move while its body holds or touches others.

use super::max_inertia::reflect_through_gears;
use super::{Linkage, MultibodyDynamics};
use crate::{LinkId, MassProperties, Mechanism, Vec3};

/// A group of other bodies that hold or touch each other, taken as one rigid body.
#[derive(Clone, Copy, Default)]
pub struct Payload {
    /// The mass properties of the group's links that can move, in the world's frame.
    pub mass: MassProperties,
    /// Whether one of the bodies is fixed to the world, or touches one that is.
    pub is_anchored: bool,
}

/// A link's hold on a payload, or its contact with one.
#[derive(Clone, Copy)]
pub struct Grip {
    /// The link that holds or touches the payload.
    pub link: LinkId,
    /// The index of the payload among the payloads.
    pub payload: usize,
}

/// All that lies on one side of an axis.
struct AxisSide {
    inertia: f64,
    is_anchored: bool,
}

/// The inertia that each axis has to move, with the scratch for measuring it.
#[derive(Clone)]
pub(crate) struct AxisInertias {
    /// The inertia of each axis, from the last call of [`Self::measure`].
    pub inertias: Vec<f64>,
    scratch: Vec<f64>,
    /// The mass properties of each link together with all beyond it, in the world's frame.
    branches: Vec<MassProperties>,
}

impl AxisInertias {
    /// Allocates the inertias of a mechanism's axes.
    pub fn new(mechanism: &Mechanism) -> Self {
        let axes = mechanism.linkage.axes.len();
        Self {
            inertias: vec![0.0; axes],
            scratch: vec![0.0; axes],
            branches: vec![Default::default(); mechanism.links.len()],
        }
    }

    /// Computes each axis's inertia with all other joints locked, in the pose of the last forward
    /// kinematics. `grips` must be sorted by payload.
    pub fn measure(
        &mut self,
        mechanism: &Mechanism,
        engine: &MultibodyDynamics,
        payloads: &[Payload],
        grips: &[Grip],
    ) {
        let linkage = &mechanism.linkage;
        for (index, frame) in engine.links().iter().enumerate() {
            self.branches[index] = frame.mass_in_world(&mechanism.links[index].mass);
        }
        for (index, joint) in linkage.joints.iter().enumerate().rev() {
            let parent = joint.parent.0;
            self.branches[parent] = self.branches[parent].joined(&self.branches[index + 1]);
        }
        for (joint, child) in linkage.joints.iter().zip(1..) {
            let pivot = engine.links()[child].origin;
            for axis in joint.axes() {
                let turn = engine.rotation_axis(axis);
                let inertia_about_axis = |mass: &MassProperties| {
                    if turn == Vec3::zeros() {
                        mass.mass_kg
                    } else {
                        turn.dot(&(mass.inertia_about(pivot) * turn))
                    }
                };
                let mut outer = AxisSide {
                    inertia: inertia_about_axis(&self.branches[child]),
                    is_anchored: false,
                };
                let mut inner = AxisSide {
                    inertia: inertia_about_axis(&self.branches[0]) - outer.inertia,
                    is_anchored: false,
                };
                for payload_grips in grips.chunk_by(|a, b| a.payload == b.payload) {
                    let payload = &payloads[payload_grips[0].payload];
                    for (side, is_outer) in [(&mut outer, true), (&mut inner, false)] {
                        let is_on_side =
                            |grip: &Grip| moves(linkage, LinkId(child), grip.link) == is_outer;
                        if payload_grips.iter().any(is_on_side) {
                            side.inertia += inertia_about_axis(&payload.mass);
                            side.is_anchored |= payload.is_anchored;
                        }
                    }
                }
                let moved = if mechanism.fixed {
                    outer.inertia
                } else {
                    moving_inertia(&outer, &inner)
                };
                self.inertias[axis] = linkage.axes[axis].armature + moved;
            }
        }
        reflect_through_gears(linkage, &mut self.inertias, &mut self.scratch);
    }
}

/// Returns the inertia of the side that an axis moves, which is the one that gives way more easily.
/// With both anchored, it may be either.
fn moving_inertia(a: &AxisSide, b: &AxisSide) -> f64 {
    match (a.is_anchored, b.is_anchored) {
        (false, false) => a.inertia.min(b.inertia),
        (false, true) => a.inertia,
        (true, false) => b.inertia,
        (true, true) => a.inertia.max(b.inertia),
    }
}

/// Returns whether the joint of `child` moves `link`, along the tree or through a loop.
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
