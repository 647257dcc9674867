//! Follows one expectation through a run.

use super::summary::Verdict;
use crate::Finished;
use crate::measure::measure;
use lodestone_model::{Expectation, Measure, Subject, When};

#[derive(Clone)]
pub struct Judge {
    expectation: Expectation,
    /// Time and value at the last three ticks, oldest first.
    samples: Vec<(f64, f64)>,
    value: Option<f64>,
}

impl Judge {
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
        let Some(latest) = self.measure(finished) else {
            return;
        };
        let time_s = finished.world.time_s(finished.tick.index);
        if self.samples.len() == 3 {
            self.samples.remove(0);
        }
        let previous = self.samples.last().copied();
        self.samples.push((time_s, latest));
        self.value = match (self.expectation.when, previous) {
            (When::End, _) => Some(latest),
            // The first tick that counts has no step before it that does.
            (When::Peak(from_s), _) if time_s >= from_s => {
                Some(self.value.map_or(latest, |peak| {
                    peak.max(latest).max(self.peak_in_step(finished))
                }))
            }
            (When::At(at_s), Some(_)) if time_s >= at_s => Some(self.interpolate(at_s)),
            (When::At(at_s), None) if time_s == at_s => Some(latest),
            (When::FirstReaches(level), _) if latest == level => Some(time_s),
            (When::FirstReaches(level), Some((before_s, before)))
                if (before < level) != (latest < level) =>
            {
                Some(self.crossing(level, before_s, time_s, before < level))
            }
            _ => None,
        };
    }

    /// A run that was cut short is judged only on what had been settled by then.
    pub fn verdict(&self, completed: bool) -> Verdict {
        let Expectation {
            label,
            wanted,
            at_least,
            at_most,
            ..
        } = &self.expectation;
        let within = |value: f64| {
            at_least.is_none_or(|least| value >= least) && at_most.is_none_or(|most| value <= most)
        };
        let met = (completed || self.is_settled()).then(|| self.value.is_some_and(within));
        Verdict {
            what: label.clone(),
            value: self.value,
            wanted: wanted.clone(),
            met,
        }
    }

    fn is_settled(&self) -> bool {
        self.value.is_some() && matches!(self.expectation.when, When::At(_) | When::FirstReaches(_))
    }

    fn measure(&self, finished: Finished) -> Option<f64> {
        let (last, takes_peak) = (
            self.samples.last().map(|own| own.1),
            matches!(self.expectation.when, When::Peak(_)),
        );
        match &self.expectation.subject {
            Subject::Signal(index) => finished
                .tick
                .logic
                .signals
                .get(*index)
                .copied()
                .filter(|own| !own.is_nan()),
            Subject::Measured(own) => measure(own, finished, last, takes_peak),
        }
    }

    /// The greatest value in the sub-steps that led to this tick, where the plant keeps it.
    fn peak_in_step(&self, Finished { world, tick, .. }: Finished) -> f64 {
        let Subject::Measured(measured) = &self.expectation.subject else {
            return f64::NEG_INFINITY;
        };
        let of_body = tick
            .joint_peaks
            .iter()
            .filter(|(body, ..)| world.bodies[*body].name == measured.body);
        let mut peaks = of_body.filter_map(|&(_, axis, peak)| match measured.measure {
            Measure::JointPosition(wanted) if wanted == axis => Some(peak.position),
            Measure::JointVelocity(wanted) if wanted == axis => Some(peak.velocity),
            _ => None,
        });
        peaks.next().unwrap_or(f64::NEG_INFINITY)
    }

    /// On the parabola through the samples, which is exact under a constant force.
    fn interpolate(&self, time_s: f64) -> f64 {
        let jumps = |own: &Measure| {
            matches!(
                own,
                Measure::ContactForce | Measure::Latched(_) | Measure::SensorLoad(..)
            )
        };
        if !matches!(&self.expectation.subject, Subject::Measured(own) if !jumps(&own.measure)) {
            // These may jump, or are already the peak of the whole tick that leads to the latest sample.
            return self.samples[self.samples.len() - 1].1;
        }
        let weight = |own_s: f64| {
            let others = self.samples.iter().filter(|sample| sample.0 != own_s);
            others
                .map(|other| (time_s - other.0) / (own_s - other.0))
                .product::<f64>()
        };
        self.samples
            .iter()
            .map(|&(own_s, value)| value * weight(own_s))
            .sum()
    }

    fn crossing(&self, level: f64, mut before_s: f64, mut after_s: f64, rising: bool) -> f64 {
        for _ in 0..50 {
            let middle_s = 0.5 * (before_s + after_s);
            if (self.interpolate(middle_s) < level) == rising {
                before_s = middle_s
            } else {
                after_s = middle_s
            }
        }
        after_s
    }
}
