//! What a method is given: the equations, and the step under way.

pub trait Equations {
    fn rates(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]);
    /// The size of a change to `state`, as a multiple of the error that one step may have.
    fn error(&self, state: &[f64], change: &[f64]) -> f64;
}

/// The step under way.
#[derive(Clone, Default)]
pub struct Step {
    pub time_s: f64,
    pub length_s: f64,
    /// At its start and its end.
    pub state: Vec<f64>,
    pub trial: Vec<f64>,
    /// A small change for each of the first entries of the state. No rate depends on those that follow.
    pub nudges: Vec<f64>,
    pub(super) rate: Vec<f64>,
    pub(super) trial_rate: Vec<f64>,
    pub(super) scratch: Vec<f64>,
}
