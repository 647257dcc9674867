//! Where a robot takes itself to be, from its IMU and from pose fixes that come late.

mod filter;
mod readings;

pub use filter::Belief;
pub use readings::{Fix, Imu, ImuSample};

use crate::Vehicle;
use filter::{ACCEL_BIAS, ATTITUDE, GYRO_BIAS, POSITION, VELOCITY};
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::{BodyState, LinkState, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// A robot starts as one does whose filter has been running for a while. These are its errors as shares of a fix's, in
/// m/s, and as a share of the biases.
const START_POSE_SHARE: f64 = 0.4;
const START_VELOCITY_M_S: f64 = 5e-4;
const START_BIAS_SHARE: f64 = 0.02;
/// What a filter that was reset allows for: m, rad and m/s.
const RESET_SIGMAS: [(usize, f64); 3] = [(POSITION, 0.5), (ATTITUDE, 0.1), (VELOCITY, 0.005)];
/// By then the fixes have told most of what they can of a bias.
const BIAS_ESTIMATE_S: f64 = 5.0;

/// Astrobee's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Confidence {
    #[default]
    Good = 0,
    Poor = 1,
    Lost = 2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Of the body's origin, in world axes.
    pub root: LinkState,
    /// In body axes, as are the biases.
    pub accel: Vec3,
    pub bias: ImuSample,
    /// Of attitude, gyro bias, velocity, accelerometer bias and position.
    pub variances: [f64; 15],
    pub confidence: Confidence,
    pub took_a_fix: bool,
    pub is_estimating_bias: bool,
}

