//! Where a robot may go, and by which motion.

mod facing;
mod hull;
mod map;
mod search;
mod segment;
mod trapezoid;
mod zones;

pub use facing::facing_forward;
pub use hull::Hull;
pub use map::{Intent, Map, Neighbour};
pub use segment::{MAX_TIME_S, Row, Segment};
pub use trapezoid::{Limits, Trapezoid};
pub use zones::{Keep, Zone, Zones};

use crate::Setpoint;
use lodestone_physics::{Pose, Quat, angle_between, rotation_vector};
use serde::{Deserialize, Serialize};

/// Of one motion or line, however long.
const MAX_SAMPLES: f64 = 1e5;
/// At which a motion is checked against the zones, as NASA's is.
const CHECK_RATE_HZ: f64 = 10.0;

/// From rest to rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Motion {
    Planned(Box<Trapezoid>),
    Given(Segment),
}

impl Motion {
    pub fn duration_s(&self) -> f64 {
        match self {
            Self::Planned(plan) => plan.duration_s,
            Self::Given(segment) => segment.duration_s(),
        }
    }

    pub fn end(&self) -> Pose {
        self.setpoint(f64::INFINITY, 1.0).pose
    }

    /// Accelerations are means over the next `step_s`, since a command holds that long.
    pub fn setpoint(&self, time_s: f64, step_s: f64) -> Setpoint {
        match self {
            Self::Planned(plan) => plan.setpoint(time_s, step_s),
            Self::Given(segment) => segment.setpoint(time_s, step_s),
        }
    }

    /// From `from_s` on, and close enough together to check it.
    pub fn poses(&self, from_s: f64) -> impl Iterator<Item = Pose> {
        let left_s = (self.duration_s() - from_s).max(0.0);
        shares(left_s * CHECK_RATE_HZ)
            .map(move |share| self.setpoint(from_s + share * left_s, 1.0).pose)
    }

    /// One at each corner, and at least `rate_hz` of them. Times count from `start_s`.
    pub fn rows(&self, start_s: f64, rate_hz: f64) -> Vec<Row> {
        let mut times = match self {
            Self::Planned(plan) => plan.corners().to_vec(),
            Self::Given(segment) => segment.times().collect(),
        };
        let count = (self.duration_s() * rate_hz).min(Segment::MAX_ROWS as f64 / 2.0);
        times.extend(shares(count).map(|share| share * self.duration_s()));
        times.sort_by(f64::total_cmp);
        // Of two that nearly coincide the later stays, so that the last is the very end.
        times.reverse();
        times.dedup_by(|earlier, later| *later - *earlier < 1e-6);
        times.reverse();
        let row = |(index, &time_s): (usize, &f64)| {
            let step_s = times.get(index + 1).map_or(1.0, |next_s| next_s - time_s);
            Row {
                time_s: start_s + time_s,
                setpoint: self.setpoint(time_s, step_s),
            }
        };
        times.iter().enumerate().map(row).collect()
    }
}

/// From 0 to 1, in at least `steps` steps.
fn shares(steps: f64) -> impl Iterator<Item = f64> + Clone {
    let steps = steps.ceil().clamp(1.0, MAX_SAMPLES);
    (0..=steps as u32).map(move |step| f64::from(step) / steps)
}

/// Along a line and about one axis, both evenly, and at most 2 cm or 3° apart.
pub fn straight(from: Pose, to: Pose) -> impl Iterator<Item = Pose> {
    let (offset, turn) = (
        to.translation.vector - from.translation.vector,
        rotation_vector(&(from.rotation.inverse() * to.rotation)),
    );
    let steps = (offset.norm() / 0.02).max(angle_between(&from.rotation, &to.rotation) / 0.05);
    shares(steps).map(move |share| {
        Pose::from_parts(
            (from.translation.vector + offset * share).into(),
            from.rotation * Quat::new(turn * share),
        )
    })
}
