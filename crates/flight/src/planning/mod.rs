//! Where a robot may go, and along which trajectory.

mod facing;
mod hull;
mod map;
mod search;
mod segment;
mod trapezoid;
mod zones;

pub use facing::facing_forward;
pub use hull::Hull;
pub use map::{Neighbour, PlanningMap, RouteIntent};
pub use segment::{MAX_TIME_S, Segment, SegmentError, TimedSetpoint};
pub use trapezoid::{ProfileLimits, Trapezoid};
pub use zones::{Keep, Zone, ZoneViolation, Zones};

use crate::Setpoint;
use lodestone_physics::{Pose, Quat, angle_between, rotation_vector};
use serde::{Deserialize, Serialize};

/// The greatest number of samples of one trajectory or line, however long it is.
const MAX_SAMPLES: f64 = 1e5;
/// The rate at which a trajectory is checked against the zones, which is NASA's.
const CHECK_RATE_HZ: f64 = 10.0;

/// A motion from rest to rest, as a function of time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LegTrajectory {
    /// A move that the robot has planned itself.
    Trapezoid(Box<Trapezoid>),
    /// Timed setpoints that came with the goal.
    Segment(Segment),
}

impl LegTrajectory {
    /// Returns the time that the trajectory takes.
    pub fn duration_s(&self) -> f64 {
        match self {
            Self::Trapezoid(trapezoid) => trapezoid.duration_s,
            Self::Segment(segment) => segment.duration_s(),
        }
    }

    /// Returns the pose at which the trajectory ends.
    pub fn end(&self) -> Pose {
        self.setpoint(f64::INFINITY, 1.0).pose
    }

    /// Returns the setpoint at `time_s`. Its accelerations are means over the next `step_s`, since
    /// a command holds that long.
    pub fn setpoint(&self, time_s: f64, step_s: f64) -> Setpoint {
        match self {
            Self::Trapezoid(trapezoid) => trapezoid.setpoint(time_s, step_s),
            Self::Segment(segment) => segment.setpoint(time_s, step_s),
        }
    }

    /// Returns poses from `from_s` on, close enough together to check the trajectory by them.
    pub fn poses(&self, from_s: f64) -> impl Iterator<Item = Pose> {
        let left_s = (self.duration_s() - from_s).max(0.0);
        even_shares(left_s * CHECK_RATE_HZ)
            .map(move |share| self.setpoint(from_s + share * left_s, 1.0).pose)
    }

    /// Returns a setpoint wherever an acceleration changes, and at least `rate_hz` of them in each
    /// second. Their times count from `start_s`.
    pub fn timed_setpoints(&self, start_s: f64, rate_hz: f64) -> Vec<TimedSetpoint> {
        let mut times_s = match self {
            Self::Trapezoid(trapezoid) => trapezoid.corners().to_vec(),
            Self::Segment(segment) => segment.times_s().collect(),
        };
        let count = (self.duration_s() * rate_hz).min(Segment::MAX_ROWS as f64 / 2.0);
        times_s.extend(even_shares(count).map(|share| share * self.duration_s()));
        times_s.sort_by(f64::total_cmp);
        // Of two times that nearly coincide the later stays, so that the last is the very end.
        times_s.reverse();
        times_s.dedup_by(|earlier, later| *later - *earlier < 1e-6);
        times_s.reverse();

        let mut setpoints = Vec::with_capacity(times_s.len());
        for (index, &time_s) in times_s.iter().enumerate() {
            let step_s = times_s.get(index + 1).map_or(1.0, |next_s| next_s - time_s);
            setpoints.push(TimedSetpoint {
                time_s: start_s + time_s,
                setpoint: self.setpoint(time_s, step_s),
            });
        }
        setpoints
    }
}

/// Returns evenly spaced numbers from 0 to 1, in at least `steps` steps.
fn even_shares(steps: f64) -> impl Iterator<Item = f64> {
    let steps = steps.ceil().clamp(1.0, MAX_SAMPLES);
    (0..=steps as u32).map(move |step| f64::from(step) / steps)
}

/// Returns poses along a line and about one axis, evenly spaced and at most 2 cm or 3° apart.
fn poses_between(from: Pose, to: Pose) -> impl Iterator<Item = Pose> {
    let offset = to.translation.vector - from.translation.vector;
    let turn = rotation_vector(&(from.rotation.inverse() * to.rotation));
    let steps = (offset.norm() / 0.02).max(angle_between(&from.rotation, &to.rotation) / 0.05);
    even_shares(steps).map(move |share| {
        let position = from.translation.vector + offset * share;
        Pose::from_parts(position.into(), from.rotation * Quat::new(turn * share))
    })
}

/// Returns closely spaced poses along the straight legs that lead from `from` to each of `ends`.
pub fn poses_along(from: Pose, ends: &[Pose]) -> impl Iterator<Item = Pose> {
    let starts = std::iter::once(from).chain(ends.iter().copied());
    starts
        .zip(ends)
        .flat_map(|(start, end)| poses_between(start, *end))
}
