//! Which link is meant, and how a link or a joint moves.

use crate::{Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkId(pub usize);

impl LinkId {
    pub const ROOT: Self = Self(0);
}

/// Where a link's frame is and how it moves, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkState {
    pub pose: Pose,
    pub velocity: Vec3,
    pub omega: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointState {
    pub position: f64,
    pub velocity: f64,
}

impl LinkState {
    /// World position and velocity of a point fixed in the link.
    pub fn point(&self, point_link: Vec3) -> (Vec3, Vec3) {
        let arm = self.pose.rotation * point_link;
        (
            self.pose.translation.vector + arm,
            self.velocity + self.omega.cross(&arm),
        )
    }

    /// A frame that is fixed in the link.
    pub fn carried(&self, link_from_frame: &Pose) -> Self {
        Self {
            pose: self.pose * link_from_frame,
            velocity: self.point(link_from_frame.translation.vector).1,
            ..*self
        }
    }

    /// After `ahead_s` with `pivot_link` on a straight line and the angular velocity held.
    pub fn coasted_pose(&self, pivot_link: Vec3, ahead_s: f64) -> Pose {
        let (pivot, velocity) = self.point(pivot_link);
        let rotation = Quat::new(self.omega * ahead_s) * self.pose.rotation;
        Pose::from_parts(
            (pivot + velocity * ahead_s - rotation * pivot_link).into(),
            rotation,
        )
    }
}
