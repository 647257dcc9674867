//! The formation's attitude loop, which is as stiff at a long tick as at a short one.
//!
//! A command acts from the tick after it is given, and is held for a tick. When that delay is a fair share of the loop's
//! response time, the loop acts on the errors that it predicts for the moment when its command arrives.

use lodestone_physics::Vec3;
use serde::{Deserialize, Serialize};

/// Up to this many radians of the bandwidth in a tick, the delay can be ignored.
const NEGLIGIBLE_DELAY_RAD: f64 = 0.15;
/// The most radians of the bandwidth in a tick. At 1 the loop would have to cancel each error in two ticks.
pub const MAX_RAD_PER_TICK: f64 = 0.75;

/// Whether the tick is so long that the controller must look ahead.
pub fn delay_matters(bandwidth_rad_s: f64, step_s: f64) -> bool {
    bandwidth_rad_s * step_s > NEGLIGIBLE_DELAY_RAD
}

/// The plan less the estimate, for one member, in world axes.
pub struct AttitudeError {
    pub angle_rad: Vec3,
    pub rate_rad_s: Vec3,
}

/// What the loop remembers of one member. All is in world axes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AttitudeLoop {
    /// In the tick before.
    last_omega_rad_s: Option<Vec3>,
    /// The angular accelerations expected of the last command, which acts in this tick, and of the one before it.
    pending_rad_s2: Vec3,
    acted_rad_s2: Vec3,
}

impl AttitudeLoop {
    /// The angular acceleration to add to the plan's. Both poles are at the bandwidth, so a steady disturbance of
    /// α leaves an error of α / bandwidth².
    pub fn correction(
        &mut self,
        error: &AttitudeError,
        omega_rad_s: Vec3,
        planned_alpha_rad_s2: Vec3,
        bandwidth_rad_s: f64,
        step_s: f64,
    ) -> Vec3 {
        let last_omega_rad_s = self
            .last_omega_rad_s
            .replace(omega_rad_s)
            .unwrap_or(omega_rad_s);
        if !delay_matters(bandwidth_rad_s, step_s) {
            return (error.angle_rad * bandwidth_rad_s + error.rate_rad_s * 2.0) * bandwidth_rad_s;
        }
        // What the last tick showed beyond its command is a disturbance, and is taken to go on.
        let disturbance = (omega_rad_s - last_omega_rad_s) / step_s - self.acted_rad_s2;
        let error_alpha = planned_alpha_rad_s2 - self.pending_rad_s2 - disturbance;
        let angle_rad =
            error.angle_rad + error.rate_rad_s * step_s + error_alpha * (0.5 * step_s * step_s);
        let rate_rad_s = error.rate_rad_s + error_alpha * step_s;
        // These put both poles of the sampled loop at 1 − bandwidth · step.
        let stiffness = bandwidth_rad_s * bandwidth_rad_s;
        let damping = 2.0 * bandwidth_rad_s - 0.5 * stiffness * step_s;
        angle_rad * stiffness + rate_rad_s * damping
    }

    /// Notes what the command just given should bring about, within the limits of the wheels.
    pub fn expect(&mut self, alpha_rad_s2: Vec3) {
        self.acted_rad_s2 = std::mem::replace(&mut self.pending_rad_s2, alpha_rad_s2);
    }
}
