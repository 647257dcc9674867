//! A goal that changes with time: a ramp to its target, with a sine added.

use super::LinkageState;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sine {
    pub amplitude: f64,
    pub period_s: f64,
    /// `None` goes on for good.
    pub cycles: Option<f64>,
}

/// What a signal sets, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// The target of an axis's drive.
    Drive(usize),
    /// An input that works a clutch, a brake or a gearbox.
    Input(usize),
}

/// It is part of the equations of motion, so it changes within a tick.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    pub control: Control,
    pub from: f64,
    pub to: f64,
    /// How long the ramp takes.
    pub over_s: f64,
    /// The ramp is a cubic step, which starts and ends at rest.
    pub is_smooth: bool,
    pub sine: Option<Sine>,
    /// How long it has run when the tick begins. It is negative for one that starts within the tick.
    pub elapsed_s: f64,
}

impl Signal {
    /// Sets its control to the value that it has `time_s` into the tick, if it has started by then.
    pub fn apply(&self, time_s: f64, state: &mut LinkageState) {
        if self.elapsed_s + time_s < 0.0 {
            return;
        }
        let value = self.value(self.elapsed_s + time_s);
        match self.control {
            Control::Drive(axis) => state.drives[axis].target = value,
            Control::Input(input) => state.inputs[input] = value,
        }
    }

    /// Whether it has come to its last value by the start of the tick.
    pub fn is_over(&self) -> bool {
        self.elapsed_s >= self.over_s && self.sine_at(self.elapsed_s).is_none()
    }

    /// A longer step from `time_s` into the tick could pass over whole waves unseen.
    pub(crate) fn longest_step_s(&self, time_s: f64) -> f64 {
        self.sine_at(self.elapsed_s + time_s)
            .map_or(f64::INFINITY, |sine| sine.period_s / 8.0)
    }

    fn value(&self, elapsed_s: f64) -> f64 {
        let ramp = if elapsed_s < self.over_s {
            let share = elapsed_s / self.over_s;
            self.from
                + (self.to - self.from)
                    * if self.is_smooth {
                        crate::smooth_step(share)
                    } else {
                        share
                    }
        } else {
            self.to
        };
        ramp + self.sine_at(elapsed_s).map_or(0.0, |sine| {
            sine.amplitude * (TAU * elapsed_s / sine.period_s).sin()
        })
    }

    fn sine_at(&self, elapsed_s: f64) -> Option<Sine> {
        self.sine.filter(|sine| {
            sine.cycles
                .is_none_or(|cycles| elapsed_s < cycles * sine.period_s)
        })
    }
}
