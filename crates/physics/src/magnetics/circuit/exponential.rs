//! Solves x′ = A·x over an interval, to rounding and however stiff it is.
//!
//! This is the matrix exponential by scaling and squaring. Taylor series cover a short first step,
//! and every result is then doubled up to the whole interval.

use crate::magnetics::averaging::{Phasor, unit_phasor};
use crate::magnetics::dense::multiply;
use nalgebra::{DMatrix, DVector};

/// The first step, times the fastest rate, is at most this.
const FIRST_STEP_RAD: f64 = 0.125;
/// With this many terms, the series over the first step leave out about 1e-13.
const SERIES_TERMS: u32 = 9;

/// The exponential e^(A·t) of a matrix over one interval of time.
pub struct MatrixExponential {
    matrix: DMatrix<f64>,
    first_step_s: f64,
    /// e^(A·t) − 1 for the first step, for twice that, and so on to the whole interval. Leaving out
    /// the 1 keeps slow motions from being rounded away beside fast ones.
    increments: Vec<DMatrix<f64>>,
}

impl MatrixExponential {
    /// Computes the exponential of `matrix` over `duration_s`. `max_rate_rad_s` must bound the size
    /// of the matrix's eigenvalues, and every frequency that is given to [`Self::mean_phasor`].
    pub fn new(matrix: DMatrix<f64>, max_rate_rad_s: f64, duration_s: f64) -> Self {
        let mut first_step_s = duration_s;
        let mut doublings = 0;
        while first_step_s * max_rate_rad_s > FIRST_STEP_RAD {
            first_step_s *= 0.5;
            doublings += 1;
        }
        let mut term = &matrix * first_step_s;
        let mut first_increment = term.clone();
        for order in 2..=SERIES_TERMS {
            term = multiply(&term, &matrix) * (first_step_s / f64::from(order));
            first_increment += &term;
        }
        let mut increments = vec![first_increment];
        for level in 0..doublings {
            // (1 + E)² − 1 = E² + 2E
            let increment = &increments[level];
            increments.push(multiply(increment, increment) + increment * 2.0);
        }
        Self {
            matrix,
            first_step_s,
            increments,
        }
    }

    /// Returns the state at the end of the interval, given that at its start.
    pub fn propagate(&self, start: &DVector<Phasor>) -> DVector<Phasor> {
        start + apply(&self.increments[self.increments.len() - 1], start)
    }

    /// Returns the mean of x(t)·e^(−iωt) over the interval, given x at its start.
    pub fn mean_phasor(&self, start: &DVector<Phasor>, omega: f64) -> DVector<Phasor> {
        let mut term = start.clone();
        let mut mean = term.clone();
        for order in 2..=SERIES_TERMS + 1 {
            let rate = apply(&self.matrix, &term) - term * Phasor::new(0.0, omega);
            term = rate * Phasor::from(self.first_step_s / f64::from(order));
            mean += &term;
        }
        let mut step_s = self.first_step_s;
        for increment in self.doubled_increments() {
            let second_half = (&mean + apply(increment, &mean)) * unit_phasor(-omega * step_s);
            mean = (mean + second_half) * Phasor::from(0.5);
            step_s *= 2.0;
        }
        mean
    }

    /// Returns the mean of P = x·xᵀ over the interval, given P at its start. P follows the linear
    /// equation P′ = A·P + P·Aᵀ, so `at_start` may be any sum of such products.
    pub fn mean_products(&self, at_start: DMatrix<f64>) -> DMatrix<f64> {
        let mut mean = at_start.clone();
        let mut term = at_start;
        for order in 2..=SERIES_TERMS + 1 {
            let half_rate = multiply(&self.matrix, &term);
            term = (half_rate.transpose() + half_rate) * (self.first_step_s / f64::from(order));
            mean += &term;
        }
        for increment in self.doubled_increments() {
            // The mean over the second half is (1 + E)·mean·(1 + E)ᵀ.
            let right_product = (&mean + multiply(increment, &mean)).transpose();
            let second_half = multiply(increment, &right_product) + right_product;
            mean = (mean + second_half) * 0.5;
        }
        mean
    }

    /// Returns the increment of each step that is doubled, which is all but the whole interval.
    fn doubled_increments(&self) -> &[DMatrix<f64>] {
        &self.increments[..self.increments.len() - 1]
    }
}

/// Multiplies a real square matrix by a complex vector.
fn apply(matrix: &DMatrix<f64>, vector: &DVector<Phasor>) -> DVector<Phasor> {
    let mut product = DVector::<Phasor>::zeros(vector.len());
    for (column, factor) in matrix.as_slice().chunks_exact(vector.len()).zip(vector) {
        for (sum, value) in product.as_mut_slice().iter_mut().zip(column) {
            *sum += factor * value;
        }
    }
    product
}
