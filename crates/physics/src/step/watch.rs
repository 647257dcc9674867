//! Follows one pair of bodies through the sub-steps of a tick, for its peaks and its moments of touch.

use super::report::{ContactEvent, EventKind, Touch};
use crate::BodyId;

/// The instants of a sub-step that are looked at, as shares of it. The third gives the slope at its end.
pub const INSTANTS: [f64; 4] = [0.0, 0.5, 0.99, 1.0];
pub const START: usize = 0;
pub const MIDDLE: usize = 1;
pub const LATE: usize = 2;
pub const END: usize = 3;

/// One pair of bodies at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// Negative while they are apart.
    pub depth_m: f64,
    pub force_n: f64,
    pub closing_m_s: f64,
}

#[derive(Clone, Copy)]
pub struct Watch {
    pub readings: [Reading; 4],
    pub touch: Touch,
    /// The greatest force yet in the middle of a sub-step, which is where its points were kept.
    pub kept_force_n: f64,
    /// The first touch, if the tick found them apart, and the latest parting.
    pub began: Option<ContactEvent>,
    ended: Option<ContactEvent>,
}

/// Whether a load turns down sharply from a new peak inside a step, which should then be shorter.
pub fn may_miss_peak([start, middle, late, end]: [f64; 4], peak_so_far: f64) -> bool {
    let most = start.max(middle).max(late);
    let fall = (late - end) / (1.0 - INSTANTS[LATE]);
    // A tick that begins on a steady fall has its peak at the start.
    let only_falls = peak_so_far == 0.0
        && start >= middle
        && middle >= end
        && middle - end <= 3.0 * (start - middle);
    most >= peak_so_far && fall > 1e-4 * most && !only_falls
}

impl Watch {
    pub fn new(bodies: [BodyId; 2]) -> Self {
        Self {
            readings: Default::default(),
            touch: Touch::between(bodies),
            kept_force_n: 0.0,
            began: None,
            ended: None,
        }
    }

    pub fn is_touching(&self, instant: usize) -> bool {
        self.readings[instant].depth_m > 0.0
    }

    /// The share of the sub-step at which the two touch or part, if that is well inside it. The force has a corner
    /// there, which the error estimate would miss.
    pub fn crossing(&self) -> Option<f64> {
        let [start, end] = [START, END].map(|instant| self.readings[instant].depth_m);
        Some(start / (start - end)).filter(|share| (0.01..0.99).contains(share))
    }

    pub fn is_coarse(&self) -> bool {
        may_miss_peak(
            self.readings.map(|own| own.force_n),
            self.touch.peak_force_n,
        )
    }

    pub fn add_step(&mut self, time_s: f64, step_s: f64) {
        let [start, middle, _, end] = self.readings;
        let bodies = self.touch.bodies;
        for (from, to, from_s) in [
            (start, middle, time_s),
            (middle, end, time_s + 0.5 * step_s),
        ] {
            let inside_s = 0.5 * step_s * share_inside(from.depth_m, to.depth_m);
            let event = |kind, after_s, speed_m_s| {
                Some(ContactEvent {
                    kind,
                    after_s,
                    bodies,
                    latch: None,
                    speed_m_s,
                })
            };
            match (from.depth_m > 0.0, to.depth_m > 0.0) {
                (false, true) if self.touch.time_in_contact_s == 0.0 && self.began.is_none() => {
                    self.began = event(
                        EventKind::Touch,
                        from_s + 0.5 * step_s - inside_s,
                        to.closing_m_s,
                    )
                }
                (true, false) => {
                    self.ended = event(EventKind::Part, from_s + inside_s, from.closing_m_s.abs())
                }
                _ => {}
            }
            self.touch.time_in_contact_s += inside_s;
        }
        let touch = &mut self.touch;
        touch.peak_force_n = touch
            .peak_force_n
            .max(start.force_n)
            .max(middle.force_n)
            .max(end.force_n);
        touch.max_penetration_m = touch
            .max_penetration_m
            .max(peak([start, middle, end].map(|own| own.depth_m)));
        self.kept_force_n = self.kept_force_n.max(middle.force_n);
    }

    /// At the end of the tick. Touch and parting come in turn, however often the two rattle within it.
    pub fn events(&self) -> impl Iterator<Item = ContactEvent> + use<> {
        self.began
            .into_iter()
            .chain(self.ended.filter(|_| !self.is_touching(END)))
    }
}

/// The greatest value of the parabola through three evenly spaced samples, between them.
fn peak([start, middle, end]: [f64; 3]) -> f64 {
    let (slope, bend) = (0.5 * (end - start), 2.0 * middle - start - end);
    if middle > 0.0 && slope.abs() < bend {
        middle + slope * slope / (2.0 * bend)
    } else {
        start.max(middle).max(end)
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
