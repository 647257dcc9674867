//! The room that a vehicle takes up.

use super::straight;
use lodestone_physics::contact::{Bounds, Manifold, Placed};
use lodestone_physics::{BodyState, Mechanism, Pose, Quat, Vec3};

/// Its collision shapes about its origin, with its joints as they stand.
pub struct Hull(Vec<Placed>);

/// What a hull needs about its origin. Two are apart if their boxes are, or if their balls are.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub bounds: Bounds,
    pub radius_m: f64,
}

impl Hull {
    pub fn of(mechanism: &Mechanism, state: &BodyState) -> Self {
        let root_from_world = state.pose.inverse();
        Self(mechanism.shapes(state).iter().map(|shape| moved(shape, &root_from_world)).collect())
    }

    /// They hold the origin too.
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let origin = pose.translation.vector;
        self.0.iter().map(|shape| moved(shape, pose).bounds()).fold(Bounds::between(origin, origin), Bounds::union)
    }

    pub(crate) fn touches(&self, pose: &Pose, other: &Self, other_pose: &Pose) -> bool {
        let mut manifold = Manifold::default();
        let mut pairs = self.0.iter().flat_map(|own| other.0.iter().map(move |other| (own, other)));
        pairs.any(|(own, other)| manifold.find(&moved(own, pose), &moved(other, other_pose)) > 0.0)
    }

    pub(crate) fn radius_m(&self) -> f64 {
        self.0.iter().map(|shape| shape.centre.norm() + shape.shape.bounding_radius()).fold(0.0, f64::max)
    }

    /// Throughout the turn from one attitude to the other.
    pub(super) fn turning(&self, from: Quat, to: Quat) -> Footprint {
        let [from, to] = [from, to].map(|rotation| Pose::from_parts(Default::default(), rotation));
        Footprint {
            bounds: straight(from, to).map(|pose| self.bounds(&pose)).fold(Bounds::default(), Bounds::union),
            radius_m: self.radius_m(),
        }
    }

    pub(super) fn in_any_attitude(&self) -> Footprint {
        Footprint { bounds: Bounds::default().grown(self.radius_m()), radius_m: self.radius_m() }
    }
}

fn moved(shape: &Placed, by: &Pose) -> Placed {
    let centre: Vec3 = by.rotation * shape.centre + by.translation.vector;
    Placed { centre, axes: by.rotation.to_rotation_matrix() * shape.axes, ..*shape }
}
