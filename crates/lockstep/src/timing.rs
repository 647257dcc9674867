//! How often a node does things, by the wall clock.

use std::time::{Duration, Instant};

/// The longest that a node sleeps while inputs are coming, and so how often it looks at them.
pub const POLL: Duration = Duration::from_millis(4);
/// The longest that a node sleeps otherwise. It is over a tick, so that a graph that runs at the
/// speed of the clock wakes only for ticks.
pub const IDLE_POLL: Duration = Duration::from_millis(50);

/// A log that repeats a warning only after a second, since a stream of bad input would fill it.
#[derive(Default)]
pub struct ThrottledLog {
    last_text: String,
    last_logged: Option<Instant>,
}

impl ThrottledLog {
    /// Logs a warning, unless it has just been logged.
    pub fn warn(&mut self, text: String) {
        let is_old = |logged: Instant| logged.elapsed() > Duration::from_secs(1);
        if text != self.last_text || self.last_logged.is_none_or(is_old) {
            tracing::warn!("{text}");
            self.last_text = text;
            self.last_logged = Some(Instant::now());
        }
    }
}

/// A timer that is due at once, and then at most once in each period.
pub struct RateLimiter {
    period: Duration,
    last: Option<Instant>,
}

impl RateLimiter {
    /// Makes a timer that is due.
    pub fn new(period: Duration) -> Self {
        Self { period, last: None }
    }

    /// Returns whether the period has passed, and if so starts the next.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.last.is_none_or(|last| last.elapsed() >= self.period);
        if is_due {
            self.last = Some(Instant::now());
        }
        is_due
    }

    /// Changes the period, and then acts as [`Self::is_due`].
    pub fn is_due_at(&mut self, period: Duration) -> bool {
        self.period = period;
        self.is_due()
    }

    /// Makes the timer due now.
    pub fn make_due(&mut self) {
        self.last = None;
    }
}
