//! One step of the explicit Dormand-Prince 5(4) pair.

use super::{Equations, Step};
use crate::checkpoint::checkpoint_at;

const TIMES: [f64; 6] = [1.0 / 5.0, 3.0 / 10.0, 4.0 / 5.0, 8.0 / 9.0, 1.0, 1.0];
const WEIGHTS: [&[f64]; 6] = [
    &[1.0 / 5.0],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[
        19372.0 / 6561.0,
        -25360.0 / 2187.0,
        64448.0 / 6561.0,
        -212.0 / 729.0,
    ],
    &[
        9017.0 / 3168.0,
        -355.0 / 33.0,
        46732.0 / 5247.0,
        49.0 / 176.0,
        -5103.0 / 18656.0,
    ],
    &[
        35.0 / 384.0,
        0.0,
        500.0 / 1113.0,
        125.0 / 192.0,
        -2187.0 / 6784.0,
        11.0 / 84.0,
    ],
];
const ERROR_WEIGHTS: [f64; 7] = [
    71.0 / 57600.0,
    0.0,
    -71.0 / 16695.0,
    71.0 / 1920.0,
    -17253.0 / 339200.0,
    22.0 / 525.0,
    -1.0 / 40.0,
];

/// The method is stable up to about 3.3 of the fastest decay in a step. Accuracy alone never lets it come this near.
const STIFF: f64 = 1.5;

/// Of the equations, in one step.
pub const EVALUATIONS: f64 = 6.0;

#[derive(Clone, Default)]
pub struct DormandPrince {
    rates: [Vec<f64>; 7],
    /// The stage before the last, which is at the same time.
    sixth: Vec<f64>,
}

impl DormandPrince {
    pub fn buffers(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.rates.iter_mut().chain([&mut self.sixth])
    }

    /// Returns the error, as a multiple of the tolerance.
    pub fn attempt(&mut self, system: &mut impl Equations, step: &mut Step) -> f64 {
        // A tick of one step is not long.
        if step.time_s > 0.0 {
            checkpoint_at(step.time_s);
        }
        self.rates[0].copy_from_slice(&step.rate);
        for (stage, (weights, time)) in WEIGHTS.iter().zip(TIMES).enumerate() {
            std::mem::swap(&mut self.sixth, &mut step.trial);
            step.trial.copy_from_slice(&step.state);
            add_weighted(&mut step.trial, &self.rates, weights, step.length_s);
            system.rates(
                step.time_s + time * step.length_s,
                &step.trial,
                &mut self.rates[stage + 1],
            );
        }
        step.trial_rate.copy_from_slice(&self.rates[6]);
        step.scratch.fill(0.0);
        add_weighted(
            &mut step.scratch,
            &self.rates,
            &ERROR_WEIGHTS,
            step.length_s,
        );
        system.error(&step.trial, &step.scratch)
    }

    /// Whether stability, and not accuracy, set the length of the step last attempted.
    pub fn was_stiff(&self, system: &impl Equations, step: &mut Step) -> bool {
        let mut apart = |a: &[f64], b: &[f64]| {
            step.scratch
                .iter_mut()
                .zip(a.iter().zip(b))
                .for_each(|(gap, (a, b))| *gap = a - b);
            system.error(&step.trial, &step.scratch)
        };
        step.length_s * apart(&self.rates[6], &self.rates[5])
            > STIFF * apart(&step.trial, &self.sixth)
    }

    /// Puts in the scratch the state a share `u` of the way through the step, on the cubic through its ends.
    pub fn within(u: f64, step: &mut Step) {
        let (blend, bulge_s) = (crate::smooth_step(u), u * (1.0 - u) * step.length_s);
        for (index, value) in step.scratch.iter_mut().enumerate() {
            let bulge = (1.0 - u) * step.rate[index] - u * step.trial_rate[index];
            *value = step.state[index]
                + blend * (step.trial[index] - step.state[index])
                + bulge_s * bulge;
        }
    }
}

#[inline]
fn add_weighted(sums: &mut [f64], rates: &[Vec<f64>], weights: &[f64], step_s: f64) {
    for (rates, weight) in rates.iter().zip(weights) {
        sums.iter_mut()
            .zip(rates)
            .for_each(|(sum, rate)| *sum += weight * step_s * rate);
    }
}
