//! The charts of a body's position, attitude and rates, which every report has.

use super::collector::{ChartCollector, ChartKind::*};
use crate::motion::{UnwrappedAngles, body_rate};
use lodestone_messages::geometry_msgs::{Pose, Twist};
use lodestone_physics::Vec3;
use lodestone_topics::inputs::vector;

/// What the charts of one body's motion remember from sample to sample.
#[derive(Default)]
pub struct MotionCharts {
    angles: UnwrappedAngles,
    start_position_m: Option<Vec3>,
}

impl MotionCharts {
    /// Adds the body's next state to the charts of `group`. The twist is in world axes.
    pub fn add(&mut self, charts: &mut ChartCollector, group: usize, pose: &Pose, twist: &Twist) {
        let position = Vec3::new(pose.position.x, pose.position.y, pose.position.z);
        let displacement = position - *self.start_position_m.get_or_insert(position);
        charts.add(group, Position, position.as_slice());
        charts.add(group, Displacement, displacement.as_slice());
        charts.add(group, Attitude, &self.angles.update(pose));
        charts.add(group, Velocity, vector(&twist.linear).as_slice());
        charts.add(group, BodyRates, body_rate(pose, twist).as_slice());
    }
}
