//! Fits a trapezoid to the flight mode, and to what the fans can give this inertia.

use crate::trapezoid::{Limits, Trapezoid};
use crate::{FlightMode, Vehicle};
use lodestone_physics::{BodyState, MassProperties, Pose, Wrench};

/// Whether a plan may take the robot to be at rest: the thrust that plans leave spare would stop it
/// within the distance and angle at which a move counts as settled.
pub fn can_depart(vehicle: &Vehicle, mass: &MassProperties, state: &BodyState) -> bool {
    let planning = &vehicle.params.planner;
    let (velocity, omega) = (state.pose.rotation.inverse_transform_vector(&state.velocity_world), state.body_rate());
    let momentum = Wrench { force: velocity * mass.mass_kg, torque: mass.inertia_kg_m2 * omega };
    let spare = (1.0 - planning.fan_share).max(0.1);
    let stop_s =
        1.0 / (spare * vehicle.allocator.capacity(&vehicle.fans, &state.fans.speeds_rad_s, &(momentum * -1.0)));
    // The controller takes about a second over it, however much thrust there is.
    let coast_s = stop_s.max(1.0);
    velocity.norm() * coast_s <= planning.settled_m && omega.norm() * coast_s <= planning.settled_rad
}

/// `None` if the fans can give nothing in some direction that the move needs.
pub fn plan(vehicle: &Vehicle, mass: &MassProperties, mode: &FlightMode, from: Pose, to: Pose) -> Option<Trapezoid> {
    let planning = &vehicle.params.planner;
    let speeds = vehicle.fans.steady(mode.gear).speeds_rad_s;
    // The greatest wrench of a plan, as a multiple of what it may use; 1 if it is within that.
    let excess = |plan: &Trapezoid| {
        let wrenches = plan
            .survey()
            .into_iter()
            .map(|setpoint| setpoint.feed_forward(mass).shifted(vehicle.mass.com_m - mass.com_m));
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
