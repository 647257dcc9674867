//! Reaction wheels.

use crate::Vec3;
use serde::{Deserialize, Serialize};

/// Mounted on a body's root link, whose mass properties include it. It has no friction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    pub axis: Vec3,
    pub max_torque_n_m: f64,
    pub max_momentum_n_m_s: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WheelState {
    pub momentum_n_m_s: f64,
    /// As commanded, on the wheel. The body feels the opposite.
    pub command_n_m: f64,
}

impl Wheel {
    /// The mean over the next `step_s` of as much of the command as its limits allow.
    pub fn torque_n_m(&self, state: &WheelState, step_s: f64) -> f64 {
        let [least, most] = [-1.0, 1.0]
            .map(|sign| (sign * self.max_momentum_n_m_s - state.momentum_n_m_s) / step_s);
        state
            .command_n_m
            .clamp(-self.max_torque_n_m, self.max_torque_n_m)
            .clamp(least, most)
    }

    /// The share of the next `step_s` after which it reaches its limit of momentum, if that is well inside the step.
    pub fn share_until_full(&self, state: &WheelState, step_s: f64) -> Option<f64> {
        let torque_n_m = state
            .command_n_m
            .clamp(-self.max_torque_n_m, self.max_torque_n_m);
        Some(self.torque_n_m(state, step_s) / torque_n_m)
            .filter(|share| (1e-12..1.0).contains(share))
    }

    pub fn is_clipped(&self, state: &WheelState, step_s: f64) -> bool {
        (self.torque_n_m(state, step_s) - state.command_n_m).abs() > 1e-9 * self.max_torque_n_m
    }

    /// Of all of them, in link axes.
    pub fn momentum(wheels: &[Self], states: &[WheelState]) -> Vec3 {
        wheels
            .iter()
            .zip(states)
            .map(|(wheel, state)| wheel.axis * state.momentum_n_m_s)
            .sum()
    }
}
