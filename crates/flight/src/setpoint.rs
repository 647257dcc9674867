//! Where a robot should be at one instant, and how far it is from that.

use lodestone_physics::{BodyState, MassProperties, Pose, Quat, Vec3, Wrench, angle_between};
use serde::{Deserialize, Serialize};

/// Beyond this a coordinate is surely a mistake, and a move would take months.
pub(crate) const MAX_COORDINATE_M: f64 = 1e6;

/// The pose and the motion that a body's origin should have at one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setpoint {
    /// The pose in the world.
    pub pose: Pose,
    /// The velocity in m/s, in world axes.
    pub velocity: Vec3,
    /// The acceleration in m/s², in world axes.
    pub accel: Vec3,
    /// The angular velocity in rad/s, in the setpoint's own axes.
    pub omega: Vec3,
    /// The angular acceleration in rad/s², in the setpoint's own axes.
    pub alpha: Vec3,
}

/// The sizes of the differences between a setpoint and a body's state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrackingError {
    /// The distance between the two positions.
    pub position_m: f64,
    /// The angle between the two attitudes.
    pub attitude_rad: f64,
    /// The size of the difference in velocity.
    pub velocity_m_s: f64,
    /// The size of the difference in angular velocity.
    pub omega_rad_s: f64,
}

/// A setpoint holds a number that no flight could have.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a setpoint's numbers must lie within ±{MAX_COORDINATE_M}, got {value}")]
pub struct BadSetpoint {
    /// The first number that is out of bounds.
    pub value: f64,
}

impl Setpoint {
    /// Returns the setpoint that holds `pose`.
    pub fn at_rest(pose: Pose) -> Self {
        Self {
            pose,
            ..Self::default()
        }
    }

    /// Returns this setpoint extrapolated by `seconds`, at constant accelerations.
    pub(crate) fn after(&self, seconds: f64) -> Self {
        let travel = |rate: Vec3, accel: Vec3| (rate + accel * (0.5 * seconds)) * seconds;
        let position = self.pose.translation.vector + travel(self.velocity, self.accel);
        let rotation = self.pose.rotation * Quat::new(travel(self.omega, self.alpha));
        Self {
            pose: Pose::from_parts(position.into(), rotation),
            velocity: self.velocity + self.accel * seconds,
            omega: self.omega + self.alpha * seconds,
            ..*self
        }
    }

    /// Checks that every number is one that a flight could have.
    pub fn check(&self) -> Result<(), BadSetpoint> {
        let parts = [
            self.pose.translation.vector,
            self.velocity,
            self.accel,
            self.omega,
            self.alpha,
        ];
        match parts.iter().flatten().find(|value| !is_in_bounds(**value)) {
            Some(&value) => Err(BadSetpoint { value }),
            None => Ok(()),
        }
    }

    /// Returns how far `state` is from this setpoint.
    pub fn error(&self, state: &BodyState) -> TrackingError {
        TrackingError {
            position_m: (self.pose.translation.vector - state.position()).norm(),
            attitude_rad: angle_between(&state.pose.rotation, &self.pose.rotation),
            velocity_m_s: (self.velocity - state.velocity_world).norm(),
            omega_rad_s: (self.pose.rotation * self.omega - state.angular_velocity_world).norm(),
        }
    }

    /// Returns the wrench that keeps a body on this setpoint, in body axes about its centre of
    /// mass.
    pub(crate) fn feed_forward(&self, mass: &MassProperties) -> Wrench {
        let accel_body = self.pose.rotation.inverse_transform_vector(&self.accel);
        wrench_for(mass, accel_body, self.omega, self.alpha)
    }
}

/// Returns the wrench about the centre of mass that gives the body's origin the acceleration
/// `accel`, by the Newton-Euler equations. Everything is in body axes.
pub(crate) fn wrench_for(mass: &MassProperties, accel: Vec3, omega: Vec3, alpha: Vec3) -> Wrench {
    let com_accel = accel + alpha.cross(&mass.com_m) + omega.cross(&omega.cross(&mass.com_m));
    let inertia = &mass.inertia_kg_m2;
    Wrench {
        force: com_accel * mass.mass_kg,
        torque: inertia * alpha + omega.cross(&(inertia * omega)),
    }
}

/// Returns whether `value` is a number within ±[`MAX_COORDINATE_M`].
pub(crate) fn is_in_bounds(value: f64) -> bool {
    value.abs() <= MAX_COORDINATE_M
}
