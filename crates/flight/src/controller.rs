//! Astrobee's PID controller.

use crate::setpoint::wrench_for;
use crate::{PidGains, Setpoint};
use lodestone_physics::{BodyState, MassProperties, Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// The wrench that the PID controller asks for, with the terms that led to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ControlOutput {
    /// The wrench in body axes, about the centre of mass.
    pub wrench: Wrench,
    /// The commanded acceleration in m/s², in body axes.
    pub accel: Vec3,
    /// The commanded angular acceleration in rad/s², in body axes.
    pub alpha: Vec3,
    /// The setpoint's position less the robot's in metres, in world axes.
    pub position_error: Vec3,
    /// The vector part of the error quaternion, which is about half the angle, in body axes.
    pub attitude_error: Vec3,
    /// The position loop's integral term in m/s², in world axes.
    pub position_integral: Vec3,
    /// The attitude loop's integral term in rad/s², in body axes.
    pub attitude_integral: Vec3,
}

/// A PID controller of position and attitude, with feed-forward. Its state is its two integral
/// terms, as accelerations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PidController {
    position_integral: Vec3,
    attitude_integral: Vec3,
}

impl PidController {
    /// Returns the wrench that takes `state` toward `target`, and integrates the errors over
    /// `step_s`.
    pub fn track(
        &mut self,
        gains: &PidGains,
        mass: &MassProperties,
        target: &Setpoint,
        state: &BodyState,
        step_s: f64,
    ) -> ControlOutput {
        let position_error = target.pose.translation.vector - state.position();
        let body_from_target = state.pose.rotation.inverse() * target.pose.rotation;
        // About half the angle, which Astrobee's gains allow for.
        let attitude_error = body_from_target.imag() * 1.0_f64.copysign(body_from_target.w);
        let omega = state.body_rate();

        let clamped = |integral: Vec3, max: f64| integral.map(|part| part.clamp(-max, max));
        let linear = self.position_integral + position_error * (gains.pos_ki * step_s);
        let angular = self.attitude_integral + attitude_error * (gains.att_ki * step_s);
        self.position_integral = clamped(linear, gains.max_pos_integral_m_s2);
        self.attitude_integral = clamped(angular, gains.max_att_integral_rad_s2);

        let velocity_error = target.velocity - state.velocity_world;
        let accel_world = target.accel
            + position_error * gains.pos_kp
            + self.position_integral
            + velocity_error * gains.vel_kd;
        let omega_error = body_from_target * target.omega - omega;
        let alpha = body_from_target * target.alpha
            + attitude_error * gains.att_kp
            + self.attitude_integral
            + omega_error * gains.omega_kd;
        let accel_body = state.pose.rotation.inverse_transform_vector(&accel_world);
        ControlOutput {
            wrench: wrench_for(mass, accel_body, omega, alpha),
            accel: accel_body,
            alpha,
            position_error,
            attitude_error,
            position_integral: self.position_integral,
            attitude_integral: self.attitude_integral,
        }
    }
}
