//! Picks a bag's messages by their time.

use crate::BagEntry;
use std::ops::RangeInclusive;

/// No run lasts three years, so a later time is a date.
const FIRST_DATE_S: f64 = 1e8;

/// A filter that keeps the messages in a span of time, at no more than some rate.
///
/// Times are seconds from the bag's first message, or since 1970. Both ends are included.
#[derive(Clone, Debug, Default)]
pub struct TimeWindow {
    from_s: Option<f64>,
    to_s: Option<f64>,
    rate_hz: Option<f64>,
    start_ns: Option<u64>,
    /// For each topic, the latest period of the rate in which a message was kept.
    periods: Vec<Option<i64>>,
}

/// The end that was asked of a [`TimeWindow`] lies before its start.
#[derive(Debug, thiserror::Error)]
#[error("--to {to_s} is before --from {from_s}")]
pub struct ReversedWindow {
    /// The start that was asked for.
    pub from_s: f64,
    /// The end that was asked for.
    pub to_s: f64,
}

impl TimeWindow {
    /// Returns a window. A bound or a rate that is `None` does not restrict it.
    pub fn new(
        from_s: Option<f64>,
        to_s: Option<f64>,
        rate_hz: Option<f64>,
    ) -> Result<Self, ReversedWindow> {
        match from_s.zip(to_s) {
            Some((from_s, to_s))
                if to_s < from_s && (from_s < FIRST_DATE_S || to_s >= FIRST_DATE_S) =>
            {
                Err(ReversedWindow { from_s, to_s })
            }
            _ => Ok(Self {
                from_s,
                to_s,
                rate_hz,
                ..Self::default()
            }),
        }
    }

    /// Returns whether to keep a message. It must be shown every message from the start. With a
    /// rate, it keeps a topic's first message in each period.
    pub fn keeps(&mut self, entry: &BagEntry) -> bool {
        self.start_ns.get_or_insert(entry.start_ns);
        if self.is_before(entry.time_ns) || self.is_after(entry.time_ns) {
            return false;
        }
        let Some(rate_hz) = self.rate_hz else {
            return true;
        };
        // The added nanosecond keeps a message on a period's edge from rounding into the last one.
        let elapsed_ns = self.ns_after(self.from_s.unwrap_or(0.0), entry.time_ns) + 1;
        let period = (elapsed_ns as f64 * 1e-9 * rate_hz).floor() as i64;
        if self.periods.len() <= entry.topic_index {
            self.periods.resize(entry.topic_index + 1, None);
        }
        self.periods[entry.topic_index].replace(period) != Some(period)
    }

    /// Returns whether a time lies before the window's start.
    pub fn is_before(&self, time_ns: u64) -> bool {
        self.from_s
            .is_some_and(|from_s| self.ns_after(from_s, time_ns) < 0)
    }

    /// Returns whether this message and all later ones lie after the window's end.
    pub fn is_over(&self, entry: &BagEntry) -> bool {
        self.is_after(entry.time_ns)
    }

    fn is_after(&self, time_ns: u64) -> bool {
        self.to_s
            .is_some_and(|to_s| self.ns_after(to_s, time_ns) > 0)
    }

    /// Returns the seconds from the bag's first message to `time_ns`.
    pub fn elapsed_s(&self, time_ns: u64) -> f64 {
        self.ns_after(0.0, time_ns) as f64 / 1e9
    }

    /// Returns the window's ends in seconds from the first message of a bag, which is at `start_ns`.
    /// An end that was not given is infinite.
    pub fn span_s(&self, start_ns: u64) -> RangeInclusive<f64> {
        let started = Self {
            start_ns: Some(start_ns),
            ..Self::default()
        };
        let elapsed_s = |seconds| (-started.ns_after(seconds, start_ns)) as f64 / 1e9;
        let from_s = self.from_s.map_or(f64::NEG_INFINITY, elapsed_s);
        from_s..=self.to_s.map_or(f64::INFINITY, elapsed_s)
    }

    /// Returns by how much `time_ns` is later than a bound of the window, given in `seconds`.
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
