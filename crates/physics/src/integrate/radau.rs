//! One step of the implicit Radau IIA method of order 5, as Hairer and Wanner describe it.
//!
//! Its three stages are solved together by Newton's method. In the eigenvectors of the method's
//! matrix that takes one real and one complex system.

use super::lu::ShiftedLu;
use super::{Equations, Step};
use crate::checkpoint::checkpoint_at;
use nalgebra::Complex;

const ROOT_6: f64 = 2.449_489_742_783_178;
const TIMES: [f64; 3] = [(4.0 - ROOT_6) / 10.0, (4.0 + ROOT_6) / 10.0, 1.0];
const ERROR_WEIGHTS: [f64; 3] = [
    (-13.0 - 7.0 * ROOT_6) / 3.0,
    (-13.0 + 7.0 * ROOT_6) / 3.0,
    -1.0 / 3.0,
];
/// From the stages to the rate at the step's end, times its length.
const END_WEIGHTS: [f64; 3] = [8.0 * ROOT_6 / 3.0 - 1.0, -8.0 * ROOT_6 / 3.0 - 1.0, 5.0];
/// The eigenvalues of the inverse of the method's matrix, and the changes of basis.
const REAL: f64 = 3.637_834_252_744_496;
const COMPLEX: Complex<f64> = Complex::new(2.681_082_873_627_752, -3.050_430_199_247_411);
const FROM_EIGEN: [[f64; 3]; 3] = [
    [
        0.094_438_762_488_975_24,
        -0.141_255_295_020_954_2,
        0.030_029_194_105_147_42,
    ],
    [
        0.250_213_122_965_333_3,
        0.204_129_352_293_799_94,
        -0.382_942_112_757_261_9,
    ],
    [1.0, 1.0, 0.0],
];
const TO_EIGEN: [[f64; 3]; 3] = [
    [
        4.178_718_591_551_904,
        0.327_682_820_761_062_37,
        0.523_376_445_499_449_5,
    ],
    [
        -4.178_718_591_551_904,
        -0.327_682_820_761_062_37,
        0.476_623_554_500_550_44,
    ],
    [
        0.502_872_634_945_786_8,
        -2.571_926_949_855_605,
        0.596_039_204_828_224_9,
    ],
];

const MAX_ITERATIONS: i32 = 7;
/// The error is estimated by a method of order 3, which overstates it by far more than this.
const OVERSTATED: f64 = 30.0;
/// As a share of the error that a step may have.
const NEWTON_TOLERANCE: f64 = 0.03 * OVERSTATED;
/// If Newton's method gains less than this in an iteration, the next step takes a new Jacobian.
const SLOW: f64 = 0.2;
/// How many multiplications cost about as much as one evaluation of the equations, for each entry of the state.
const PRODUCTS_PER_ENTRY: f64 = 400.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Jacobian {
    #[default]
    Missing,
    OfThisState,
    Earlier,
    /// From before the equations were last begun, so perhaps of other loads and contacts.
    Inherited,
}

#[derive(Clone, Default)]
pub struct Radau {
    /// By rows. Its columns are the entries of the state that the rates depend on.
    jacobian: Vec<f64>,
    age: Jacobian,
    real: ShiftedLu<f64>,
    complex: ShiftedLu<Complex<f64>>,
    /// The step that those two were factored for.
    factored_s: f64,
    /// From the step's first state to each stage; and the same of the step before, with its length.
    stages: [Vec<f64>; 3],
    earlier: [Vec<f64>; 3],
    earlier_s: Option<f64>,
    rates: [Vec<f64>; 3],
    real_side: Vec<f64>,
    complex_side: Vec<Complex<f64>>,
    was_slow: bool,
    /// In evaluations of the equations, since it was last taken.
    pub work: f64,
}

#[inline]
fn times(matrix: &[[f64; 3]; 3], vector: [f64; 3]) -> [f64; 3] {
    let of = |row: &[f64; 3]| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2];
    [of(&matrix[0]), of(&matrix[1]), of(&matrix[2])]
}

/// The weights of the three stages, on the cubic through them and the step's start.
fn weights_at(u: f64) -> [f64; 3] {
    [0, 1, 2].map(|own| {
        let others = (0..3).filter(|other| *other != own);
        others.fold(u / TIMES[own], |weight, other| {
            weight * (u - TIMES[other]) / (TIMES[own] - TIMES[other])
        })
    })
}

