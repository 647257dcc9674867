//! One step of the Dormand-Prince 5(4) pair.

/// A part of a state that can be added up.
pub trait Integrand: Copy + Default {
    fn plus(&self, rate: &Self, factor: f64) -> Self;
}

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

pub struct DormandPrince<T> {
    pub state: Vec<T>,
    /// The state at the end of the step last attempted.
    pub trial: Vec<T>,
    /// The first is the rate at `state`, the last the rate at `trial`.
    rates: [Vec<T>; 7],
}

impl<T: Integrand> DormandPrince<T> {
    pub fn new(state: Vec<T>, rate: Vec<T>) -> Self {
        Self { trial: state.clone(), state, rates: std::array::from_fn(|_| rate.clone()) }
    }

    /// The last call of `rates_at` is for the end of the step.
    pub fn attempt(&mut self, time_s: f64, step_s: f64, mut rates_at: impl FnMut(f64, &[T], &mut [T])) {
        for (stage, (weights, time)) in WEIGHTS.iter().zip(TIMES).enumerate() {
            for index in 0..self.state.len() {
                self.trial[index] = self.state[index].plus(&self.weighted(index, weights), step_s);
            }
            rates_at(time_s + time * step_s, &self.trial, &mut self.rates[stage + 1]);
        }
    }

    /// The estimated error of one part in the step last attempted.
    pub fn error(&self, index: usize, step_s: f64) -> T {
        T::default().plus(&self.weighted(index, &ERROR_WEIGHTS), step_s)
    }

    /// The state a share `u` of the way through the step last attempted, on the cubic through its ends.
    pub fn within(&self, u: f64, step_s: f64) -> Vec<T> {
        let (blend, bulge_s) = (crate::smooth_step(u), u * (1.0 - u) * step_s);
        let at = |index: usize| {
            let mean = T::default().plus(&self.state[index], 1.0 - blend).plus(&self.trial[index], blend);
            mean.plus(&self.rates[0][index], bulge_s * (1.0 - u)).plus(&self.rates[6][index], -bulge_s * u)
        };
        (0..self.state.len()).map(at).collect()
    }

    pub fn accept(&mut self) {
        std::mem::swap(&mut self.state, &mut self.trial);
        self.rates.swap(0, 6);
    }

    fn weighted(&self, index: usize, weights: &[f64]) -> T {
        weights.iter().zip(&self.rates).fold(T::default(), |sum, (&weight, rates)| sum.plus(&rates[index], weight))
    }
}

/// By how much to scale a step whose error was `error` times the tolerance.
pub fn step_factor(error: f64) -> f64 {
    if error.is_nan() { 0.1 } else { (0.85 * error.powf(-0.2)).clamp(0.1, 4.0) }
}
