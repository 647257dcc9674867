//! The formation's attitude loop, which is as stiff at a long tick as at a short one.
//!
//! A command acts from the tick after it is given, and is held for a tick. When that delay is a
//! fair share of the loop's response time, the loop acts on the errors that it predicts for the
//! moment when its command arrives.

use super::path::MemberError;
use lodestone_physics::Vec3;
use serde::{Deserialize, Serialize};

/// Up to this many radians of the bandwidth in a tick, the delay can be ignored.
const NEGLIGIBLE_DELAY_RAD: f64 = 0.15;
/// The greatest product of bandwidth and tick. At 1, the loop would have to cancel each error in
/// two ticks.
pub const MAX_RAD_PER_TICK: f64 = 0.75;

/// Returns whether the tick is so long that the controller must look ahead.
pub fn delay_matters(bandwidth_rad_s: f64, step_s: f64) -> bool {
    bandwidth_rad_s * step_s > NEGLIGIBLE_DELAY_RAD
}

/// A PD loop for one member's attitude, with what it needs to predict. Vectors are in world axes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AttitudeLoop {
    /// The member's angular velocity in the tick before.
    last_omega_rad_s: Option<Vec3>,
    /// The angular acceleration expected of the last command, which acts in this tick.
    pending_rad_s2: Vec3,
    /// The angular acceleration expected of the command before the last.
    acted_rad_s2: Vec3,
}

impl AttitudeLoop {
    /// Returns the angular acceleration to add to the plan's. Both poles are at the bandwidth, so a
    /// steady disturbance of α leaves an error of α / bandwidth².
    pub fn correction(
        &mut self,
        error: &MemberError,
        omega_rad_s: Vec3,
        planned_alpha_rad_s2: Vec3,
        bandwidth_rad_s: f64,
        step_s: f64,
    ) -> Vec3 {
        let last_omega_rad_s = self.last_omega_rad_s.unwrap_or(omega_rad_s);
        self.last_omega_rad_s = Some(omega_rad_s);
        if !delay_matters(bandwidth_rad_s, step_s) {
            return (error.attitude * bandwidth_rad_s + error.omega * 2.0) * bandwidth_rad_s;
        }
        // What the last tick showed beyond its command is a disturbance, and is taken to go on.
        let disturbance = (omega_rad_s - last_omega_rad_s) / step_s - self.acted_rad_s2;
        let error_alpha = planned_alpha_rad_s2 - self.pending_rad_s2 - disturbance;
        let angle_rad =
            error.attitude + error.omega * step_s + error_alpha * (0.5 * step_s * step_s);
        let rate_rad_s = error.omega + error_alpha * step_s;
        // These put both poles of the sampled loop at 1 − bandwidth · step.
        let stiffness = bandwidth_rad_s * bandwidth_rad_s;
        let damping = 2.0 * bandwidth_rad_s - 0.5 * stiffness * step_s;
        angle_rad * stiffness + rate_rad_s * damping
    }

    /// Notes what the command just given should bring about, within the limits of the wheels.
    pub fn expect(&mut self, alpha_rad_s2: Vec3) {
        self.acted_rad_s2 = self.pending_rad_s2;
        self.pending_rad_s2 = alpha_rad_s2;
    }
}
