//! Solves x′ = A·x over an interval, to rounding and however stiff it is, by scaling and squaring.
//!
//! Taylor series cover a short first step. Every result is then doubled up to the whole interval.

use crate::VectorPath;
use crate::checkpoint::checkpoint;
use crate::magnetics::Phasor;
use crate::magnetics::averaging::rotation;
use nalgebra::{DMatrix, DVector};

/// The first step times the fastest rate is at most this.
const FIRST_STEP_RAD: f64 = 0.125;
/// The series then leave out about 1e-13.
const SERIES_TERMS: u32 = 9;

pub struct Exponential {
    matrix: DMatrix<f64>,
    first_step_s: f64,
    /// e^(A·t) − 1 for the first step, twice that, and so on to the whole interval. Leaving out the 1 keeps slow
    /// motions from being rounded away beside fast ones.
    changes: Vec<DMatrix<f64>>,
}

impl Exponential {
    /// `fastest_rad_s` bounds the size of the matrix's eigenvalues, and every frequency given to [`Self::mean_phasor`].
    pub fn new(matrix: DMatrix<f64>, fastest_rad_s: f64, duration_s: f64) -> Self {
        let (mut first_step_s, mut doublings) = (duration_s, 0);
        while first_step_s * fastest_rad_s > FIRST_STEP_RAD {
            first_step_s *= 0.5;
            doublings += 1;
        }
        let mut term = &matrix * first_step_s;
        let mut change = term.clone();
        for order in 2..=SERIES_TERMS {
            term = multiply(&term, &matrix) * (first_step_s / f64::from(order));
            change += &term;
        }
        let mut changes = vec![change];
        for level in 0..doublings {
            changes.push(multiply(&changes[level], &changes[level]) + &changes[level] * 2.0);
        }
        Self {
            matrix,
            first_step_s,
            changes,
        }
    }

    /// The state at the end of the interval.
    pub fn end(&self, start: &DVector<Phasor>) -> DVector<Phasor> {
        start + apply(&self.changes[self.changes.len() - 1], start)
    }

    /// The mean of x(t)·e^(−iωt) over the interval.
    pub fn mean_phasor(&self, start: &DVector<Phasor>, omega: f64) -> DVector<Phasor> {
        let mut term = start.clone();
        let mut mean = term.clone();
        for order in 2..=SERIES_TERMS + 1 {
            let rate = apply(&self.matrix, &term) - term * Phasor::new(0.0, omega);
            term = rate * Phasor::from(self.first_step_s / f64::from(order));
            mean += &term;
        }
        let mut step_s = self.first_step_s;
        for change in self.doublings() {
            let of_second_half = (&mean + apply(change, &mean)) * rotation(-omega * step_s);
            mean = (mean + of_second_half) * Phasor::from(0.5);
            step_s *= 2.0;
        }
        mean
    }

    /// The mean of x·xᵀ over the interval, given its value at the start. It is linear in that value.
    pub fn mean_products(&self, at_start: DMatrix<f64>) -> DMatrix<f64> {
        let mut mean = at_start.clone();
        let mut term = at_start;
        for order in 2..=SERIES_TERMS + 1 {
            let half_rate = multiply(&self.matrix, &term);
            term = (half_rate.transpose() + half_rate) * (self.first_step_s / f64::from(order));
            mean += &term;
        }
        for change in self.doublings() {
            let half_carried = (&mean + multiply(change, &mean)).transpose();
            let of_second_half = multiply(change, &half_carried) + half_carried;
            mean = (mean + of_second_half) * 0.5;
        }
        mean
    }

    /// The change over each step that is doubled.
    fn doublings(&self) -> &[DMatrix<f64>] {
        &self.changes[..self.changes.len() - 1]
    }
}

/// Of square matrices. nalgebra's own product fuses operations on some processors, and so gives other bits there.
fn multiply(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    checkpoint();
    let size = left.nrows();
    let mut product = DMatrix::zeros(size, size);
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            let columns = product
                .as_mut_slice()
                .chunks_exact_mut(size)
                .zip(right.as_slice().chunks_exact(size));
            for (sums, factors) in columns {
                for (left_column, &factor) in left.as_slice().chunks_exact(size).zip(factors) {
                    if factor != 0.0 {
                        for (sum, value) in sums.iter_mut().zip(left_column) {
                            *sum += value * factor;
                        }
                    }
                }
            }
        },
    );
    product
}

fn apply(matrix: &DMatrix<f64>, vector: &DVector<Phasor>) -> DVector<Phasor> {
    let mut product = DVector::<Phasor>::zeros(vector.len());
    for (column, factor) in matrix.as_slice().chunks_exact(vector.len()).zip(vector) {
        for (sum, value) in product.as_mut_slice().iter_mut().zip(column) {
            *sum += factor * value;
        }
    }
    product
}
