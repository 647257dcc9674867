//! A body's state in the terms that plots show.

use lodestone_messages::geometry_msgs::{Pose, Twist};
use lodestone_physics::{Quat, Vec3};
use std::f64::consts::TAU;

pub fn rotation(pose: &Pose) -> Quat {
    let q = &pose.orientation;
    Quat::new_unchecked([q.x, q.y, q.z, q.w].into())
}

pub fn body_rate(pose: &Pose, twist_world: &Twist) -> Vec3 {
    let omega = &twist_world.angular;
    rotation(pose).inverse_transform_vector(&Vec3::new(omega.x, omega.y, omega.z))
}

/// Roll, pitch and yaw of one body, which go on past ±π without a jump.
#[derive(Clone, Copy, Default)]
pub struct Angles(Vec3);

impl Angles {
    pub fn follow(&mut self, pose: &Pose) -> [f64; 3] {
        let (roll, pitch, yaw) = rotation(pose).euler_angles();
        let nearest = |angle: f64, last: f64| {
            if last.is_finite() { angle + TAU * ((last - angle) / TAU * (1.0 - 1e-12)).round() } else { angle }
        };
        self.0 = Vec3::new(roll, pitch, yaw).zip_map(&self.0, nearest);
        self.0.into()
    }
}
