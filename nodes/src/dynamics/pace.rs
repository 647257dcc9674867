//! Holds the simulation to a multiple of real time. It never changes a result.

use lodestone_console::Speed;
use std::time::{Duration, Instant};

/// A longer delay is not made up for, so that a pause is not followed by a rush.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);

pub struct Pace {
    last_due: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { last_due: Instant::now() }
    }

    /// How long until the next tick is due; `None` if it is, and then it counts as begun.
    pub fn wait(&mut self, tick_s: f64, speed: Speed) -> Option<Duration> {
        let (now, due) = (Instant::now(), self.last_due + Duration::from_secs_f64(tick_s / speed.0));
        if now < due {
            return Some(due - now);
        }
        self.last_due = if now - due > MAX_CATCH_UP { now } else { due };
        None
    }
}
