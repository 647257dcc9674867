//! A trajectory that is given as timed setpoints, as in NASA's plans.

use crate::{BadSetpoint, FlightMode, MotionResponse, Setpoint};
use lodestone_physics::angle_between;
use serde::{Deserialize, Serialize};

/// Real plans pass their limits by this much, from rounding.
const LIMIT_SLACK: f64 = 1e-6;
/// The speed in m/s or rad/s that counts as rest. A plan ends at rest only to its rounding.
const STATIONARY: f64 = 1e-3;
/// The latest time that anything may have, since ROS stamps hold their seconds in 31 bits.
pub const MAX_TIME_S: f64 = 2e9;
/// The result code, the name and the unit of each of [`FlightMode::limits`].
const LIMITS: [(MotionResponse, &str, &str); 4] = [
    (MotionResponse::ViolatesHardLimitVel, "a speed", "m/s"),
    (
        MotionResponse::ViolatesHardLimitAccel,
        "an acceleration",
        "m/s²",
    ),
    (MotionResponse::ViolatesHardLimitOmega, "a rate", "rad/s"),
    (
        MotionResponse::ViolatesHardLimitAlpha,
        "an angular acceleration",
        "rad/s²",
    ),
];

/// A setpoint, with the time at which it applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimedSetpoint {
    /// The time at which the setpoint applies.
    pub time_s: f64,
    /// The pose and the motion to have at that time.
    pub setpoint: Setpoint,
}

/// A trajectory of timed setpoints. The accelerations of each hold until the next, and of
/// setpoints that share a time the last wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// The setpoints in order of time. [`Segment::new`] checks them.
    pub rows: Vec<TimedSetpoint>,
    /// Whether the times are the simulation's. If not, they count from the segment's start.
    pub is_stamped: bool,
}

/// Why timed setpoints make no segment, or one that cannot be flown.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SegmentError {
    /// There are no setpoints.
    #[error("the segment has no setpoints")]
    Empty,
    /// There are this many setpoints, which is more than [`Segment::MAX_ROWS`].
    #[error("a segment has at most {max} setpoints, got {0}", max = Segment::MAX_ROWS)]
    TooLong(usize),
    /// A setpoint's time is negative, too large, or before that of the one before.
    #[error("setpoint {index}: times must not fall or be negative, got {time_s}")]
    BadTime {
        /// The index of the setpoint.
        index: usize,
        /// The time of the setpoint.
        time_s: f64,
    },
    /// A setpoint holds a number that is out of bounds.
    #[error("setpoint {index}: {cause}")]
    BadSetpoint {
        /// The index of the setpoint.
        index: usize,
        /// What is wrong with the setpoint.
        cause: BadSetpoint,
    },
    /// A setpoint exceeds a limit of the flight mode.
    #[error("setpoint {index} has {what} of {size:.6} {unit}, and the flight mode allows {limit}")]
    OverLimit {
        /// The index of the setpoint.
        index: usize,
        /// The result code for that limit.
        response: MotionResponse,
        /// The quantity that is too large, such as "a speed".
        what: &'static str,
        /// The unit of the quantity.
        unit: &'static str,
        /// The size of the quantity at the setpoint.
        size: f64,
        /// The size that the flight mode allows.
        limit: f64,
    },
    /// A setpoint does not follow from the one before it.
    #[error(
        "setpoint {index} is {jump_m:.3} m and {jump_rad:.3} rad from where the one before leads"
    )]
    Jump {
        /// The index of the setpoint.
        index: usize,
        /// The jump in position.
        jump_m: f64,
        /// The jump in attitude.
        jump_rad: f64,
    },
    /// The segment does not end at rest.
    #[error("its last setpoint is not at rest")]
    EndsMoving,
}

impl SegmentError {
    /// Returns the result code of a goal that is refused for this reason.
    pub fn response(&self) -> MotionResponse {
        match self {
            Self::Empty => MotionResponse::UnexpectedEmptySegment,
            Self::TooLong(_) | Self::BadSetpoint { .. } => MotionResponse::InvalidCommand,
            Self::BadTime { .. } => MotionResponse::CouldNotResample,
            Self::OverLimit { response, .. } => *response,
            Self::Jump { .. } => MotionResponse::ViolatesResampling,
            Self::EndsMoving => MotionResponse::ViolatesStationaryEndpoint,
        }
    }
}

