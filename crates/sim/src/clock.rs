//! Wall time: pacing, and how long steps take. Neither changes a state.

use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// A longer delay is not made up for, so that a pause is not followed by a rush.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);
/// The histogram's bins are 1% wide, from a nanosecond to two minutes.
const BINS_PER_E_FOLD: f64 = 100.0;
const BINS: usize = 2560;

/// Lets ticks begin at a steady rate of wall time.
pub struct Pacer {
    last_due: Instant,
}

impl Default for Pacer {
    fn default() -> Self {
        Self {
            last_due: Instant::now(),
        }
    }
}

impl Pacer {
    /// A sleep may end this much late, so on the real-time clock the last of a wait is spent spinning.
    pub const SLEEP_MARGIN: Duration = Duration::from_micros(200);

    /// Returns how long it is until the next tick is due, or `None` if that is overdue.
    pub fn time_until_due(&self, period: Duration) -> Option<Duration> {
        (self.last_due + period).checked_duration_since(Instant::now())
    }

    /// Begins the next tick if it is due. Otherwise returns how long there is still to wait.
    pub fn wait(&mut self, period: Duration) -> Option<Duration> {
        let remaining = self.time_until_due(period);
        if remaining.is_none() {
            let due = self.last_due + period;
            self.last_due = if due.elapsed() > MAX_CATCH_UP {
                Instant::now()
            } else {
                due
            };
        }
        remaining
    }
}

/// How well a run on the real-time clock has kept time so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The median wall time of the plant's step.
    pub step_median_s: f64,
    /// The wall time that 99.9% of the plant's steps kept within.
    pub step_99_9_s: f64,
    /// The wall time of the longest step.
    pub step_worst_s: f64,
    /// How many ticks ended after the next was due.
    pub overruns: u64,
    /// How many answers did not come in time, so that the one before was used again.
    pub late_answers: u64,
}

/// A histogram of the wall times of steps, on a logarithmic scale.
#[derive(Clone)]
pub(crate) struct StepTimes {
    counts: Vec<u64>,
    total: u64,
}

impl StepTimes {
    /// Returns an empty histogram.
    pub fn new() -> Self {
        Self {
            counts: vec![0; BINS],
            total: 0,
        }
    }

    /// Counts the wall time of one step, and updates the worst time and the quantiles in `timing`.
    pub fn add(&mut self, step: Duration, timing: &mut Timing) {
        let bin = (step.as_nanos() as f64).ln() * BINS_PER_E_FOLD;
        self.counts[(bin as usize).min(BINS - 1)] += 1;
        self.total += 1;
        timing.step_worst_s = timing.step_worst_s.max(step.as_secs_f64());
        timing.step_median_s = self.quantile(0.5).min(timing.step_worst_s);
        timing.step_99_9_s = self.quantile(0.999).min(timing.step_worst_s);
    }

    /// Returns the upper edge of the bin that holds the quantile.
    fn quantile(&self, share: f64) -> f64 {
        let wanted = (share * self.total as f64).ceil() as u64;
        let mut counted = 0;
        let mut bins = 0;
        while counted < wanted && bins < BINS {
            counted += self.counts[bins];
            bins += 1;
        }
        (bins as f64 / BINS_PER_E_FOLD).exp() * 1e-9
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_right_to_a_bin() {
        let mut times = StepTimes::new();
        let mut timing = Timing::default();
        for micros in 1..=2000 {
            times.add(Duration::from_micros(micros), &mut timing);
        }
        assert!((1.0..1.011).contains(&(timing.step_median_s / 1000e-6)));
        assert!((1998e-6..=2000e-6).contains(&timing.step_99_9_s));
        assert_eq!(timing.step_worst_s, 2000e-6);
    }
}
