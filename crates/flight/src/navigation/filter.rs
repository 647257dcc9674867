//! An error-state Kalman filter over an IMU and pose fixes.

use super::{Fix, ImuSample};
use crate::Sensors;
use lodestone_physics::{Mat3, Quat, Vec3, rotation_vector};
use nalgebra::{SMatrix, SVector, Vector6};
use serde::{Deserialize, Serialize};

// Where each error lies, in NASA's order. The attitude's is a small turn in body axes.
pub const ATTITUDE: usize = 0;
pub const GYRO_BIAS: usize = 3;
pub const VELOCITY: usize = 6;
pub const ACCEL_BIAS: usize = 9;
pub const POSITION: usize = 12;

type Square = SMatrix<f64, 15, 15>;

/// Position and velocity are those of the IMU, in the world. Biases are in body axes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Belief {
    pub attitude: Quat,
    pub gyro_bias: Vec3,
    pub velocity: Vec3,
    pub accel_bias: Vec3,
    pub position: Vec3,
    pub covariance: Square,
}

impl Belief {
    /// Takes one part to be known to within `sigma`, and to have nothing to do with the rest.
    pub(super) fn doubt(&mut self, part: usize, sigma: f64) {
        self.covariance.fixed_rows_mut::<3>(part).fill(0.0);
        self.covariance.fixed_columns_mut::<3>(part).fill(0.0);
        self.covariance.fixed_view_mut::<3, 3>(part, part).fill_diagonal(sigma * sigma);
    }

    /// `sample` is in body axes.
    pub(super) fn propagate(&mut self, sample: &ImuSample, step_s: f64, gravity_m_s2: Vec3, sensors: &Sensors) {
        let (turn, force) = ((sample.omega - self.gyro_bias) * step_s, sample.specific_force - self.accel_bias);
        let midway = *(self.attitude * Quat::new(turn * 0.5)).to_rotation_matrix().matrix();
        let gain = (midway * force + gravity_m_s2) * step_s;
        self.position += (self.velocity + gain * 0.5) * step_s;
        self.velocity += gain;
        self.attitude = Quat::new_normalize(*(self.attitude * Quat::new(turn)));

        let mut change = Square::identity();
        let mut put = |row, column, block: Mat3| change.fixed_view_mut::<3, 3>(row, column).copy_from(&block);
        put(ATTITUDE, ATTITUDE, *Quat::new(-turn).to_rotation_matrix().matrix());
        put(ATTITUDE, GYRO_BIAS, Mat3::identity() * -step_s);
        put(POSITION, VELOCITY, Mat3::identity() * step_s);
        for (column, block) in [(ATTITUDE, midway * force.cross_matrix() * -step_s), (ACCEL_BIAS, midway * -step_s)] {
            put(VELOCITY, column, block);
            put(POSITION, column, block * (0.5 * step_s));
        }
        self.covariance = change * self.covariance * change.transpose();
        let densities = [sensors.gyro_noise, sensors.gyro_bias_walk, sensors.accel_noise, sensors.accel_bias_walk];
        for index in 0..POSITION {
            self.covariance[(index, index)] += densities[index / 3].powi(2) * step_s;
        }
    }

    /// `lever_m` runs from the body's origin to the IMU.
    pub(super) fn correct(&mut self, fix: &Fix, lever_m: Vec3, sensors: &Sensors) {
        let offset = fix.pose.translation.vector - (self.position - self.attitude * lever_m);
        let turn = rotation_vector(&(self.attitude.inverse() * fix.pose.rotation));
        let mut seen = SMatrix::<f64, 6, 15>::zeros();
        seen.fixed_view_mut::<3, 3>(0, POSITION).fill_diagonal(1.0);
        seen.fixed_view_mut::<3, 3>(0, ATTITUDE)
            .copy_from(&(self.attitude.to_rotation_matrix() * lever_m.cross_matrix()));
        seen.fixed_view_mut::<3, 3>(3, ATTITUDE).fill_diagonal(1.0);
        let sigmas = Vector6::from_fn(|row, _| if row < 3 { sensors.fix_position_m } else { sensors.fix_attitude_rad });
        // The floor lets a fix be perfect.
        let noise = SMatrix::from_diagonal(&sigmas.map(|sigma| (sigma * sigma).max(1e-14)));
        let Some(spread) = (seen * self.covariance * seen.transpose() + noise).cholesky() else { return };
        let gain = spread.solve(&(seen * self.covariance)).transpose();

        let error: SVector<f64, 15> = gain * Vector6::from_iterator(offset.iter().chain(&turn).copied());
        let part = |first| Vec3::from(error.fixed_rows::<3>(first));
        self.attitude *= Quat::new(part(ATTITUDE));
        self.gyro_bias += part(GYRO_BIAS);
        self.velocity += part(VELOCITY);
        self.accel_bias += part(ACCEL_BIAS);
        self.position += part(POSITION);
        // Joseph's form, which stays symmetric and positive.
        let kept = Square::identity() - gain * seen;
        self.covariance = kept * self.covariance * kept.transpose() + gain * noise * gain.transpose();
    }
}
