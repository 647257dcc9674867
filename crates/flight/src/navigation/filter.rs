//! An error-state Kalman filter over an IMU and pose fixes.

use super::{Fix, ImuSample};
use crate::Sensors;
use lodestone_physics::orbit::WorldFrame;
use lodestone_physics::{Mat3, Quat, Vec3, VectorPath, rotation_vector};
use nalgebra::{SMatrix, SVector, Vector6};
use serde::{Deserialize, Serialize};
use std::ops::AddAssign;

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

/// How errors pass through one step. As a matrix it is mostly the identity.
struct Transition {
    of_attitude: Mat3,
    /// Of the velocity.
    gain_by_attitude: Mat3,
    gain_by_bias: Mat3,
    step_s: f64,
}

impl Transition {
    /// To F·P·Fᵀ, for a symmetric P.
    fn carry(&self, covariance: &mut Square) {
        let columns = &mut covariance.data.0;
        VectorPath::chosen().run(
            #[inline(always)]
            || self.carry_rows(columns),
        );
        for part in [ATTITUDE, VELOCITY, POSITION] {
            for column in part..part + 3 {
                self.carry_errors(&mut columns[column]);
                // The biases pass unchanged, so their columns mirror these.
                for axis in 0..3 {
                    columns[GYRO_BIAS + axis][column] = columns[column][GYRO_BIAS + axis];
                    columns[ACCEL_BIAS + axis][column] = columns[column][ACCEL_BIAS + axis];
                }
            }
        }
    }

    #[inline(always)]
    fn carry_errors(&self, errors: &mut [f64; 15]) {
        let part = |first: usize| Vec3::new(errors[first], errors[first + 1], errors[first + 2]);
        let (turn, velocity) = (part(ATTITUDE), part(VELOCITY));
        let gain = self.gain_by_attitude * turn + self.gain_by_bias * part(ACCEL_BIAS);
        let turn = self.of_attitude * turn - part(GYRO_BIAS) * self.step_s;
        let position = part(POSITION) + (velocity + gain * 0.5) * self.step_s;
        let velocity = velocity + gain;
        errors[ATTITUDE..ATTITUDE + 3].copy_from_slice(turn.as_slice());
        errors[VELOCITY..VELOCITY + 3].copy_from_slice(velocity.as_slice());
        errors[POSITION..POSITION + 3].copy_from_slice(position.as_slice());
    }

    /// The same for each row at once.
    #[inline(always)]
    fn carry_rows(&self, columns: &mut [[f64; 15]; 15]) {
        let times = |matrix: &Mat3, axis: usize, [x, y, z]: [f64; 3]| {
            matrix[(axis, 0)] * x + matrix[(axis, 1)] * y + matrix[(axis, 2)] * z
        };
        let (turns, biases) = (
            [0, 1, 2].map(|own| columns[ATTITUDE + own]),
            [0, 1, 2].map(|own| columns[ACCEL_BIAS + own]),
        );
        for axis in 0..3 {
            for row in 0..15 {
                let (turn, bias) = (
                    [turns[0][row], turns[1][row], turns[2][row]],
                    [biases[0][row], biases[1][row], biases[2][row]],
                );
                let gain = times(&self.gain_by_attitude, axis, turn)
                    + times(&self.gain_by_bias, axis, bias);
                columns[POSITION + axis][row] +=
                    (columns[VELOCITY + axis][row] + 0.5 * gain) * self.step_s;
                columns[VELOCITY + axis][row] += gain;
                columns[ATTITUDE + axis][row] = times(&self.of_attitude, axis, turn)
                    - columns[GYRO_BIAS + axis][row] * self.step_s;
            }
        }
    }
}

impl Belief {
    /// Takes one part to be known to within `sigma`, and to have nothing to do with the rest.
    pub(super) fn doubt(&mut self, part: usize, sigma: f64) {
        self.covariance.fixed_rows_mut::<3>(part).fill(0.0);
        self.covariance.fixed_columns_mut::<3>(part).fill(0.0);
        self.covariance
            .fixed_view_mut::<3, 3>(part, part)
            .fill_diagonal(sigma * sigma);
    }

    /// `sample` is in body axes. The covariance leaves out an orbit's own terms, which change an error by about a
    /// thousandth of itself in a second.
    pub(super) fn propagate(
        &mut self,
        sample: &ImuSample,
        step_s: f64,
        frame: &WorldFrame,
        sensors: &Sensors,
    ) {
        let (turn, force) = (
            (sample.omega - self.gyro_bias) * step_s,
            sample.specific_force - self.accel_bias,
        );
        let half_turn = Quat::new(turn * 0.5);
        let whole_turn = half_turn * half_turn;
        let midway = *(frame.unturned(self.attitude, 0.5 * step_s) * half_turn)
            .to_rotation_matrix()
            .matrix();
        let force_world = midway * force;
        let mean_velocity = self.velocity
            + (force_world + frame.free_fall(self.position, self.velocity)) * (0.5 * step_s);
        let free_fall = frame.free_fall(
            self.position + mean_velocity * (0.5 * step_s),
            mean_velocity,
        );
        let gain = (force_world + free_fall) * step_s;
        self.position += (self.velocity + gain * 0.5) * step_s;
        self.velocity += gain;
        self.attitude = Quat::new_normalize(*(frame.unturned(self.attitude, step_s) * whole_turn));

        let transition = Transition {
            of_attitude: *whole_turn.inverse().to_rotation_matrix().matrix(),
            gain_by_attitude: midway * force.cross_matrix() * -step_s,
            gain_by_bias: midway * -step_s,
            step_s,
        };
        transition.carry(&mut self.covariance);
        let densities = [
            sensors.gyro_noise,
            sensors.gyro_bias_walk,
            sensors.accel_noise,
            sensors.accel_bias_walk,
        ];
        for index in 0..POSITION {
            self.covariance[(index, index)] += densities[index / 3].powi(2) * step_s;
        }
    }

