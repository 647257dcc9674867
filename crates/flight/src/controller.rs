//! Astrobee's PID controller.

use crate::{Gains, Waypoint};
use lodestone_physics::{BodyState, MassProperties, Pose, Quat, Vec3, Wrench, angle_between};
use serde::{Deserialize, Serialize};

/// Where the body's origin should be. Linear parts are in world axes, angular parts in its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setpoint {
    pub pose: Pose,
    pub velocity: Vec3,
    pub accel: Vec3,
    pub omega: Vec3,
    pub alpha: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrackingError {
    pub position_m: f64,
    pub attitude_rad: f64,
    pub velocity_m_s: f64,
    pub omega_rad_s: f64,
}

impl Setpoint {
    pub fn at_rest(pose: Pose) -> Self {
        Self { pose, ..Self::default() }
    }

    /// Carried forward at its accelerations.
    pub(crate) fn after(&self, seconds: f64) -> Self {
        let travel = |rate: Vec3, accel: Vec3| (rate + accel * (0.5 * seconds)) * seconds;
        let position = self.pose.translation.vector + travel(self.velocity, self.accel);
        Self {
            pose: Pose::from_parts(position.into(), self.pose.rotation * Quat::new(travel(self.omega, self.alpha))),
            velocity: self.velocity + self.accel * seconds,
            omega: self.omega + self.alpha * seconds,
            ..*self
        }
    }

    /// The error says what no flight could have.
    pub fn check(&self) -> Result<(), String> {
        let parts = [self.pose.translation.vector, self.velocity, self.accel, self.omega, self.alpha];
        match parts.iter().flatten().find(|value| Waypoint::check_coordinate(**value).is_err()) {
            Some(value) => {
                Err(format!("a setpoint's numbers must lie within ±{}, got {value}", Waypoint::MAX_COORDINATE_M))
            }
            None => Ok(()),
        }
    }

    pub fn error(&self, state: &BodyState) -> TrackingError {
        TrackingError {
            position_m: (self.pose.translation.vector - state.position()).norm(),
            attitude_rad: angle_between(&state.pose.rotation, &self.pose.rotation),
            velocity_m_s: (self.velocity - state.velocity_world).norm(),
            omega_rad_s: (self.pose.rotation * self.omega - state.angular_velocity_world).norm(),
        }
    }

    /// The wrench that keeps a body on this setpoint, in body axes about its centre of mass.
    pub(crate) fn feed_forward(&self, mass: &MassProperties) -> Wrench {
        wrench_for(mass, self.pose.rotation.inverse_transform_vector(&self.accel), self.omega, self.alpha)
    }
}

/// Newton and Euler, for an acceleration of the origin. Everything is in body axes.
fn wrench_for(mass: &MassProperties, accel: Vec3, omega: Vec3, alpha: Vec3) -> Wrench {
    let com_accel = accel + alpha.cross(&mass.com_m) + omega.cross(&omega.cross(&mass.com_m));
    let inertia = &mass.inertia_kg_m2;
    Wrench { force: com_accel * mass.mass_kg, torque: inertia * alpha + omega.cross(&(inertia * omega)) }
}

/// What the controller asks for, and why. It is in body axes, but for the errors in position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Demand {
    /// About the centre of mass.
    pub wrench: Wrench,
    pub accel: Vec3,
    pub alpha: Vec3,
    pub position_error: Vec3,
    /// About half the angle.
    pub attitude_error: Vec3,
    /// The integral terms, as accelerations.
    pub position_integral: Vec3,
    pub attitude_integral: Vec3,
}

/// The two integral terms, as accelerations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controller {
    linear: Vec3,
    angular: Vec3,
}

impl Controller {
    pub fn track(
        &mut self,
        gains: &Gains,
        mass: &MassProperties,
        target: &Setpoint,
        state: &BodyState,
        step_s: f64,
    ) -> Demand {
        let position_error = target.pose.translation.vector - state.position();
        let body_from_target = state.pose.rotation.inverse() * target.pose.rotation;
        // About half the angle, which Astrobee's gains allow for.
        let attitude_error = body_from_target.imag() * 1.0_f64.copysign(body_from_target.w);
        let omega = state.body_rate();

        let limited = |integral: Vec3, most: f64| integral.map(|part| part.clamp(-most, most));
        self.linear = limited(self.linear + position_error * (gains.pos_ki * step_s), gains.max_pos_integral_m_s2);
        self.angular = limited(self.angular + attitude_error * (gains.att_ki * step_s), gains.max_att_integral_rad_s2);

        let velocity_error = target.velocity - state.velocity_world;
        let accel = target.accel + position_error * gains.pos_kp + self.linear + velocity_error * gains.vel_kd;
        let omega_error = body_from_target * target.omega - omega;
        let alpha = body_from_target * target.alpha
            + attitude_error * gains.att_kp
            + self.angular
            + omega_error * gains.omega_kd;
        let accel = state.pose.rotation.inverse_transform_vector(&accel);
        let (wrench, position_integral, attitude_integral) =
            (wrench_for(mass, accel, omega, alpha), self.linear, self.angular);
        Demand { wrench, accel, alpha, position_error, attitude_error, position_integral, attitude_integral }
    }
}
