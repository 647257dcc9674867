//! A body's state in the terms that plots show.

use lodestone_messages::geometry_msgs::{Pose, Twist};
use lodestone_physics::Vec3;
use lodestone_topics::inputs::{recorded_rotation, vector};
use std::f64::consts::TAU;

pub fn body_rate(pose: &Pose, twist_world: &Twist) -> Vec3 {
    recorded_rotation(pose).inverse_transform_vector(&vector(&twist_world.angular))
}

/// Roll, pitch and yaw of one body, which go on past ±π without a jump.
#[derive(Clone, Copy, Default)]
pub struct Angles(Vec3);

impl Angles {
    pub fn follow(&mut self, pose: &Pose) -> [f64; 3] {
        let (roll, pitch, yaw) = recorded_rotation(pose).euler_angles();
        let nearest = |angle: f64, last: f64| {
            if last.is_finite() {
                angle + TAU * ((last - angle) / TAU * (1.0 - 1e-12)).round()
            } else {
                angle
            }
        };
        self.0 = Vec3::new(roll, pitch, yaw).zip_map(&self.0, nearest);
        self.0.into()
    }
}
