//! Resolved-rate control of an arm: joint goals that move its tip at a wanted velocity.

use lodestone_physics::step::Axes;
use lodestone_physics::{BodyState, LinkId, LinkState, Mechanism, Pose, Vec3};
use nalgebra::{Matrix6, Matrix6xX, Vector6};
use serde::{Deserialize, Serialize};

/// Of the least squares, so that joints do not race near a singular pose.
const DAMPING: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manipulator {
    pub axes: Vec<usize>,
    pub tip: (LinkId, Pose),
    /// The input that engages its brakes.
    pub brakes: Option<usize>,
    /// Of the tip, and of any joint.
    pub max_speed_m_s: f64,
    pub max_rate_rad_s: f64,
    /// The goals wait while any joint is further than this behind, so that a blocked arm does not wind up.
    pub max_lag_rad: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ManipulatorOrder {
    /// In the world's axes, or the tip's. After `for_s` the servos hold.
    Move {
        velocity_m_s: Vec3,
        rate_rad_s: Vec3,
        axes: Axes,
        for_s: Option<f64>,
    },
    Mode(ManipulatorMode),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ManipulatorMode {
    Hold,
    /// The servos are off, and the brakes are on.
    Brake,
    /// Both are off.
    Limp,
}

impl Manipulator {
    /// Moves the joints of `goal` on by one step. At a limit of speed or travel the tip slows, and keeps its direction.
    pub fn advance(
        &self,
        mechanism: &Mechanism,
        goal: &mut BodyState,
        [velocity, rate]: [Vec3; 2],
        axes: Axes,
        step_s: f64,
    ) {
        (goal.velocity_world, goal.angular_velocity_world) = Default::default();
        goal.linkage
            .joints
            .iter_mut()
            .for_each(|joint| joint.velocity = 0.0);
        let (mut slopes, mut tip) = (Matrix6xX::zeros(self.axes.len()), LinkState::default());
        for (column, &axis) in self.axes.iter().enumerate() {
            goal.linkage.joints[axis].velocity = 1.0;
            tip = mechanism.link_states(goal)[self.tip.0.0].carried(&self.tip.1);
            slopes.set_column(column, &stacked(tip.velocity, tip.omega));
            goal.linkage.joints[axis].velocity = 0.0;
        }
        let in_world = |own: Vec3| {
            if axes == Axes::World {
                own
            } else {
                tip.pose.rotation * own
            }
        };
        let weights = (&slopes * slopes.transpose() + Matrix6::identity() * DAMPING).lu();
        let Some(pull) = weights.solve(&stacked(in_world(velocity), in_world(rate))) else {
            return;
        };
        let rates = slopes.transpose() * pull;
        let excess = (velocity.norm() / self.max_speed_m_s)
            .max(rates.amax() / self.max_rate_rad_s)
            .max(1.0);
        let next = |column: usize| {
            goal.linkage.joints[self.axes[column]].position + rates[column] * step_s / excess
        };
        let positions = Vec::from_iter((0..self.axes.len()).map(next));
        let passes_limit = |(column, &axis): (usize, &usize)| {
            mechanism.linkage.axes[axis]
                .limits
                .is_some_and(|[least, most]| {
                    positions[column] < least && rates[column] < 0.0
                        || positions[column] > most && rates[column] > 0.0
                })
        };
        if !self.axes.iter().enumerate().any(passes_limit) {
            self.axes
                .iter()
                .zip(positions)
                .for_each(|(&axis, own)| goal.linkage.joints[axis].position = own);
        }
    }
}

fn stacked(linear: Vec3, angular: Vec3) -> Vector6<f64> {
    Vector6::from_iterator(linear.iter().chain(&angular).copied())
}
