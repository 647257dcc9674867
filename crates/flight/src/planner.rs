//! Fits a trapezoid to the flight mode, and to what the fans can give this inertia.

use crate::trapezoid::{Limits, Trapezoid};
use crate::{FlightMode, Vehicle};
use lodestone_physics::Pose;

/// `None` if the fans can give nothing in some direction that the move needs.
pub fn plan(vehicle: &Vehicle, mode: &FlightMode, from: Pose, to: Pose) -> Option<Trapezoid> {
    let planning = &vehicle.params.planner;
    let speeds = vehicle.fans.steady(mode.gear).speeds_rad_s;
    // The greatest wrench of a plan, as a multiple of what it may use; 1 if it is within that.
    let excess = |plan: &Trapezoid| {
        let wrenches = plan.survey().into_iter().map(|setpoint| setpoint.feed_forward(&vehicle.mass));
        let capacities = wrenches.map(|wrench| vehicle.allocator.capacity(&vehicle.fans, &speeds, &wrench));
        capacities.map(|capacity| 1.0 / (capacity * planning.fan_share)).fold(1.0, f64::max)
    };
    let mut line = Limits { speed: mode.max_velocity_m_s, accel: mode.max_accel_m_s2 * planning.accel_share };
    let mut turn = Limits { speed: mode.max_omega_rad_s, accel: mode.max_alpha_rad_s2 * planning.accel_share };

    // Each alone first, so that a hard turn does not slow the cruise of a long line.
    line.accel /= excess(&Trapezoid::new(from, Pose { rotation: from.rotation, ..to }, line, turn));
    turn.accel /= excess(&Trapezoid::new(from, Pose { rotation: to.rotation, ..from }, line, turn));
    // Slowing a whole move k times divides every wrench by k², gyroscopic torque included.
    let slower = excess(&Trapezoid::new(from, to, line, turn)).sqrt();
    let plan = Trapezoid::new(from, to, line.slowed(slower), turn.slowed(slower));
    (plan.duration_s.is_finite() && line.accel > 0.0 && turn.accel > 0.0).then_some(plan)
}