    /// `lever_m` runs from the body's origin to the IMU.
    pub(super) fn correct(&mut self, fix: &Fix, lever_m: Vec3, sensors: &Sensors) {
        let offset = fix.pose.translation.vector - (self.position - self.attitude * lever_m);
        let turn = rotation_vector(&(self.attitude.inverse() * fix.pose.rotation));
        let by_attitude = self.attitude.to_rotation_matrix() * lever_m.cross_matrix();
        // The rows of a matrix as a fix sees them: times Hᵀ.
        let seen = |own: &Square| {
            let (mut both, turns) = (
                SMatrix::<f64, 15, 6>::zeros(),
                own.fixed_columns::<3>(ATTITUDE),
            );
            both.fixed_columns_mut::<3>(0)
                .copy_from(&(own.fixed_columns::<3>(POSITION) + turns * by_attitude.transpose()));
            both.fixed_columns_mut::<3>(3).copy_from(&turns);
            both
        };
        let sigmas = Vector6::from_fn(|row, _| {
            if row < 3 {
                sensors.fix_position_m
            } else {
                sensors.fix_attitude_rad
            }
        });
        // The floor lets a fix be perfect.
        let noise =
            SMatrix::<f64, 6, 6>::from_diagonal(&sigmas.map(|sigma| (sigma * sigma).max(1e-14)));
        let (shared, mut spread) = (seen(&self.covariance), noise);
        let turns = shared.fixed_rows::<3>(ATTITUDE);
        spread
            .fixed_rows_mut::<3>(0)
            .add_assign(shared.fixed_rows::<3>(POSITION) + by_attitude * turns);
        spread.fixed_rows_mut::<3>(3).add_assign(turns);
        let Some(spread) = spread.cholesky() else {
            return;
        };
        let gain = spread.solve(&shared.transpose()).transpose();

        let error: SVector<f64, 15> =
            gain * Vector6::from_iterator(offset.iter().chain(&turn).copied());
        let part = |first| Vec3::from(error.fixed_rows::<3>(first));
        self.attitude *= Quat::new(part(ATTITUDE));
        self.gyro_bias += part(GYRO_BIAS);
        self.velocity += part(VELOCITY);
        self.accel_bias += part(ACCEL_BIAS);
        self.position += part(POSITION);
        // Joseph's form, which stays positive.
        subtract_product(&mut self.covariance, &gain, &shared);
        let left = seen(&self.covariance) - gain * noise;
        subtract_product(&mut self.covariance, &left, &gain);
        // Both steps take it to be symmetric, so nothing in them holds back what rounding leaves over.
        self.covariance = (self.covariance + self.covariance.transpose()) * 0.5;
    }
}

/// Of a·bᵀ.
fn subtract_product(from: &mut Square, a: &SMatrix<f64, 15, 6>, b: &SMatrix<f64, 15, 6>) {
    for (place, column) in from.data.0.iter_mut().enumerate() {
        for (a, b) in a.data.0.iter().zip(&b.data.0) {
            (0..15).for_each(|row| column[row] -= a[row] * b[place]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transition_does_what_its_whole_matrix_would() {
        let block = |seed: f64| {
            Mat3::from_fn(|row, column| (seed + (3 * row + column * column) as f64).sin())
        };
        let own = Transition {
            of_attitude: block(1.0),
            gain_by_attitude: block(2.0),
            gain_by_bias: block(3.0),
            step_s: 0.3,
        };
        let mut whole = Square::identity();
        let mut put =
            |row, column, block: Mat3| whole.fixed_view_mut::<3, 3>(row, column).copy_from(&block);
        put(ATTITUDE, ATTITUDE, own.of_attitude);
        put(ATTITUDE, GYRO_BIAS, Mat3::identity() * -0.3);
        put(POSITION, VELOCITY, Mat3::identity() * 0.3);
        for (column, block) in [
            (ATTITUDE, own.gain_by_attitude),
            (ACCEL_BIAS, own.gain_by_bias),
        ] {
            put(VELOCITY, column, block);
            put(POSITION, column, block * 0.15);
        }
        let before = Square::from_fn(|row, column| ((row * column + row + column) as f64).cos());
        let mut after = before;
        own.carry(&mut after);
        assert!((after - whole * before * whole.transpose()).amax() < 1e-14);
    }
}