#[inline]
fn weighted(vectors: &[Vec<f64>; 3], weights: [f64; 3], index: usize) -> f64 {
    vectors[0][index] * weights[0] + vectors[1][index] * weights[1] + vectors[2][index] * weights[2]
}

impl Radau {
    pub fn buffers(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.stages
            .iter_mut()
            .chain(&mut self.earlier)
            .chain(&mut self.rates)
            .chain([&mut self.real_side])
    }

    pub fn reserve(&mut self, size: usize) {
        self.jacobian.reserve(size * size);
        self.complex_side.reserve(size);
        self.real.reserve(size);
        self.complex.reserve(size);
    }

    /// For a state that does not follow from its last step.
    pub fn forget(&mut self) {
        (self.age, self.earlier_s) = (Jacobian::Missing, None);
    }

    /// For a state that has the layout of its last step, and follows from that.
    pub fn inherit(&mut self) {
        if self.age != Jacobian::Missing {
            self.age = Jacobian::Inherited;
        }
    }

    /// Returns the error, as a multiple of the tolerance; `None` if Newton's method fails.
    pub fn attempt(&mut self, system: &mut impl Equations, step: &mut Step) -> Option<f64> {
        checkpoint_at(step.time_s);
        let error = self.solve(system, step);
        if self.age == Jacobian::Inherited && !self.meets_equations(system, step) {
            self.age = Jacobian::Missing;
            return self.solve(system, step);
        }
        error
    }

    /// A Jacobian that is stiff where the equations no longer are makes Newton's changes, and the error, look small.
    /// The residual at the step's end does not pass through it.
    fn meets_equations(&self, system: &impl Equations, step: &mut Step) -> bool {
        for (index, residual) in step.scratch.iter_mut().enumerate() {
            *residual =
                step.length_s * step.trial_rate[index] - weighted(&self.stages, END_WEIGHTS, index);
        }
        system.error(&step.trial, &step.scratch) <= OVERSTATED
    }

    fn solve(&mut self, system: &mut impl Equations, step: &mut Step) -> Option<f64> {
        if self.age == Jacobian::Missing || self.was_slow && self.age != Jacobian::OfThisState {
            self.differentiate(system, step);
        }
        while !self.solve_stages(system, step) {
            if self.age == Jacobian::OfThisState {
                self.earlier_s = None;
                return None;
            }
            self.differentiate(system, step);
        }
        step.trial
            .iter_mut()
            .zip(step.state.iter().zip(&self.stages[2]))
            .for_each(|(end, (start, by))| *end = start + by);
        self.real_side.copy_from_slice(&step.rate);
        let mut error = self.estimate(system, step);
        if error > 1.0 {
            // A state that lies a little off a stiff balance would make any step look wrong. This filters that out.
            step.scratch
                .iter_mut()
                .zip(step.state.iter().zip(&self.real_side))
                .for_each(|(sum, (a, b))| *sum = a + b);
            system.rates(step.time_s, &step.scratch, &mut self.real_side);
            error = self.estimate(system, step);
        }
        system.rates(
            step.time_s + step.length_s,
            &step.trial,
            &mut step.trial_rate,
        );
        self.work += 2.0;
        Some(error)
    }

    pub fn accept(&mut self, length_s: f64) {
        std::mem::swap(&mut self.stages, &mut self.earlier);
        self.earlier_s = Some(length_s);
        if self.age == Jacobian::OfThisState {
            self.age = Jacobian::Earlier;
        }
    }

    /// Puts in the scratch the state a share `u` of the way through the step.
    pub fn within(&self, u: f64, step: &mut Step) {
        let weights = weights_at(u);
        for (index, value) in step.scratch.iter_mut().enumerate() {
            *value = step.state[index] + weighted(&self.stages, weights, index);
        }
    }

    /// From a rate in `real_side`, where it leaves the error.
    fn estimate(&mut self, system: &impl Equations, step: &Step) -> f64 {
        for (index, value) in self.real_side.iter_mut().enumerate() {
            *value += weighted(&self.stages, ERROR_WEIGHTS, index) / step.length_s;
        }
        self.real.solve(&self.jacobian, &mut self.real_side);
        system.error(&step.trial, &self.real_side) / OVERSTATED
    }

