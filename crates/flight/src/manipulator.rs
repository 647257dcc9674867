//! Resolved-rate control of an arm: joint goals that move its tip at a wanted velocity.

use lodestone_physics::step::Axes;
use lodestone_physics::{BodyState, LinkId, LinkState, Mechanism, Pose, Vec3};
use nalgebra::{Matrix6, Matrix6xX, Vector6};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The damping of the least squares, which keeps joints from racing near a singular pose.
const DAMPING: f64 = 1e-6;

/// An arm whose tip can be moved at a commanded velocity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manipulator {
    /// The indices of the arm's joint axes in its mechanism.
    pub axes: Vec<usize>,
    /// The link that carries the tip, and the tip's pose in that link's frame.
    pub tip: (LinkId, Pose),
    /// The index of the mechanism's input that engages the brakes.
    pub brakes: Option<usize>,
    /// The greatest speed of the tip.
    pub max_speed_m_s: f64,
    /// The greatest rate of any joint.
    pub max_rate_rad_s: f64,
    /// The joint goals wait while any joint lags further than this, so that a blocked arm does not
    /// wind up.
    pub max_lag_rad: f64,
}

/// A command for a manipulator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ManipulatorCommand {
    /// Move the tip at a constant velocity.
    Move {
        /// The tip's linear velocity.
        velocity_m_s: Vec3,
        /// The tip's angular velocity.
        rate_rad_s: Vec3,
        /// Whether the velocities are in the world's axes or the tip's.
        axes: Axes,
        /// How long to move for, after which the servos hold.
        for_s: Option<f64>,
    },
    /// Stop moving, and change to this mode.
    Mode(ManipulatorMode),
}

/// What a manipulator's joints do while it is not being moved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ManipulatorMode {
    /// The servos hold the joints where they are.
    Hold,
    /// The servos are off, and the brakes are on.
    Brake,
    /// The servos and the brakes are off.
    Limp,
}

impl Manipulator {
    /// Moves the joints of `goal` on by one step, using the damped least-squares inverse of the
    /// Jacobian. At a limit of speed or travel the tip slows, and keeps its direction.
    pub fn advance(
        &self,
        mechanism: &Mechanism,
        goal: &mut BodyState,
        [velocity, rate]: [Vec3; 2],
        axes: Axes,
        step_s: f64,
    ) {
        let (jacobian, tip) = self.jacobian(mechanism, goal);
        let tip_twist = if axes == Axes::World {
            stacked(velocity, rate)
        } else {
            stacked(tip.rotation * velocity, tip.rotation * rate)
        };
        let damped = &jacobian * jacobian.transpose() + Matrix6::identity() * DAMPING;
        let Some(multipliers) = damped.lu().solve(&tip_twist) else {
            return;
        };
        let joint_rates = jacobian.transpose() * multipliers;
        let slowdown = (velocity.norm() / self.max_speed_m_s)
            .max(joint_rates.amax() / self.max_rate_rad_s)
            .max(1.0);

        let mut positions = Vec::with_capacity(self.axes.len());
        for (&axis, &joint_rate) in self.axes.iter().zip(&joint_rates) {
            let position = goal.linkage.joints[axis].position + joint_rate * step_s / slowdown;
            if let Some([min, max]) = mechanism.linkage.axes[axis].limits
                && (position < min && joint_rate < 0.0 || position > max && joint_rate > 0.0)
            {
                return;
            }
            positions.push(position);
        }
        for (&axis, position) in self.axes.iter().zip(positions) {
            goal.linkage.joints[axis].position = position;
        }
    }

    /// Returns the tip's Jacobian in world axes, and the tip's pose. It leaves `state` at rest.
    fn jacobian(&self, mechanism: &Mechanism, state: &mut BodyState) -> (Matrix6xX<f64>, Pose) {
        state.velocity_world = Vec3::zeros();
        state.angular_velocity_world = Vec3::zeros();
        for joint in &mut state.linkage.joints {
            joint.velocity = 0.0;
        }
        let (LinkId(tip_link), link_from_tip) = self.tip;
        let mut jacobian = Matrix6xX::zeros(self.axes.len());
        let mut tip = LinkState::default();
        for (column, &axis) in self.axes.iter().enumerate() {
            state.linkage.joints[axis].velocity = 1.0;
            tip = mechanism.link_states(state)[tip_link].attached_frame(&link_from_tip);
            jacobian.set_column(column, &stacked(tip.velocity, tip.omega));
            state.linkage.joints[axis].velocity = 0.0;
        }
        (jacobian, tip.pose)
    }
}

fn stacked(linear: Vec3, angular: Vec3) -> Vector6<f64> {
    Vector6::from_iterator(linear.iter().chain(&angular).copied())
}
