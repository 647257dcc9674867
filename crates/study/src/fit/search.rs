//! The search for the best values: roughly on running sums of the errors, and then closely.

use super::data::Samples;
use super::result::{ErrorStatistics, rms};
use super::solver::{LeastSquares, Minimum, Point};
use super::{Fit, FitResult, TestRunError};
use nalgebra::DVector;
use rayon::prelude::*;

/// The number of points that are tried at first, for each parameter.
const TRIALS_PER_PARAMETER: usize = 24;
/// The number of the best trials from which a rough minimisation starts.
const ROUGH_STARTS: usize = 3;

/// A fit found no values of the parameters with which all of its tests can be simulated.
#[derive(Debug, thiserror::Error)]
#[error(
    "no values near the start can be run: {}",
    .cause.as_ref().map(ToString::to_string).unwrap_or_default()
)]
pub struct FitError {
    /// Why a test fails with the starting values, if one does.
    pub cause: Option<TestRunError>,
}

impl Fit {
    /// Searches for the best values, on the threads of [`crate::on_threads`].
    ///
    /// `on_trial` is called for each set of values that has been simulated.
    pub fn run(&self, on_trial: impl Fn() + Sync) -> Result<FitResult<'_>, FitError> {
        let errors = |point: &Point| self.errors(point).inspect(|_| on_trial());
        self.search(&errors).ok_or_else(|| {
            let settings = self.settings(&self.start());
            let mut tests = self.experiments.iter();
            let cause = tests.find_map(|test| test.simulate(&settings).err());
            FitError { cause }
        })
    }

    fn search(&self, errors: &ErrorFunction) -> Option<FitResult<'_>> {
        let spreads: Vec<f64> = self.measured().map(spread).collect();
        let rough = self.search_roughly(errors, &spreads)?;
        let problem = |scales: Vec<f64>| LeastSquares {
            residuals: move |point: &Point| Some(stack_scaled(&errors(point)?, &scales)),
            bounds: &self.bounds,
        };
        let statistics_at = |point: &Point| -> Option<Vec<ErrorStatistics>> {
            let columns = errors(point)?.into_iter().zip(&spreads);
            let statistics = columns.map(|(errors, &spread)| ErrorStatistics::new(&errors, spread));
            Some(statistics.collect())
        };

        // The first round weights each column by the spread of its data.
        let first = problem(spreads.clone()).minimise(rough.point, 1e-6, 60)?;

        // The second weights each by its noise, which the first has shown.
        let mut noise = Vec::new();
        for (statistics, spread) in statistics_at(&first.point)?.iter().zip(&spreads) {
            noise.push(statistics.rms.max(1e-6 * spread));
        }
        let weighted = problem(noise);
        let best = weighted.minimise(first.point, 1e-6, 60)?;
        let statistics = statistics_at(&best.point)?;
        let jacobian = weighted.jacobian(&best.point, &best.residuals);
        Some(FitResult::new(self, best, &jacobian, statistics))
    }

    /// Minimises the running sums of the errors, from several starts.
    ///
    /// An impact that comes at the wrong time has no smaller errors for being nearer the right
    /// one, but their running sum is smaller.
    fn search_roughly(&self, errors: &ErrorFunction, spreads: &[f64]) -> Option<Minimum> {
        let problem = LeastSquares {
            residuals: |point: &Point| {
                let mut columns = errors(point)?;
                for column in &mut columns {
                    accumulate(column);
                }
                Some(stack_scaled(&columns, spreads))
            },
            bounds: &self.bounds,
        };
        let start = self.start();
        let log_spread = self.spec.spread.unwrap_or(4.0).ln();
        let trials = problem.ranked_trials(&start, log_spread, TRIALS_PER_PARAMETER * start.len());
        let minima: Vec<Minimum> = trials
            .into_par_iter()
            .take(ROUGH_STARTS)
            .filter_map(|trial| problem.minimise(trial, 1e-2, 30))
            .collect();
        minima
            .into_iter()
            .min_by(|a, b| a.residuals.norm().total_cmp(&b.residuals.norm()))
    }
}

/// Gives the errors of every column at a point, or `None` where a test cannot be run.
type ErrorFunction<'a> = dyn Fn(&Point) -> Option<Vec<Vec<f64>>> + Sync + 'a;

/// Returns the standard deviation of a column's values, or a positive stand-in if they are equal.
fn spread(samples: &Samples) -> f64 {
    let values = || samples.iter().map(|&[_, value]| value);
    let mean = values().sum::<f64>() / samples.len() as f64;
    let deviation = rms(values().map(|value| value - mean));
    if deviation > 0.0 {
        return deviation;
    }
    mean.abs().max(1.0)
}

/// Replaces each error by the sum of those up to it, over the number of errors.
fn accumulate(errors: &mut [f64]) {
    let count = errors.len() as f64;
    let mut sum = 0.0;
    for error in errors {
        sum += *error / count;
        *error = sum;
    }
}

/// Divides each column by its scale, and joins the columns into one vector of residuals.
fn stack_scaled(columns: &[Vec<f64>], scales: &[f64]) -> DVector<f64> {
    let mut residuals = Vec::new();
    for (errors, scale) in columns.iter().zip(scales) {
        residuals.extend(errors.iter().map(|error| error / scale));
    }
    DVector::from_vec(residuals)
}
