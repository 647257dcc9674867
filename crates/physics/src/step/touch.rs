//! What the sub-steps of a tick found.

use crate::{Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// A share of a sub-step.
pub(super) const LATE: f64 = 0.99;

/// Room that is made beforehand. A face has four points, and a ring that lies flat some dozens.
pub(super) const POINTS_PER_PAIR: usize = 16;

/// One pair of bodies at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    /// Negative while they are apart.
    pub depth_m: f64,
    pub force_n: f64,
}

/// Two bodies that touched, by index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub bodies: [usize; 2],
    /// The normal forces of all their contact points, added up.
    pub peak_force_n: f64,
    pub max_penetration_m: f64,
    pub time_in_contact_s: f64,
}

/// Where two bodies press on each other, in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TouchPoint {
    pub bodies: [usize; 2],
    pub position: Vec3,
    /// On the second body.
    pub force: Vec3,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContactReport {
    pub touches: Vec<Touch>,
    /// Each pair's points, from the middle of the sub-step in which it pressed hardest.
    pub points: Vec<TouchPoint>,
    /// Mean contact loads over the tick, in world axes about the root link's centre of mass. A fixed body
    /// appears once for each group that it carries.
    loads: Vec<(usize, Wrench)>,
}

impl ContactReport {
    pub fn mean_load(&self, body: usize) -> Wrench {
        self.loads.iter().filter(|load| load.0 == body).fold(Wrench::default(), |sum, load| sum + load.1)
    }

    pub(super) fn add_load(&mut self, body: usize, load: Wrench) {
        if load != Wrench::default() {
            self.loads.push((body, load));
        }
    }

    pub(super) fn clear(&mut self) {
        self.touches.clear();
        self.points.clear();
        self.loads.clear();
    }

    pub(super) fn reserve(&mut self, pairs: usize) {
        self.touches.reserve(pairs);
        self.points.reserve(POINTS_PER_PAIR * pairs);
        self.loads.reserve(2 * pairs);
    }
}

impl Touch {
    pub fn between(bodies: [usize; 2]) -> Self {
        Self { bodies, peak_force_n: 0.0, max_penetration_m: 0.0, time_in_contact_s: 0.0 }
    }

    /// Takes in a later stretch of time.
    pub fn extend(&mut self, later: &Self) {
        self.peak_force_n = self.peak_force_n.max(later.peak_force_n);
        self.max_penetration_m = self.max_penetration_m.max(later.max_penetration_m);
        self.time_in_contact_s += later.time_in_contact_s;
    }

    /// Whether the force turns down sharply from a new peak inside a step, which should then be shorter.
    /// `late` is the force at `LATE` of the step, and gives the slope at its end.
    pub(super) fn may_miss_peak(&self, readings: [Reading; 3], late: Reading) -> bool {
        let [start, middle, end] = readings.map(|reading| reading.force_n);
        let at_peak = greatest([start, middle, late.force_n]) >= self.peak_force_n;
        let fall = (late.force_n - end) / (1.0 - LATE);
        at_peak && fall > 1e-4 * greatest([start, middle, end])
    }

    /// `readings` are from the start, the middle and the end of one sub-step.
    pub(super) fn add_step(&mut self, readings: [Reading; 3], step_s: f64) {
        let depths = readings.map(|reading| reading.depth_m);
        self.extend(&Self {
            bodies: self.bodies,
            peak_force_n: greatest(readings.map(|reading| reading.force_n)),
            max_penetration_m: peak(depths),
            time_in_contact_s: 0.5 * step_s * (share_inside(depths[0], depths[1]) + share_inside(depths[1], depths[2])),
        });
    }
}

fn greatest([start, middle, end]: [f64; 3]) -> f64 {
    start.max(middle).max(end)
}

/// The greatest value of the parabola through three evenly spaced samples, between them.
fn peak([start, middle, end]: [f64; 3]) -> f64 {
    let (slope, bend) = (0.5 * (end - start), 2.0 * middle - start - end);
    if middle > 0.0 && slope.abs() < bend {
        middle + slope * slope / (2.0 * bend)
    } else {
        greatest([start, middle, end])
    }
}

/// For how much of an interval a depth that changes steadily is positive.
fn share_inside(start: f64, end: f64) -> f64 {
    match (start > 0.0, end > 0.0) {
        (true, true) => 1.0,
        (false, false) => 0.0,
        _ => start.max(end) / (start - end).abs(),
    }
}
