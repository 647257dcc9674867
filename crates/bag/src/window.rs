//! Picks a bag's messages by their time.

use crate::Entry;

/// No run lasts three years, so a later time is a date.
const FIRST_DATE_S: f64 = 1e8;

/// Times are seconds from the bag's first message, or since 1970. Both ends are included.
#[derive(Clone, Debug, Default)]
pub struct Window {
    from_s: Option<f64>,
    to_s: Option<f64>,
    rate_hz: Option<f64>,
    start_ns: Option<u64>,
    /// By topic, the latest period of the rate in which a message was kept.
    periods: Vec<Option<i64>>,
}

impl Window {
    pub fn new(
        from_s: Option<f64>,
        to_s: Option<f64>,
        rate_hz: Option<f64>,
    ) -> Result<Self, String> {
        match from_s.zip(to_s) {
            Some((from_s, to_s))
                if to_s < from_s && (from_s < FIRST_DATE_S || to_s >= FIRST_DATE_S) =>
            {
                Err(format!("--to {to_s} is before --from {from_s}"))
            }
            _ => Ok(Self {
                from_s,
                to_s,
                rate_hz,
                ..Self::default()
            }),
        }
    }

    /// It must be shown every message from the start. With a rate, it keeps a topic's first in each period.
    pub fn keeps(&mut self, entry: &Entry) -> bool {
        self.start_ns.get_or_insert(entry.start_ns);
        if self.is_before(entry.time_ns) || self.is_after(entry.time_ns) {
            return false;
        }
        let Some(rate_hz) = self.rate_hz else {
            return true;
        };
        // The nanosecond keeps a message on the edge of a period from being rounded into the one before.
        let period = ((self.ns_after(self.from_s.unwrap_or(0.0), entry.time_ns) + 1) as f64
            * 1e-9
            * rate_hz)
            .floor() as i64;
        self.periods
            .resize(self.periods.len().max(entry.topic_index + 1), None);
        self.periods[entry.topic_index].replace(period) != Some(period)
    }

    pub fn is_before(&self, time_ns: u64) -> bool {
        self.from_s
            .is_some_and(|from_s| self.ns_after(from_s, time_ns) < 0)
    }

    /// Whether nothing later in the bag can be kept.
    pub fn is_over(&self, entry: &Entry) -> bool {
        self.is_after(entry.time_ns)
    }

    fn is_after(&self, time_ns: u64) -> bool {
        self.to_s
            .is_some_and(|to_s| self.ns_after(to_s, time_ns) > 0)
    }

    /// From the bag's start.
    pub fn elapsed_s(&self, time_ns: u64) -> f64 {
        self.ns_after(0.0, time_ns) as f64 / 1e9
    }

    fn ns_after(&self, seconds: f64, time_ns: u64) -> i128 {
        // As a double, a date is good to a microsecond only.
        let moment_ns = if seconds < FIRST_DATE_S {
            i128::from(self.start_ns.unwrap_or(0)) + (seconds * 1e9).round() as i128
        } else {
            ((seconds * 1e6).round() as i128).saturating_mul(1000)
        };
        i128::from(time_ns) - moment_ns
    }
}
