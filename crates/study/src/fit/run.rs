//! The search for the best values: roughly by running sums, and then closely.

use super::Fit;
use super::solver::{Point, Problem};
use super::tuned::{Misfit, Tuned, rms};
use rayon::prelude::*;

/// Of the first trials, for each parameter; and how many of the best are followed downhill.
const TRIALS: usize = 24;
const FOLLOWED: usize = 3;

impl Fit {
    /// On the threads of [`crate::on_threads`]. `ran` is told of each set of values that has been tried.
    pub fn run(&self, ran: impl Fn() + Sync) -> Result<Tuned<'_>, String> {
        let errors = |point: &Point| self.errors(point).inspect(|_| ran());
        let scaled = |all: Vec<Vec<f64>>, scales: &[f64]| {
            Point::from_vec(
                all.iter()
                    .zip(scales)
                    .flat_map(|(own, scale)| own.iter().map(move |own| own / scale))
                    .collect(),
            )
        };
        let sizes = Vec::from_iter(self.measured().map(|own| {
            let mean = own.iter().map(|own| own[1]).sum::<f64>() / own.len() as f64;
            let spread = rms(own.iter().map(|own| own[1] - mean));
            if spread > 0.0 {
                spread
            } else {
                mean.abs().max(1.0)
            }
        }));
        // A blow that comes at the wrong time is no better for being nearer, but its running sum is.
        let summed = |point: &Point| {
            let running = |own: Vec<f64>| {
                let count = own.len() as f64;
                own.into_iter()
                    .scan(0.0, |sum, own| {
                        *sum += own / count;
                        Some(*sum)
                    })
                    .collect()
            };
            errors(point).map(|all| scaled(all.into_iter().map(running).collect(), &sizes))
        };
        let (rough, start) = (
            Problem {
                residuals: &summed,
                bounds: &self.bounds,
            },
            self.start(),
        );
        let trials = rough.trials(
            &start,
            self.spec.spread.unwrap_or(4.0).ln(),
            TRIALS * start.len(),
        );
        let followed: Vec<_> = trials
            .into_par_iter()
            .take(FOLLOWED)
            .filter_map(|own| rough.descend(own, 1e-2, 30))
            .collect();
        let best = followed
            .into_iter()
            .min_by(|a, b| a.residuals.norm().total_cmp(&b.residuals.norm()));
        let unrunnable = || {
            let cause = self
                .tests
                .iter()
                .zip(&self.spec.tests)
                .find_map(|own| self.simulate(own, &start).err());
            format!(
                "no values near the start can be run: {}",
                cause.unwrap_or_default()
            )
        };
        let (mut point, mut scales) = (best.ok_or_else(unrunnable)?.point, sizes.clone());
        // The second round weighs each column by its own noise, which the first has shown.
        for is_last in [false, true] {
            let weighed = |point: &Point| errors(point).map(|all| scaled(all, &scales));
            let problem = Problem {
                residuals: &weighed,
                bounds: &self.bounds,
            };
            let solution = problem.descend(point, 1e-6, 60).ok_or_else(unrunnable)?;
            let left = errors(&solution.point).ok_or_else(unrunnable)?;
            let left = Vec::from_iter(
                left.iter()
                    .zip(&sizes)
                    .map(|(own, size)| Misfit::new(own, *size)),
            );
            if is_last {
                return Ok(Tuned::new(
                    self,
                    &solution,
                    &problem.slopes(&solution.point, &solution.residuals),
                    left,
                ));
            }
            (point, scales) = (
                solution.point,
                left.iter()
                    .zip(&sizes)
                    .map(|(own, size)| own.rms.max(1e-6 * size))
                    .collect(),
            );
        }
        Err(unrunnable())
    }
}
