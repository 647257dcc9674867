//! One step of the Dormand-Prince 5(4) pair.

const TIMES: [f64; 6] = [1.0 / 5.0, 3.0 / 10.0, 4.0 / 5.0, 8.0 / 9.0, 1.0, 1.0];
const WEIGHTS: [&[f64]; 6] = [
    &[1.0 / 5.0],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];
const ERROR_WEIGHTS: [f64; 7] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];

#[derive(Default)]
pub struct DormandPrince {
    pub state: Vec<f64>,
    /// These two are of the step last attempted.
    pub trial: Vec<f64>,
    pub error: Vec<f64>,
    /// The first is the rate at `state`, the last the rate at `trial`.
    rates: [Vec<f64>; 7],
    between: Vec<f64>,
}

impl DormandPrince {
    pub fn reserve(&mut self, size: usize) {
        self.state.reserve(size);
        self.buffers().for_each(|buffer| buffer.reserve(size));
    }

    /// After `state` has been filled.
    pub fn begin(&mut self, rates_at: impl FnOnce(f64, &[f64], &mut [f64])) {
        let size = self.state.len();
        self.buffers().for_each(|buffer| buffer.resize(size, 0.0));
        rates_at(0.0, &self.state, &mut self.rates[0]);
    }

    /// The last call of `rates_at` is for the end of the step.
    pub fn attempt(&mut self, time_s: f64, step_s: f64, mut rates_at: impl FnMut(f64, &[f64], &mut [f64])) {
        for (stage, (weights, time)) in WEIGHTS.iter().zip(TIMES).enumerate() {
            self.trial.copy_from_slice(&self.state);
            add_weighted(&mut self.trial, &self.rates, weights, step_s);
            rates_at(time_s + time * step_s, &self.trial, &mut self.rates[stage + 1]);
        }
        self.error.fill(0.0);
        add_weighted(&mut self.error, &self.rates, &ERROR_WEIGHTS, step_s);
    }

    /// The state a share `u` of the way through the step last attempted, on the cubic through its ends.
    pub fn within(&mut self, u: f64, step_s: f64) -> &[f64] {
        let (blend, bulge_s) = (crate::smooth_step(u), u * (1.0 - u) * step_s);
        for (index, value) in self.between.iter_mut().enumerate() {
            let bulge = (1.0 - u) * self.rates[0][index] - u * self.rates[6][index];
            *value = self.state[index] + blend * (self.trial[index] - self.state[index]) + bulge_s * bulge;
        }
        &self.between
    }

    pub fn accept(&mut self) {
        std::mem::swap(&mut self.state, &mut self.trial);
        self.rates.swap(0, 6);
    }

    fn buffers(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        [&mut self.trial, &mut self.error, &mut self.between].into_iter().chain(&mut self.rates)
    }
}

fn add_weighted(sums: &mut [f64], rates: &[Vec<f64>], weights: &[f64], step_s: f64) {
    for (rates, weight) in rates.iter().zip(weights) {
        sums.iter_mut().zip(rates).for_each(|(sum, rate)| *sum += weight * step_s * rate);
    }
}

/// By how much to scale a step whose error was `error` times the tolerance.
pub fn step_factor(error: f64) -> f64 {
    if error.is_nan() { 0.1 } else { (0.85 * error.powf(-0.2)).clamp(0.1, 4.0) }
}
