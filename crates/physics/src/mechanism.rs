//! What a body is made of, and the state that moves it.

use crate::contact::Collider;
use crate::fans::FanState;
use crate::{MassProperties, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// The constant part of one body. Loads, coils and shapes attach to its links.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mechanism {
    /// The root link is welded to the world.
    pub fixed: bool,
    /// The root comes first. Links welded together are merged, so without joints there is one.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub mass: MassProperties,
    pub colliders: Vec<Collider>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkId(pub usize);

impl LinkId {
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointState {
    pub position: f64,
    pub velocity: f64,
}

/// Positions, velocities and actuator states of one body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    /// World from root link.
    pub pose: Pose,
    /// Of the root link's origin, in world axes.
    pub velocity_world: Vec3,
    pub angular_velocity_world: Vec3,
    /// One per joint freedom.
    pub joints: Vec<JointState>,
    pub fans: FanState,
}

impl BodyState {
    pub fn position(&self) -> Vec3 {
        self.pose.translation.vector
    }

    pub fn body_rate(&self) -> Vec3 {
        self.pose.rotation.inverse_transform_vector(&self.angular_velocity_world)
    }

    /// World position and velocity of a point fixed in the root link.
    pub fn point(&self, point_root: Vec3) -> (Vec3, Vec3) {
        let arm = self.pose.rotation * point_root;
        (self.position() + arm, self.velocity_world + self.angular_velocity_world.cross(&arm))
    }

    pub fn is_finite(&self) -> bool {
        let vectors = [&self.pose.translation.vector, &self.velocity_world, &self.angular_velocity_world];
        vectors.into_iter().flatten().chain(&self.pose.rotation.coords).all(|value| value.is_finite())
    }
}

impl Mechanism {
    pub fn rigid(mass: MassProperties, colliders: Vec<Collider>, fixed: bool) -> Self {
        Self { fixed, links: vec![Link { mass, colliders }] }
    }

    pub fn root(&self) -> &Link {
        &self.links[LinkId::ROOT.0]
    }

    /// World from `link` after coasting for `ahead_s`: its centre of mass on a straight line,
    /// and its angular velocity held.
    pub fn coasted_pose(&self, state: &BodyState, link: LinkId, ahead_s: f64) -> Pose {
        let com_link = self.links[link.0].mass.com_m;
        let (com, com_velocity) = state.point(com_link);
        let rotation = crate::Quat::new(state.angular_velocity_world * ahead_s) * state.pose.rotation;
        Pose::from_parts((com + com_velocity * ahead_s - rotation * com_link).into(), rotation)
    }
}
