//! How a leg, a fixture or a filter follows its input through one tick.

use lodestone_model::Resonance;
use std::f64::consts::TAU;

/// Radians of the natural motion in one step.
const STEP_RAD: f64 = 0.05;

#[derive(Clone, Copy, Default)]
pub struct Follower {
    pub value: f64,
    pub rate: f64,
}

impl Follower {
    /// The input goes steadily from one value to the other. The trapezoid rule adds no lag or damping of its own.
    pub fn follow(
        &mut self,
        response: &Resonance,
        [from, to]: [f64; 2],
        max_rate: f64,
        tick_s: f64,
    ) {
        let omega = TAU * response.frequency_hz;
        if omega == 0.0 {
            self.rate = ((to - self.value) / tick_s).clamp(-max_rate, max_rate);
            self.value += self.rate * tick_s;
            return;
        }
        let steps = (omega * tick_s / STEP_RAD).ceil();
        let (step_s, turn) = (tick_s / steps, 0.5 * omega * tick_s / steps);
        for step in 0..steps as u32 {
            let wanted = from + (to - from) * (f64::from(step) + 0.5) / steps;
            let mean = (self.rate + turn * omega * (wanted - self.value))
                / (1.0 + turn * (2.0 * response.damping_ratio + turn));
            let rate = (2.0 * mean - self.rate).clamp(-max_rate, max_rate);
            (self.value, self.rate) = (self.value + 0.5 * (self.rate + rate) * step_s, rate);
        }
    }

    /// A first-order filter, with its input held. Returns its mean over the tick, whose lag is the filter's own.
    pub fn smooth(&mut self, frequency_hz: f64, input: f64, tick_s: f64) -> f64 {
        if frequency_hz == 0.0 {
            return input;
        }
        let (turns, lacking) = (TAU * frequency_hz * tick_s, input - self.value);
        self.value = input - lacking * (-turns).exp();
        input + lacking * (-turns).exp_m1() / turns
    }
}