impl Segment {
    /// The most setpoints in one goal. A node sends what is left of them with every tick.
    pub const MAX_ROWS: usize = 10_000;

    /// Returns the segment through `rows`, if their times and numbers make sense.
    pub fn new(rows: Vec<TimedSetpoint>, is_stamped: bool) -> Result<Self, SegmentError> {
        if rows.is_empty() {
            return Err(SegmentError::Empty);
        }
        if rows.len() > Self::MAX_ROWS {
            return Err(SegmentError::TooLong(rows.len()));
        }
        let mut previous_s = 0.0;
        for (index, &TimedSetpoint { time_s, setpoint }) in rows.iter().enumerate() {
            if !(previous_s..MAX_TIME_S).contains(&time_s) {
                return Err(SegmentError::BadTime { index, time_s });
            }
            if let Err(cause) = setpoint.check() {
                return Err(SegmentError::BadSetpoint { index, cause });
            }
            previous_s = time_s;
        }
        Ok(Self { rows, is_stamped })
    }

    /// Returns the segment's timed setpoints, in order.
    pub fn rows(&self) -> &[TimedSetpoint] {
        &self.rows
    }

    /// Returns the segment's first timed setpoint.
    pub(crate) fn first(&self) -> TimedSetpoint {
        self.rows.first().copied().unwrap_or_default()
    }

    /// Returns the time of each setpoint, counted from the segment's start.
    pub(super) fn times_s(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.rows.iter().map(|row| row.time_s - self.rows[0].time_s)
    }

    /// Returns the time from the first setpoint to the last.
    pub(super) fn duration_s(&self) -> f64 {
        self.times_s().next_back().unwrap_or(0.0)
    }

    /// Returns the setpoint at `time_s`, with its accelerations as means over the next `step_s`.
    pub(super) fn setpoint(&self, time_s: f64, step_s: f64) -> Setpoint {
        let now = self.at(time_s);
        let next = self.at(time_s + step_s);
        Setpoint {
            accel: (next.velocity - now.velocity) / step_s,
            alpha: (next.omega - now.omega) / step_s,
            ..now
        }
    }

    fn at(&self, time_s: f64) -> Setpoint {
        let start_s = self.first().time_s;
        let has_begun = |row: &TimedSetpoint| row.time_s - start_s <= time_s;
        match self.rows.split_at(self.rows.partition_point(has_begun)) {
            ([.., last], []) => Setpoint::at_rest(last.setpoint.pose),
            ([.., row], _) => row.setpoint.after(time_s - (row.time_s - start_s)),
            ([], _) => self.first().setpoint,
        }
    }

    /// Checks that the segment is within the limits of `mode`, has no jumps, and ends at rest.
    pub(crate) fn check_limits(&self, mode: &FlightMode) -> Result<(), SegmentError> {
        for (index, TimedSetpoint { setpoint, .. }) in self.rows.iter().enumerate() {
            let rates = [
                setpoint.velocity,
                setpoint.accel,
                setpoint.omega,
                setpoint.alpha,
            ];
            for (kind, (response, what, unit)) in LIMITS.into_iter().enumerate() {
                let size = rates[kind].norm();
                let limit = mode.limits()[kind];
                if size > limit + LIMIT_SLACK {
                    return Err(SegmentError::OverLimit {
                        index,
                        response,
                        what,
                        unit,
                        size,
                        limit,
                    });
                }
            }
        }
        for (index, row) in self.rows.iter().enumerate().skip(1) {
            let before = &self.rows[index - 1];
            let reached = before.setpoint.after(row.time_s - before.time_s).pose;
            let wanted = row.setpoint.pose;
            let jump_m = (wanted.translation.vector - reached.translation.vector).norm();
            let jump_rad = angle_between(&reached.rotation, &wanted.rotation);
            if jump_m > mode.tolerance_m || jump_rad > mode.tolerance_rad {
                return Err(SegmentError::Jump {
                    index,
                    jump_m,
                    jump_rad,
                });
            }
        }
        if let Some(TimedSetpoint { setpoint, .. }) = self.rows.last()
            && setpoint.velocity.norm().max(setpoint.omega.norm()) > STATIONARY
        {
            return Err(SegmentError::EndsMoving);
        }
        Ok(())
    }
}
