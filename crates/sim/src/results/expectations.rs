//! Checks one of a scenario's expectations as the run goes on.

use super::summary::Verdict;
use crate::Finished;
use crate::measure::measure;
use lodestone_model::{Expectation, Measure, Subject, When};

/// Enough to find the time of a crossing to rounding.
const BISECTIONS: u32 = 50;

/// Follows the quantity of one expectation, and finds the value that is compared with its bounds.
#[derive(Clone)]
pub struct ExpectationCheck {
    expectation: Expectation,
    /// The quantity at the last three ticks, oldest first.
    samples: Vec<TimedValue>,
    value: Option<f64>,
}

#[derive(Clone, Copy)]
struct TimedValue {
    time_s: f64,
    value: f64,
}

impl ExpectationCheck {
    pub fn new(expectation: Expectation) -> Self {
        Self {
            expectation,
            samples: Vec::new(),
            value: None,
        }
    }

    pub fn observe(&mut self, finished: Finished) {
        if self.is_settled() {
            return;
        }
        let Some(value) = self.measure(finished) else {
            return;
        };
        let time_s = finished.world.time_s(finished.tick.index);
        if self.samples.len() == 3 {
            self.samples.remove(0);
        }
        let previous = self.samples.last().copied();
        self.samples.push(TimedValue { time_s, value });
        self.value = match (self.expectation.when, previous) {
            (When::End, _) => Some(value),
            (When::Peak(from_s), _) if time_s >= from_s => match self.value {
                Some(peak) => Some(peak.max(value).max(self.peak_in_step(finished))),
                // The step that led to the first tick that counts does not count.
                None => Some(value),
            },
            (When::At(at_s), Some(_)) if time_s >= at_s => Some(self.interpolate(at_s)),
            (When::At(at_s), None) if time_s == at_s => Some(value),
            (When::FirstReaches(level), _) if value == level => Some(time_s),
            (When::FirstReaches(level), Some(before))
                if (before.value < level) != (value < level) =>
            {
                Some(self.crossing_time_s(level, before, time_s))
            }
            (When::Peak(_) | When::At(_) | When::FirstReaches(_), _) => None,
        };
    }

    /// A run that was cut short is judged only on what had been settled by then.
    pub fn result(&self, is_run_complete: bool) -> Verdict {
        let Expectation {
            at_least, at_most, ..
        } = self.expectation;
        let is_within = |value: f64| {
            at_least.is_none_or(|min| value >= min) && at_most.is_none_or(|max| value <= max)
        };
        let is_decided = is_run_complete || self.is_settled();
        Verdict {
            what: self.expectation.label.clone(),
            value: self.value,
            wanted: self.expectation.wanted.clone(),
            met: is_decided.then_some(self.value.is_some_and(is_within)),
        }
    }

    /// Returns whether no later tick can change the value.
    fn is_settled(&self) -> bool {
        self.value.is_some() && matches!(self.expectation.when, When::At(_) | When::FirstReaches(_))
    }

    fn measure(&self, finished: Finished) -> Option<f64> {
        match &self.expectation.subject {
            Subject::Signal(index) => {
                let signal = *finished.tick.logic.signals.get(*index)?;
                (!signal.is_nan()).then_some(signal)
            }
            Subject::Measured(measured) => {
                let previous = self.samples.last().map(|sample| sample.value);
                let takes_peak = matches!(self.expectation.when, When::Peak(_));
                measure(measured, finished, previous, takes_peak)
            }
        }
    }

    /// Returns the greatest value in the sub-steps that led to this tick, if the plant keeps it.
    fn peak_in_step(&self, Finished { world, tick, .. }: Finished) -> f64 {
        let Subject::Measured(measured) = &self.expectation.subject else {
            return f64::NEG_INFINITY;
        };
        for &(body, axis, peak) in &tick.joint_peaks {
            match measured.measure {
                _ if world.bodies[body].name != measured.body => {}
                Measure::JointPosition(wanted) if wanted == axis => return peak.position,
                Measure::JointVelocity(wanted) if wanted == axis => return peak.velocity,
                _ => {}
            }
        }
        f64::NEG_INFINITY
    }

    /// Evaluates the Lagrange polynomial through the samples, which is exact under a constant force.
    fn interpolate(&self, time_s: f64) -> f64 {
        let may_jump = match &self.expectation.subject {
            Subject::Signal(_) => true,
            Subject::Measured(measured) => matches!(
                measured.measure,
                Measure::ContactForce | Measure::Latched(_) | Measure::SensorLoad(..)
            ),
        };
        if may_jump {
            // A contact force is also the peak of the whole tick that leads to the latest sample.
            return self.samples[self.samples.len() - 1].value;
        }
        let weight = |sample_s: f64| {
            let others = self.samples.iter().filter(|other| other.time_s != sample_s);
            let factors = others.map(|other| (time_s - other.time_s) / (sample_s - other.time_s));
            factors.product::<f64>()
        };
        self.samples
            .iter()
            .map(|sample| sample.value * weight(sample.time_s))
            .sum()
    }

    /// Finds by bisection when the quantity passes `level`, between a sample and a later time.
    fn crossing_time_s(&self, level: f64, before: TimedValue, mut after_s: f64) -> f64 {
        let is_rising = before.value < level;
        let mut before_s = before.time_s;
        for _ in 0..BISECTIONS {
            let middle_s = 0.5 * (before_s + after_s);
            if (self.interpolate(middle_s) < level) == is_rising {
                before_s = middle_s;
            } else {
                after_s = middle_s;
            }
        }
        after_s
    }
}
