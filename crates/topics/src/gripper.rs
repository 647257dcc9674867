//! NASA's virtual joint for a perching arm's gripper, whose position is an opening in percent.

use lodestone_flight::GripperScale;
use lodestone_model::{Body, JointGoal};
use lodestone_physics::multibody::DriveMode;

/// The name of the virtual joint in `joint_states` and `joint_goals`.
pub const GRIPPER_JOINT: &str = "top_aft_gripper_joint";

/// A goal for the virtual joint is not a position within its range.
#[derive(Debug, thiserror::Error)]
#[error(
    "{GRIPPER_JOINT} takes a position: from -100 (shut) to 0 (open) as NASA's simulator does, or \
     a percentage above 0, up to 100"
)]
pub struct BadGripperGoal;

/// The virtual joint of one robot.
pub struct VirtualGripper<'a> {
    /// The name of the real joint that drives the fingers.
    driven_joint: &'a str,
    /// How the opening maps to the angle of that joint.
    pub scale: GripperScale,
}

impl<'a> VirtualGripper<'a> {
    /// Returns the virtual joint of a body that has a perching arm, and no real joint of that name.
    pub fn of(body: &'a Body) -> Option<Self> {
        let scale = body.vehicle()?.arm?.gripper_scale(&body.mechanism);
        let axes = &body.mechanism.linkage.axes;
        let is_name_free = axes.iter().all(|axis| axis.name != GRIPPER_JOINT);
        is_name_free.then(|| Self {
            driven_joint: &axes[scale.axis].name,
            scale,
        })
    }

    /// Returns the goal of the real joint, for a goal of the virtual one.
    pub fn goal(&self, mode: DriveMode, target: f64) -> Result<JointGoal, BadGripperGoal> {
        if mode == DriveMode::Free {
            return Ok(JointGoal::step(self.driven_joint, Some(mode), 0.0));
        }
        if mode != DriveMode::Position || !(-100.0..=100.0).contains(&target) {
            return Err(BadGripperGoal);
        }
        // NASA's hardware counts a goal from the open position, although it reports from the shut.
        let percent = if target > 0.0 { target } else { target + 100.0 };
        let angle_rad = self.scale.shut_rad + percent * self.scale.rad_per_percent;
        Ok(JointGoal::step(self.driven_joint, Some(mode), angle_rad))
    }
}
