//! The filters of a satellite that has only coils: an attitude from a gyro and a star tracker, and
//! an offset from a neighbour by ranging.
//!
//! Coils give accelerations far below an accelerometer's noise. So the offset is predicted from the
//! forces that were commanded, and the accelerometer is believed only when it feels a jolt. Every
//! noise is taken to be the same along each axis, so one small covariance serves all three.

use super::ImuSample;
use crate::SensorParams;
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::{Mat3, Quat, Vec3, rotation_vector};
use nalgebra::Matrix2;
use serde::{Deserialize, Serialize};

/// A reading that is this many standard deviations from what was expected is no noise.
const SURPRISE_SIGMAS: f64 = 6.0;
/// The time over which the accelerometer's bias is averaged.
const BIAS_AVERAGING_S: f64 = 100.0;
/// The white noise in a commanded acceleration, as a share of it in √s.
const FORCE_NOISE_SHARE: f64 = 0.02;
/// The white noise in the acceleration of a satellite that commands none, in m/s^1.5.
const LEAST_ACCEL_NOISE: f64 = 3e-7;
/// The unknown steady acceleration changes by as much as that noise in about this time.
const DISTURBANCE_S: f64 = 50.0;

/// What a satellite knows from its IMU and its star tracker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InertialFilter {
    /// The attitude of the body in the world.
    pub attitude: Quat,
    /// The angular velocity against the world's axes, in those axes.
    pub omega_rad_s: Vec3,
    /// The IMU's biases, in body axes.
    bias: ImuSample,
    /// The covariance of the errors in attitude and in the gyro's bias, about any one axis.
    covariance: Matrix2<f64>,
    /// The gyro's last reading less its bias, which is the mean over that step.
    last_mean_rad_s: Vec3,
    /// The angular acceleration that was expected in that step, in body axes.
    last_alpha_rad_s2: Vec3,
}

/// The acceleration of a satellite over one step, against free fall and in world axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct KnownAcceleration {
    /// The acceleration itself.
    pub mean_m_s2: Vec3,
    /// The square of the density of its noise, in m²/s³.
    pub noise_m2_s3: f64,
}

impl InertialFilter {
    /// Starts a filter as if it had been running for a while. `bias` is in body axes.
    pub fn start(
        attitude: Quat,
        omega_rad_s: Vec3,
        bias: ImuSample,
        frame: &WorldFrame,
        attitude_noise_rad: f64,
    ) -> Self {
        Self {
            attitude,
            omega_rad_s,
            bias,
            covariance: Matrix2::new(attitude_noise_rad.powi(2), 0.0, 0.0, 0.0),
            last_mean_rad_s: attitude.inverse() * (omega_rad_s + frame.omega()),
            last_alpha_rad_s2: Vec3::zeros(),
        }
    }

    /// Takes in an IMU `sample` in body axes. Returns the acceleration over its step, which is the
    /// expected one unless the accelerometer has felt a jolt. What is expected is in world axes.
    pub fn propagate(
        &mut self,
        sample: &ImuSample,
        expected_m_s2: Vec3,
        expected_alpha_rad_s2: Vec3,
        step_s: f64,
        frame: &WorldFrame,
        sensors: &SensorParams,
    ) -> KnownAcceleration {
        let mean_rad_s = sample.omega - self.bias.omega;
        self.attitude = Quat::new_normalize(
            *(frame.inertially_fixed_attitude(self.attitude, step_s)
                * Quat::new(mean_rad_s * step_s)),
        );
        // A reading is half a step old. The last two give the mean acceleration of their steps, and
        // the commands tell how this step's differs from that.
        let alpha_rad_s2 = self.attitude.inverse() * expected_alpha_rad_s2;
        let gain_rad_s = mean_rad_s - self.last_mean_rad_s
            + (alpha_rad_s2 - self.last_alpha_rad_s2) * (0.5 * step_s);
        let present_rad_s = mean_rad_s + gain_rad_s * 0.5;
        self.last_alpha_rad_s2 = alpha_rad_s2;
        self.last_mean_rad_s = mean_rad_s;
        self.omega_rad_s = self.attitude * present_rad_s - frame.omega();
        let transition = Matrix2::new(1.0, -step_s, 0.0, 1.0);
        let noise = Matrix2::new(
            sensors.gyro_noise.powi(2),
            0.0,
            0.0,
            sensors.gyro_bias_walk.powi(2),
        );
        self.covariance = transition * self.covariance * transition.transpose() + noise * step_s;

        let surprise_m_s2 = sample.specific_force
            - self.bias.specific_force
            - self.attitude.inverse() * expected_m_s2;
        let variance = sensors.accel_noise.powi(2) / step_s
            + sensors.accel_bias_walk.powi(2) * BIAS_AVERAGING_S;
        if surprise_m_s2.norm_squared() > SURPRISE_SIGMAS.powi(2) * variance {
            return KnownAcceleration {
                mean_m_s2: expected_m_s2 + self.attitude * surprise_m_s2,
                noise_m2_s3: variance * step_s + LEAST_ACCEL_NOISE.powi(2),
            };
        }
        self.bias.specific_force += surprise_m_s2 * (step_s / BIAS_AVERAGING_S).min(1.0);
        KnownAcceleration {
            mean_m_s2: expected_m_s2,
            noise_m2_s3: (FORCE_NOISE_SHARE * expected_m_s2.norm()).powi(2)
                + LEAST_ACCEL_NOISE.powi(2),
        }
    }

