//! How often a node does things, by the wall clock.

use std::time::{Duration, Instant};

/// The longest that a node sleeps, and so how often it looks at its public inputs: while they come, and otherwise. The second
/// is over a tick, so that a graph at the speed of the clock wakes only for those.
pub const POLL: Duration = Duration::from_millis(4);
pub const IDLE_POLL: Duration = Duration::from_millis(50);

/// Warns, but of the same thing again only after a second: a stream of bad input would fill the log.
#[derive(Default)]
pub struct Complaints(Option<(String, Instant)>);

impl Complaints {
    pub fn warn(&mut self, text: String) {
        if self
            .0
            .as_ref()
            .is_none_or(|(last, when)| *last != text || when.elapsed() > Duration::from_secs(1))
        {
            tracing::warn!("{text}");
            self.0 = Some((text, Instant::now()));
        }
    }
}

/// Says yes once in each period.
pub struct Every {
    period: Duration,
    last: Option<Instant>,
}

impl Every {
    pub fn new(period: Duration) -> Self {
        Self { period, last: None }
    }

    pub fn is_due(&mut self) -> bool {
        let is_due = self.last.is_none_or(|last| last.elapsed() >= self.period);
        if is_due {
            self.last = Some(Instant::now());
        }
        is_due
    }

    pub fn is_due_at(&mut self, period: Duration) -> bool {
        self.period = period;
        self.is_due()
    }

    pub fn make_due(&mut self) {
        self.last = None;
    }
}
