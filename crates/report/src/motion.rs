//! Converts a body's recorded state to the quantities that plots show.

use lodestone_messages::geometry_msgs::{Pose, Twist};
use lodestone_physics::Vec3;
use lodestone_topics::inputs::{recorded_rotation, vector};
use std::f64::consts::TAU;

/// Returns a body's angular velocity in its own axes, in rad/s.
pub fn body_rate(pose: &Pose, twist_world: &Twist) -> Vec3 {
    recorded_rotation(pose).inverse_transform_vector(&vector(&twist_world.angular))
}

/// The roll, pitch and yaw of one body, which go on past ±π without a jump.
#[derive(Clone, Copy, Default)]
pub struct UnwrappedAngles(Vec3);

impl UnwrappedAngles {
    /// Returns the roll, pitch and yaw of the next pose, each within half a turn of its last value.
    pub fn update(&mut self, pose: &Pose) -> [f64; 3] {
        let (roll, pitch, yaw) = recorded_rotation(pose).euler_angles();
        let nearest = |angle: f64, previous: f64| {
            if previous.is_finite() {
                // The factor just under 1 keeps a step of exactly half a turn as it is.
                angle + TAU * ((previous - angle) / TAU * (1.0 - 1e-12)).round()
            } else {
                angle
            }
        };
        self.0 = Vec3::new(roll, pitch, yaw).zip_map(&self.0, nearest);
        self.0.into()
    }
}