    fn differentiate(&mut self, system: &mut impl Equations, step: &mut Step) {
        let columns = step.nudges.len();
        self.jacobian.resize(step.state.len() * columns, 0.0);
        step.scratch.copy_from_slice(&step.state);
        for (column, nudge) in step.nudges.iter().enumerate() {
            if column % 16 == 15 {
                checkpoint_at(step.time_s);
            }
            let value = step.state[column];
            step.scratch[column] = value + nudge.max(1e-10 * value.abs());
            system.rates(step.time_s, &step.scratch, &mut self.real_side);
            let per_change = 1.0 / (std::mem::replace(&mut step.scratch[column], value) - value);
            let entries = self.jacobian[column..].iter_mut().step_by(columns);
            entries
                .zip(self.real_side.iter().zip(&step.rate))
                .for_each(|(entry, (a, b))| *entry = (a - b) * per_change);
        }
        (self.age, self.factored_s, self.work) =
            (Jacobian::OfThisState, 0.0, self.work + columns as f64);
    }

    fn solve_stages(&mut self, system: &mut impl Equations, step: &mut Step) -> bool {
        let (size, real, complex) = (
            step.nudges.len(),
            REAL / step.length_s,
            COMPLEX / step.length_s,
        );
        if (self.factored_s / step.length_s - 1.0).abs() > 1e-6 {
            self.real.factor(real, &self.jacobian, size);
            self.complex.factor(complex, &self.jacobian, size);
            (self.factored_s, self.work) = (
                step.length_s,
                self.work + (size * size) as f64 / PRODUCTS_PER_ENTRY,
            );
        }
        for (stage, time) in self.stages.iter_mut().zip(TIMES) {
            // The first guess carries the step before on.
            let weights = self
                .earlier_s
                .map(|earlier_s| weights_at(1.0 + time * step.length_s / earlier_s));
            for (index, value) in stage.iter_mut().enumerate() {
                *value = weights.map_or(0.0, |weights| {
                    weighted(&self.earlier, weights, index) - self.earlier[2][index]
                });
            }
        }
        let mut last_change = None;
        for iteration in 1..=MAX_ITERATIONS {
            let change = self.iterate(system, step, real, complex);
            let gain = last_change.replace(change).map(|last| change / last);
            self.was_slow = gain.is_some_and(|gain| gain > SLOW);
            match gain {
                _ if change < 1e-3 * NEWTON_TOLERANCE => return true,
                Some(gain) if gain < 1.0 && change * gain / (1.0 - gain) < NEWTON_TOLERANCE => {
                    return true;
                }
                Some(gain)
                    if gain < 1.0
                        && change * gain.powi(MAX_ITERATIONS + 1 - iteration)
                            < NEWTON_TOLERANCE => {}
                None if change.is_finite() => {}
                _ => return false,
            }
        }
        false
    }

    /// Returns by how many tolerances it changed the stages.
    fn iterate(
        &mut self,
        system: &mut impl Equations,
        step: &mut Step,
        real: f64,
        complex: Complex<f64>,
    ) -> f64 {
        for ((stage, rate), time) in self.stages.iter().zip(&mut self.rates).zip(TIMES) {
            step.scratch
                .iter_mut()
                .zip(step.state.iter().zip(stage))
                .for_each(|(sum, (a, b))| *sum = a + b);
            system.rates(step.time_s + time * step.length_s, &step.scratch, rate);
        }
        self.complex_side
            .resize(step.state.len(), Complex::default());
        for index in 0..step.state.len() {
            let [rate, stage] = [&self.rates, &self.stages]
                .map(|all| times(&TO_EIGEN, [all[0][index], all[1][index], all[2][index]]));
            self.real_side[index] = rate[0] - real * stage[0];
            self.complex_side[index] =
                Complex::new(rate[1], rate[2]) - complex * Complex::new(stage[1], stage[2]);
        }
        self.real.solve(&self.jacobian, &mut self.real_side);
        self.complex.solve(&self.jacobian, &mut self.complex_side);
        for (index, (real, complex)) in self.real_side.iter().zip(&self.complex_side).enumerate() {
            for (stage, change) in times(&FROM_EIGEN, [*real, complex.re, complex.im])
                .into_iter()
                .enumerate()
            {
                (self.stages[stage][index], self.rates[stage][index]) =
                    (self.stages[stage][index] + change, change);
            }
        }
        self.work += 3.0 + 5.0 * step.nudges.len() as f64 / PRODUCTS_PER_ENTRY;
        self.rates
            .iter()
            .map(|change| system.error(&step.scratch, change))
            .sum::<f64>()
            / 3.0
    }
}
