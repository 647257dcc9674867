//! A motion that is given as timed setpoints, as in NASA's plans.

use crate::{FlightMode, Refusal, Response, Setpoint};
use serde::{Deserialize, Serialize};

/// Real plans pass their limits by this much, from rounding.
const LIMIT_SLACK: f64 = 1e-6;
/// In m/s or rad/s. A plan's last row is at rest only to its rounding.
const STATIONARY: f64 = 1e-3;
/// ROS stamps hold seconds in 31 bits.
pub const MAX_TIME_S: f64 = 2e9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub time_s: f64,
    pub setpoint: Setpoint,
}

/// Each row's accelerations hold until the next. Of rows with one time, the last wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    rows: Vec<Row>,
    /// Its times are the simulation's, and not its own.
    pub is_stamped: bool,
}

impl Segment {
    /// Of one goal. A node sends what is left of them with every tick.
    pub const MAX_ROWS: usize = 10_000;

    pub fn new(rows: Vec<Row>, is_stamped: bool) -> Result<Self, Refusal> {
        if rows.is_empty() {
            return Err((
                Response::UnexpectedEmptySegment,
                "the segment has no setpoints".into(),
            ));
        } else if rows.len() > Self::MAX_ROWS {
            return Err((
                Response::InvalidCommand,
                format!(
                    "a segment has at most {} setpoints, got {}",
                    Self::MAX_ROWS,
                    rows.len()
                ),
            ));
        }
        let mut before_s = 0.0;
        for (index, Row { time_s, setpoint }) in rows.iter().enumerate() {
            if !(std::mem::replace(&mut before_s, *time_s)..MAX_TIME_S).contains(time_s) {
                return Err((
                    Response::CouldNotResample,
                    format!("setpoint {index}: times must not fall or be negative, got {time_s}"),
                ));
            }
            setpoint.check().map_err(|cause| {
                (
                    Response::InvalidCommand,
                    format!("setpoint {index}: {cause}"),
                )
            })?;
        }
        Ok(Self { rows, is_stamped })
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn first(&self) -> Row {
        self.rows.first().copied().unwrap_or(Row {
            time_s: 0.0,
            setpoint: Setpoint::default(),
        })
    }

    /// From its start.
    pub(super) fn times(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.rows.iter().map(|row| row.time_s - self.rows[0].time_s)
    }

    pub(super) fn duration_s(&self) -> f64 {
        self.times().next_back().unwrap_or(0.0)
    }

    pub(super) fn setpoint(&self, time_s: f64, step_s: f64) -> Setpoint {
        let (now, next) = (self.at(time_s), self.at(time_s + step_s));
        Setpoint {
            accel: (next.velocity - now.velocity) / step_s,
            alpha: (next.omega - now.omega) / step_s,
            ..now
        }
    }

    fn at(&self, time_s: f64) -> Setpoint {
        let start_s = self.first().time_s;
        match self.rows.split_at(
            self.rows
                .partition_point(|row| row.time_s - start_s <= time_s),
        ) {
            ([.., row], []) => Setpoint::at_rest(row.setpoint.pose),
            ([.., row], _) => row.setpoint.after(time_s - (row.time_s - start_s)),
            ([], _) => self.first().setpoint,
        }
    }

    pub(crate) fn check_limits(&self, mode: &FlightMode) -> Result<(), Refusal> {
        let kinds = [
            (Response::ViolatesHardLimitVel, "a speed", "m/s"),
            (Response::ViolatesHardLimitAccel, "an acceleration", "m/s²"),
            (Response::ViolatesHardLimitOmega, "a rate", "rad/s"),
            (
                Response::ViolatesHardLimitAlpha,
                "an angular acceleration",
                "rad/s²",
            ),
        ];
        for (index, Row { setpoint, .. }) in self.rows.iter().enumerate() {
            let sizes = [
                setpoint.velocity,
                setpoint.accel,
                setpoint.omega,
                setpoint.alpha,
            ]
            .map(|part| part.norm());
            for (((response, what, unit), size), limit) in
                kinds.into_iter().zip(sizes).zip(mode.limits())
            {
                if size > limit + LIMIT_SLACK {
                    return Err((
                        response,
                        format!(
                            "setpoint {index} has {what} of {size:.6} {unit}, and the flight mode allows {limit}"
                        ),
                    ));
                }
            }
        }
        for (index, [before, row]) in self
            .rows
            .windows(2)
            .map(|pair| [pair[0], pair[1]])
            .enumerate()
        {
            let (reached, wanted) = (
                before.setpoint.after(row.time_s - before.time_s).pose,
                row.setpoint.pose,
            );
            let jump_m = (wanted.translation.vector - reached.translation.vector).norm();
            let jump_rad = lodestone_physics::angle_between(&reached.rotation, &wanted.rotation);
            if jump_m > mode.tolerance_m || jump_rad > mode.tolerance_rad {
                let cause = format!(
                    "setpoint {} is {jump_m:.3} m and {jump_rad:.3} rad from where the one before leads",
                    index + 1
                );
                return Err((Response::ViolatesResampling, cause));
            }
        }
        match self.rows.last().map(|last| {
            last.setpoint
                .velocity
                .norm()
                .max(last.setpoint.omega.norm())
        }) {
            Some(rate) if rate > STATIONARY => Err((
                Response::ViolatesStationaryEndpoint,
                "its last setpoint is not at rest".into(),
            )),
            _ => Ok(()),
        }
    }
}
