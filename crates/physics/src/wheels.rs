//! Reaction wheels, with limits on their torque and their momentum.

use crate::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A frictionless reaction wheel on a body's root link, whose mass properties include it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    /// The unit vector about which the wheel spins, in link axes.
    #[schemars(with = "[f64; 3]")]
    pub axis: Vec3,
    /// The greatest torque of the wheel's motor.
    pub max_torque_n_m: f64,
    /// The angular momentum at which the wheel saturates.
    pub max_momentum_n_m_s: f64,
}

/// The momentum of a reaction wheel, and its command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WheelState {
    /// The wheel's angular momentum about its axis.
    pub momentum_n_m_s: f64,
    /// The commanded torque on the wheel. The body feels the opposite.
    pub command_n_m: f64,
}

impl Wheel {
    /// Returns the mean torque on the wheel over the next `step_s`: as much of the command as its
    /// limits allow.
    pub fn torque_n_m(&self, state: &WheelState, step_s: f64) -> f64 {
        let min_n_m = (-self.max_momentum_n_m_s - state.momentum_n_m_s) / step_s;
        let max_n_m = (self.max_momentum_n_m_s - state.momentum_n_m_s) / step_s;
        self.motor_torque_n_m(state).clamp(min_n_m, max_n_m)
    }

    /// Returns the commanded torque, clamped to what the motor can give.
    fn motor_torque_n_m(&self, state: &WheelState) -> f64 {
        let max_n_m = self.max_torque_n_m;
        state.command_n_m.clamp(-max_n_m, max_n_m)
    }

    /// Returns the fraction of the next `step_s` after which the wheel saturates, if that is well
    /// inside the step.
    pub fn fraction_until_saturated(&self, state: &WheelState, step_s: f64) -> Option<f64> {
        let fraction = self.torque_n_m(state, step_s) / self.motor_torque_n_m(state);
        (1e-12..1.0).contains(&fraction).then_some(fraction)
    }

    /// Returns whether a limit keeps the wheel from its commanded torque over the next `step_s`.
    pub fn is_clipped(&self, state: &WheelState, step_s: f64) -> bool {
        (self.torque_n_m(state, step_s) - state.command_n_m).abs() > 1e-9 * self.max_torque_n_m
    }

    /// Returns the total angular momentum of `wheels`, in link axes.
    pub fn momentum(wheels: &[Self], states: &[WheelState]) -> Vec3 {
        wheels
            .iter()
            .zip(states)
            .map(|(wheel, state)| wheel.axis * state.momentum_n_m_s)
            .sum()
    }
}
