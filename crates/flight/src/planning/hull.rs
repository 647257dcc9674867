//! The room that a vehicle takes up.

use super::straight;
use lodestone_physics::contact::{Bounds, Collider, Manifold};
use lodestone_physics::multibody::Frame;
use lodestone_physics::{BodyState, LinkState, Mechanism, Pose, Quat};

/// Its collision shapes about its origin, with its joints as they stand.
pub struct Hull(Vec<Collider>);

/// What a hull needs about its origin. Two are apart if their boxes are, or if their balls are.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub bounds: Bounds,
    pub radius_m: f64,
}

impl Hull {
    pub fn of(mechanism: &Mechanism, state: &BodyState) -> Self {
        let (root_from_world, links) = (
            state.pose.inverse(),
            mechanism.links.iter().zip(mechanism.link_states(state)),
        );
        Self(
            links
                .flat_map(|(link, now)| {
                    link.colliders
                        .iter()
                        .map(move |own| own.moved(&(root_from_world * now.pose)))
                })
                .collect(),
        )
    }

    /// They hold the origin too.
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let (origin, frame) = (pose.translation.vector, at(pose));
        self.0
            .iter()
            .map(|shape| shape.placed(&frame).bounds())
            .fold(Bounds::between(origin, origin), Bounds::union)
    }

    pub(crate) fn touches(&self, pose: &Pose, other: &Self, other_pose: &Pose) -> bool {
        let (mut manifold, frames) = (Manifold::default(), [pose, other_pose].map(at));
        let mut pairs = self
            .0
            .iter()
            .flat_map(|own| other.0.iter().map(move |other| (own, other)));
        pairs.any(|(own, other)| {
            manifold.find(&own.placed(&frames[0]), &other.placed(&frames[1])) > 0.0
        })
    }

    pub(crate) fn radius_m(&self) -> f64 {
        self.0
            .iter()
            .map(|shape| {
                shape.link_from_shape.translation.vector.norm() + shape.shape.bounding_radius()
            })
            .fold(0.0, f64::max)
    }

    /// Throughout the turn from one attitude to the other.
    pub(super) fn turning(&self, from: Quat, to: Quat) -> Footprint {
        let [from, to] = [from, to].map(|rotation| Pose::from_parts(Default::default(), rotation));
        Footprint {
            bounds: straight(from, to)
                .map(|pose| self.bounds(&pose))
                .fold(Bounds::default(), Bounds::union),
            radius_m: self.radius_m(),
        }
    }

    pub(super) fn in_any_attitude(&self) -> Footprint {
        Footprint {
            bounds: Bounds::default().grown(self.radius_m()),
            radius_m: self.radius_m(),
        }
    }
}

fn at(pose: &Pose) -> Frame {
    Frame::from(&LinkState {
        pose: *pose,
        ..LinkState::default()
    })
}
