//! Least squares from a poor start: a spread of trials, and then Levenberg-Marquardt.
//!
//! It is our own because it must keep within bounds, and go on past points at which the scenario cannot be run.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

pub type Point = DVector<f64>;

const NUDGE: f64 = 1e-3;
const LONGEST_STEP: f64 = 0.7;
const PRIMES: [usize; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
pub const MAX_PARAMETERS: usize = PRIMES.len();

pub struct Problem<'a> {
    /// `None` where the model cannot be run.
    pub residuals: &'a (dyn Fn(&Point) -> Option<Point> + Sync),
    pub bounds: &'a [Point; 2],
}

pub struct Solution {
    pub point: Point,
    pub residuals: Point,
    pub has_settled: bool,
}

impl Problem<'_> {
    /// The start and `count` of Halton's points within `spread` of it, the best first.
    pub fn trials(&self, start: &Point, spread: f64, count: usize) -> Vec<Point> {
        let [least, most] = [-spread, spread].map(|own| self.bounded(start.add_scalar(own)));
        let point = |index: usize| match index {
            0 => start.clone(),
            _ => Point::from_fn(start.len(), |part, _| {
                least[part] + (most[part] - least[part]) * mirrored(index, PRIMES[part])
            }),
        };
        let tried = (0..=count)
            .into_par_iter()
            .map(point)
            .filter_map(|own| Some(((self.residuals)(&own)?.norm(), own)));
        let mut all: Vec<(f64, Point)> = tried.collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.into_iter().map(|own| own.1).collect()
    }

    /// It has settled once a step gains less than `tolerance` of the sum of squares.
    pub fn descend(&self, mut point: Point, tolerance: f64, rounds: usize) -> Option<Solution> {
        let (mut residuals, mut caution) = ((self.residuals)(&point)?, 1e-3);
        for _ in 0..rounds {
            let slopes = self.slopes(&point, &residuals);
            let (curvature, downhill, cost) = (
                slopes.tr_mul(&slopes),
                -slopes.tr_mul(&residuals),
                residuals.norm_squared(),
            );
            let scale = curvature
                .diagonal()
                .min()
                .max(1e-9 * curvature.trace())
                .max(f64::MIN_POSITIVE);
            let better = (0..14).find_map(|_| {
                caution *= 4.0;
                let step = (&curvature
                    + DMatrix::identity(point.len(), point.len()) * (caution * scale))
                    .cholesky()?
                    .solve(&downhill);
                let next = self.bounded(&point + step.cap_magnitude(LONGEST_STEP));
                (self.residuals)(&next)
                    .filter(|own| own.norm_squared() < cost)
                    .map(|own| (next, own))
            });
            let has_settled = better
                .as_ref()
                .is_none_or(|own| own.1.norm_squared() > (1.0 - tolerance) * cost);
            (point, residuals, caution) = better.map_or((point, residuals, caution), |own| {
                (own.0, own.1, (caution / 40.0).max(1e-9))
            });
            if has_settled {
                return Some(Solution {
                    point,
                    residuals,
                    has_settled,
                });
            }
        }
        Some(Solution {
            point,
            residuals,
            has_settled: false,
        })
    }

    /// By central differences, or from one side where the other cannot be run.
    pub fn slopes(&self, point: &Point, here: &Point) -> DMatrix<f64> {
        let column = |part: usize| {
            let at = |sign: f64| {
                (self.residuals)(&Point::from_fn(point.len(), |own, _| {
                    point[own] + if own == part { sign * NUDGE } else { 0.0 }
                }))
            };
            let (before, after) = rayon::join(|| at(-1.0), || at(1.0));
            let width = NUDGE
                * (usize::from(before.is_some()) + usize::from(after.is_some())).max(1) as f64;
            (after.as_ref().unwrap_or(here) - before.as_ref().unwrap_or(here)) / width
        };
        DMatrix::from_columns(
            &(0..point.len())
                .into_par_iter()
                .map(column)
                .collect::<Vec<_>>(),
        )
    }

    fn bounded(&self, point: Point) -> Point {
        point.sup(&self.bounds[0]).inf(&self.bounds[1])
    }
}

/// Its digits in that base, mirrored about the point.
fn mirrored(index: usize, base: usize) -> f64 {
    if index == 0 {
        0.0
    } else {
        ((index % base) as f64 + mirrored(index / base, base)) / base as f64
    }
}
