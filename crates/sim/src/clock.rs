//! Wall time: pacing, and how long steps take. Neither changes a state.

use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// A longer delay is not made up for, so that a pause is not followed by a rush.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);
/// The histogram's bins are 1% wide, from a nanosecond to two minutes.
const BINS_PER_E_FOLD: f64 = 100.0;
const BINS: usize = 2560;

/// Lets ticks begin at a steady rate.
pub struct Pace {
    last_due: Instant,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            last_due: Instant::now(),
        }
    }
}

impl Pace {
    /// A sleep may end this much late, so on the real-time clock the last of a wait is spent spinning.
    pub const SLEEP_MARGIN: Duration = Duration::from_micros(200);

    /// How long until the next tick is due; `None` if it is overdue.
    pub fn left(&self, period: Duration) -> Option<Duration> {
        (self.last_due + period).checked_duration_since(Instant::now())
    }

    /// The same, and a tick that is due counts as begun.
    pub fn wait(&mut self, period: Duration) -> Option<Duration> {
        self.left(period).or_else(|| {
            let due = self.last_due + period;
            self.last_due = if due.elapsed() > MAX_CATCH_UP {
                Instant::now()
            } else {
                due
            };
            None
        })
    }
}

/// Of a run on the real-time clock, so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub step_median_s: f64,
    pub step_99_9_s: f64,
    pub step_worst_s: f64,
    /// Ticks whose work ended after the next was due.
    pub overruns: u64,
    /// Answers that had not come in time, so that the one before was held over.
    pub late_answers: u64,
}

#[derive(Clone)]
pub(crate) struct StepTimes {
    counts: Vec<u64>,
    total: u64,
}

impl StepTimes {
    pub fn new() -> Self {
        Self {
            counts: vec![0; BINS],
            total: 0,
        }
    }

    pub fn add(&mut self, step: Duration, timing: &mut Timing) {
        self.counts[(((step.as_nanos() as f64).ln() * BINS_PER_E_FOLD) as usize).min(BINS - 1)] +=
            1;
        self.total += 1;
        timing.step_worst_s = timing.step_worst_s.max(step.as_secs_f64());
        [timing.step_median_s, timing.step_99_9_s] =
            [0.5, 0.999].map(|share| self.quantile(share).min(timing.step_worst_s));
    }

    /// The upper edge of its bin.
    fn quantile(&self, share: f64) -> f64 {
        let (wanted, mut below) = ((share * self.total as f64).ceil() as u64, 0);
        let reaches = |count: &u64| {
            below += count;
            below >= wanted
        };
        ((self.counts.iter().position(reaches).unwrap_or(BINS) + 1) as f64 / BINS_PER_E_FOLD).exp()
            * 1e-9
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_right_to_a_bin() {
        let (mut times, mut timing) = (StepTimes::new(), Timing::default());
        (1..=2000).for_each(|micros| times.add(Duration::from_micros(micros), &mut timing));
        assert!((1.0..1.011).contains(&(timing.step_median_s / 1000e-6)));
        assert!((1998e-6..=2000e-6).contains(&timing.step_99_9_s));
        assert_eq!(timing.step_worst_s, 2000e-6);
    }
}
