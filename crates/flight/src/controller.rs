//! Astrobee's PID controller.

use crate::setpoint::wrench_for;
use crate::{Gains, Setpoint};
use lodestone_physics::{BodyState, MassProperties, Vec3, Wrench};
use serde::{Deserialize, Serialize};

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
        self.linear = limited(
            self.linear + position_error * (gains.pos_ki * step_s),
            gains.max_pos_integral_m_s2,
        );
        self.angular = limited(
            self.angular + attitude_error * (gains.att_ki * step_s),
            gains.max_att_integral_rad_s2,
        );

        let velocity_error = target.velocity - state.velocity_world;
        let accel = target.accel
            + position_error * gains.pos_kp
            + self.linear
            + velocity_error * gains.vel_kd;
        let omega_error = body_from_target * target.omega - omega;
        let alpha = body_from_target * target.alpha
            + attitude_error * gains.att_kp
            + self.angular
            + omega_error * gains.omega_kd;
        let accel = state.pose.rotation.inverse_transform_vector(&accel);
        let (wrench, position_integral, attitude_integral) = (
            wrench_for(mass, accel, omega, alpha),
            self.linear,
            self.angular,
        );
        Demand {
            wrench,
            accel,
            alpha,
            position_error,
            attitude_error,
            position_integral,
            attitude_integral,
        }
    }
}
