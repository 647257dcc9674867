//! Turns the time stamps in a bag's messages into seconds from the start of the bag.
//!
//! A stamp says when a thing was measured, which is more exact than when it was recorded. But it
//! may be unset, or be on another clock than the recorder's, such as that of a simulation.

use lodestone_messages::builtin_interfaces::Time;

/// A stamp that is this near to its message's time of recording is on the recorder's clock.
const MAX_LATENCY_NS: i128 = 10_000_000_000;
/// The most by which the other clock may drift from the recorder's, which is a day.
const MAX_DRIFT_NS: i128 = 86_400_000_000_000;

/// The clocks of one bag.
#[derive(Clone, Copy, Debug, Default)]
pub struct BagClock {
    /// The time at which the bag's first message was recorded.
    pub start_ns: u64,
    /// How far the recorder's clock is ahead of the other clock, if any stamp is on another.
    other_clock_lag_ns: Option<i128>,
}

/// Returns a stamp in nanoseconds, or `None` if it was never set.
fn stamp_ns(stamp: &Time) -> Option<i128> {
    let time_ns = i128::from(stamp.sec) * 1_000_000_000 + i128::from(stamp.nanosec);
    (time_ns != 0).then_some(time_ns)
}

impl BagClock {
    /// Notes a message's stamp. The first that is not on the recorder's clock sets the other clock.
    pub(super) fn observe(&mut self, stamp: &Time, recorded_ns: u64) {
        if let Some(stamp_ns) = stamp_ns(stamp) {
            let lag_ns = i128::from(recorded_ns) - stamp_ns;
            if lag_ns.abs() > MAX_LATENCY_NS {
                self.other_clock_lag_ns.get_or_insert(lag_ns);
            }
        }
    }

    /// Returns a message's time from the start of the bag. It goes by the message's stamp if that is
    /// on a known clock, and otherwise by the time at which the message was recorded.
    pub fn elapsed_s(&self, stamp: &Time, recorded_ns: u64) -> f64 {
        let recorded_ns = i128::from(recorded_ns);
        let time_ns = match (stamp_ns(stamp), self.other_clock_lag_ns) {
            (Some(stamp_ns), _) if (recorded_ns - stamp_ns).abs() <= MAX_LATENCY_NS => stamp_ns,
            (Some(stamp_ns), Some(lag_ns))
                if (recorded_ns - stamp_ns - lag_ns).abs() <= MAX_DRIFT_NS =>
            {
                stamp_ns + lag_ns
            }
            _ => recorded_ns,
        };
        (time_ns - i128::from(self.start_ns)) as f64 / 1e9
    }
}