    /// Takes in the attitude that the star tracker has `measured`.
    pub fn correct(&mut self, measured: Quat, noise_rad: f64) {
        let residual = rotation_vector(&(self.attitude.inverse() * measured));
        // The floor lets a measurement be perfect.
        let gain =
            self.covariance.column(0) / (self.covariance.m11 + (noise_rad * noise_rad).max(1e-18));
        self.attitude *= Quat::new(residual * gain.x);
        self.bias.omega += residual * gain.y;
        self.covariance -= gain * self.covariance.row(0);
    }
}

/// A Kalman filter for the offset of a satellite's centre of mass from a neighbour's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OffsetFilter {
    /// The offset, in world axes.
    pub position_m: Vec3,
    /// The rate of the offset.
    pub velocity_m_s: Vec3,
    /// The steady part of the offset's acceleration that no command explains.
    disturbance_m_s2: Vec3,
    /// The covariance of the errors in those three, along any one axis.
    covariance: Mat3,
}

impl OffsetFilter {
    /// Starts a filter as if it had been running for a while, with errors as large as its
    /// covariance says. `draw` returns three standard normal numbers.
    pub fn start(
        position_m: Vec3,
        velocity_m_s: Vec3,
        noise_m: f64,
        mut draw: impl FnMut() -> Vec3,
    ) -> Self {
        let sigmas =
            Vec3::new(1.0, 1.0 / DISTURBANCE_S, 1.0 / DISTURBANCE_S.powi(2)) * (0.2 * noise_m);
        Self {
            position_m: position_m + draw() * sigmas.x,
            velocity_m_s: velocity_m_s + draw() * sigmas.y,
            disturbance_m_s2: Vec3::zeros(),
            covariance: Mat3::from_diagonal(&sigmas.component_mul(&sigmas)),
        }
    }

    /// Returns the variance of the position along any one axis.
    pub fn variance_m2(&self) -> f64 {
        self.covariance.m11
    }

    /// Predicts over a step. `neighbour` has the position and the velocity of the neighbour in the
    /// world, and `accelerations` the satellite's own and then the neighbour's.
    pub fn propagate(
        &mut self,
        neighbour: [Vec3; 2],
        accelerations: [KnownAcceleration; 2],
        step_s: f64,
        frame: &WorldFrame,
    ) {
        let [own, other] = accelerations;
        let pushed = own.mean_m_s2 - other.mean_m_s2 + self.disturbance_m_s2;
        let acceleration = |position_m: Vec3, velocity_m_s: Vec3| {
            pushed
                + frame.orbit_acceleration(neighbour[0] + position_m, neighbour[1] + velocity_m_s)
                - frame.orbit_acceleration(neighbour[0], neighbour[1])
        };
        let mid_position_m = self.position_m + self.velocity_m_s * (0.5 * step_s);
        let mid_velocity_m_s =
            self.velocity_m_s + acceleration(self.position_m, self.velocity_m_s) * (0.5 * step_s);
        self.position_m += mid_velocity_m_s * step_s;
        self.velocity_m_s += acceleration(mid_position_m, mid_velocity_m_s) * step_s;

        let transition = Mat3::new(
            1.0,
            step_s,
            0.5 * step_s * step_s,
            0.0,
            1.0,
            step_s,
            0.0,
            0.0,
            1.0,
        );
        self.covariance = transition * self.covariance * transition.transpose();
        let velocity_variance = (own.noise_m2_s3 + other.noise_m2_s3) * step_s;
        self.covariance.m22 += velocity_variance;
        self.covariance.m33 += velocity_variance / DISTURBANCE_S.powi(2);
    }

    /// Takes in a `measured` offset.
    pub fn correct(&mut self, measured_m: Vec3, noise_m: f64) {
        let residual_m = measured_m - self.position_m;
        // The floor lets a measurement be perfect.
        let noise_m2 = (noise_m * noise_m).max(1e-18);
        // Something pushes that the filter does not know of, so it trusts its prediction less.
        if residual_m.norm_squared() > SURPRISE_SIGMAS.powi(2) * (self.covariance.m11 + noise_m2) {
            self.covariance *= 2.0;
            self.covariance.m33 *= 4.0;
        }
        let gain = self.covariance.column(0) / (self.covariance.m11 + noise_m2);
        self.position_m += residual_m * gain.x;
        self.velocity_m_s += residual_m * gain.y;
        self.disturbance_m_s2 += residual_m * gain.z;
        // Joseph's form keeps the covariance positive.
        let kept = Mat3::identity() - gain * Vec3::x().transpose();
        self.covariance =
            kept * self.covariance * kept.transpose() + gain * gain.transpose() * noise_m2;
    }
}
