//! Where a robot should be at one instant, and how far it is from that.

use lodestone_physics::{BodyState, MassProperties, Pose, Quat, Vec3, Wrench, angle_between};
use serde::{Deserialize, Serialize};

/// Beyond this a coordinate is surely a mistake, and a move would take months.
pub(crate) const MAX_COORDINATE_M: f64 = 1e6;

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
        Self {
            pose,
            ..Self::default()
        }
    }

    /// Carried forward at its accelerations.
    pub(crate) fn after(&self, seconds: f64) -> Self {
        let travel = |rate: Vec3, accel: Vec3| (rate + accel * (0.5 * seconds)) * seconds;
        let position = self.pose.translation.vector + travel(self.velocity, self.accel);
        Self {
            pose: Pose::from_parts(
                position.into(),
                self.pose.rotation * Quat::new(travel(self.omega, self.alpha)),
            ),
            velocity: self.velocity + self.accel * seconds,
            omega: self.omega + self.alpha * seconds,
            ..*self
        }
    }

    /// The error says what no flight could have.
    pub fn check(&self) -> Result<(), String> {
        let parts = [
            self.pose.translation.vector,
            self.velocity,
            self.accel,
            self.omega,
            self.alpha,
        ];
        match parts.iter().flatten().find(|value| !is_in_bounds(**value)) {
            Some(value) => Err(format!(
                "a setpoint's numbers must lie within ±{MAX_COORDINATE_M}, got {value}"
            )),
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
        wrench_for(
            mass,
            self.pose.rotation.inverse_transform_vector(&self.accel),
            self.omega,
            self.alpha,
        )
    }
}

/// Newton and Euler, for an acceleration of the origin. Everything is in body axes.
pub(crate) fn wrench_for(mass: &MassProperties, accel: Vec3, omega: Vec3, alpha: Vec3) -> Wrench {
    let com_accel = accel + alpha.cross(&mass.com_m) + omega.cross(&omega.cross(&mass.com_m));
    let inertia = &mass.inertia_kg_m2;
    Wrench {
        force: com_accel * mass.mass_kg,
        torque: inertia * alpha + omega.cross(&(inertia * omega)),
    }
}

pub(crate) fn is_in_bounds(value: f64) -> bool {
    value.abs() <= MAX_COORDINATE_M
}