impl Estimate {
    pub fn of_truth(state: &BodyState) -> Self {
        Self {
            root: state.root(),
            accel: state
                .pose
                .rotation
                .inverse_transform_vector(&state.accel_world),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Navigator {
    pub now: Belief,
    /// From before any fix that is still on its way was taken, and its time.
    earlier: (Belief, f64),
    /// Since then, each in body axes with the time at which it ends.
    samples: VecDeque<(ImuSample, f64)>,
    latest: ImuSample,
    last_fix_s: f64,
    ignores_fixes: bool,
    estimating_bias_until_s: f64,
}

impl Navigator {
    /// From the truth, with errors as large as its covariance says. `draw` gives three standard normal numbers.
    pub fn start(
        vehicle: &Vehicle,
        truth: &BodyState,
        bias_body: &ImuSample,
        frame: &WorldFrame,
        time_s: f64,
        mut draw: impl FnMut() -> Vec3,
    ) -> Self {
        let (sensors, (position, velocity)) = (
            &vehicle.params.sensors,
            truth.root().point(vehicle.body_from_imu.translation.vector),
        );
        let mut belief = Belief::default();
        let mut error = |part, sigma| {
            belief.doubt(part, sigma);
            draw() * sigma
        };
        let now = Belief {
            attitude: truth.pose.rotation
                * Quat::new(error(ATTITUDE, START_POSE_SHARE * sensors.fix_attitude_rad)),
            gyro_bias: bias_body.omega
                + error(GYRO_BIAS, START_BIAS_SHARE * sensors.gyro_bias_rad_s),
            velocity: velocity + error(VELOCITY, START_VELOCITY_M_S),
            accel_bias: bias_body.specific_force
                + error(ACCEL_BIAS, START_BIAS_SHARE * sensors.accel_bias_m_s2),
            position: position + error(POSITION, START_POSE_SHARE * sensors.fix_position_m),
            covariance: belief.covariance,
        };
        let latest = ImuSample {
            omega: truth.body_rate()
                + now.attitude.inverse_transform_vector(&frame.omega())
                + now.gyro_bias,
            specific_force: now.accel_bias
                - now
                    .attitude
                    .inverse_transform_vector(&frame.free_fall(now.position, now.velocity)),
        };
        Self {
            earlier: (now.clone(), time_s),
            now,
            latest,
            last_fix_s: time_s,
            ..Self::default()
        }
    }

    /// Lets the fixes to come find the biases afresh.
    pub fn estimate_bias(&mut self, vehicle: &Vehicle, time_s: f64) {
        let sensors = &vehicle.params.sensors;
        self.doubt(&[
            (GYRO_BIAS, sensors.gyro_bias_rad_s),
            (ACCEL_BIAS, 0.1 * sensors.accel_bias_m_s2),
        ]);
        self.estimating_bias_until_s = time_s + BIAS_ESTIMATE_S;
    }

    /// A robot that takes them up again is not lost while it waits for the first.
    pub fn use_fixes(&mut self, vehicle: &Vehicle, uses: bool, time_s: f64) {
        if std::mem::replace(&mut self.ignores_fixes, !uses) && uses {
            self.last_fix_s = self
                .last_fix_s
                .max(time_s - vehicle.params.safety.poor_after_s);
        }
    }

    /// Lets the next fix set the pose.
    pub fn reset(&mut self) {
        self.doubt(&RESET_SIGMAS);
    }

    fn doubt(&mut self, sigmas: &[(usize, f64)]) {
        for belief in [&mut self.now, &mut self.earlier.0] {
            sigmas
                .iter()
                .for_each(|&(part, sigma)| belief.doubt(part, sigma));
        }
    }

    /// `sample` is in the IMU's axes, and ends at `time_s`.
    pub fn step(
        &mut self,
        vehicle: &Vehicle,
        frame: &WorldFrame,
        time_s: f64,
        sample: &ImuSample,
        fix: Option<&Fix>,
    ) -> Estimate {
        let (sensors, lever_m) = (
            &vehicle.params.sensors,
            vehicle.body_from_imu.translation.vector,
        );
        let carry = |(belief, at_s): &mut (Belief, f64), (sample, end_s): &(ImuSample, f64)| {
            belief.propagate(
                sample,
                end_s - std::mem::replace(at_s, *end_s),
                frame,
                sensors,
            );
        };
        let before_s = self
            .samples
            .back()
            .map_or(self.earlier.1, |sample| sample.1);
        if time_s > before_s {
            self.latest = sample.rotated(&vehicle.body_from_imu.rotation);
            self.samples.push_back((self.latest, time_s));
            self.now
                .propagate(&self.latest, time_s - before_s, frame, sensors);
        }
        let fix = fix.filter(|fix| !self.ignores_fixes && fix.time_s >= self.earlier.1);
        // A fix that is on its way was taken at most its delay, rounded up to a tick, before the next tick.
        let settled_s = fix.map_or(time_s - sensors.fix_delay_s - 1e-9, |fix| fix.time_s);
        let settled = self.samples.partition_point(|sample| sample.1 <= settled_s);
        self.samples
            .drain(..settled)
            .for_each(|sample| carry(&mut self.earlier, &sample));
        if let Some(fix) = fix {
            self.earlier.0.correct(fix, lever_m, sensors);
            let mut again = self.earlier.clone();
            self.samples
                .iter()
                .for_each(|sample| carry(&mut again, sample));
            (self.now, self.last_fix_s) = (again.0, time_s);
        }
        self.estimate(vehicle, frame, time_s, fix.is_some())
    }

    fn estimate(
        &self,
        vehicle: &Vehicle,
        frame: &WorldFrame,
        time_s: f64,
        took_a_fix: bool,
    ) -> Estimate {
        let (belief, safety, silent_s) =
            (&self.now, &vehicle.params.safety, time_s - self.last_fix_s);
        let (arm, omega) = (
            belief.attitude * vehicle.body_from_imu.translation.vector,
            belief.attitude * (self.latest.omega - belief.gyro_bias) - frame.omega(),
        );
        let pose = Pose::from_parts((belief.position - arm).into(), belief.attitude);
        Estimate {
            root: LinkState {
                pose,
                velocity: belief.velocity - omega.cross(&arm),
                omega,
            },
            accel: self.latest.specific_force - belief.accel_bias
                + belief
                    .attitude
                    .inverse_transform_vector(&frame.free_fall(belief.position, belief.velocity)),
            bias: ImuSample {
                omega: belief.gyro_bias,
                specific_force: belief.accel_bias,
            },
            variances: belief.covariance.diagonal().into(),
            confidence: match silent_s {
                _ if silent_s > safety.lost_after_s => Confidence::Lost,
                _ if silent_s > safety.poor_after_s => Confidence::Poor,
                _ => Confidence::Good,
            },
            took_a_fix,
            is_estimating_bias: time_s < self.estimating_bias_until_s,
        }
    }
}
