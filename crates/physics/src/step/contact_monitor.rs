//! Follows one pair of bodies through the sub-steps of a tick, to find the peaks of their contact
//! and the moments at which they touch and part.

use super::{ContactEvent, ContactEventKind, PairContact};
use crate::BodyId;

/// The instants at which a sub-step is sampled, as fractions of it.
pub const INSTANTS: [f64; 4] = [0.0, 0.5, 0.99, 1.0];
/// The index in [`INSTANTS`] of a sub-step's start.
pub const START: usize = 0;
/// The index in [`INSTANTS`] of a sub-step's middle.
pub const MIDDLE: usize = 1;
/// The index in [`INSTANTS`] of the sample that gives the slope at a sub-step's end.
pub const NEAR_END: usize = 2;
/// The index in [`INSTANTS`] of a sub-step's end.
pub const END: usize = 3;

/// The contact of two bodies at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub struct ContactSample {
    /// The greatest penetration, which is negative while the bodies are apart.
    pub depth_m: f64,
    /// The sum of the normal forces.
    pub force_n: f64,
    /// The speed of approach at the deepest point.
    pub closing_m_s: f64,
}

/// The record of one pair of bodies so far in the tick.
#[derive(Clone, Copy)]
pub struct ContactMonitor {
    /// The indices of the two bodies among the island's members.
    pub members: [usize; 2],
    /// The contact at each of the [`INSTANTS`] of the present sub-step.
    pub samples: [ContactSample; 4],
    pub summary: PairContact,
    /// The greatest force yet in the middle of a sub-step, which is where points are reported from.
    pub max_middle_force_n: f64,
    /// The first touch, if the bodies were apart as the tick began.
    first_touch: Option<ContactEvent>,
    last_parting: Option<ContactEvent>,
}

/// Returns whether a load turns down sharply from a new peak inside a sub-step, which should then
/// be shorter. The samples are those at the [`INSTANTS`].
pub fn may_miss_peak([start, middle, near_end, end]: [f64; 4], peak_so_far: f64) -> bool {
    let max = start.max(middle).max(near_end);
    let final_fall = (near_end - end) / (1.0 - INSTANTS[NEAR_END]);
    // A tick that begins on a steady fall has its peak at the start.
    let only_falls = peak_so_far == 0.0
        && start >= middle
        && middle >= end
        && middle - end <= 3.0 * (start - middle);
    max >= peak_so_far && final_fall > 1e-4 * max && !only_falls
}

impl ContactMonitor {
    /// Begins the record of two bodies, which are those `members` of their island.
    pub fn new(bodies: [BodyId; 2], members: [usize; 2]) -> Self {
        Self {
            members,
            samples: Default::default(),
            summary: PairContact::between(bodies),
            max_middle_force_n: 0.0,
            first_touch: None,
            last_parting: None,
        }
    }

    /// Returns whether the bodies touch at that instant of the sub-step.
    pub fn is_touching(&self, instant: usize) -> bool {
        self.samples[instant].depth_m > 0.0
    }

    /// Returns the fraction of the sub-step at which the bodies touch or part, if that is well
    /// inside it. The force has a corner there, which the error estimate would miss.
    pub fn crossing(&self) -> Option<f64> {
        let start_m = self.samples[START].depth_m;
        let fraction = start_m / (start_m - self.samples[END].depth_m);
        (0.01..0.99).contains(&fraction).then_some(fraction)
    }

    /// Returns whether the sub-step is too long to show the peak of the force.
    pub fn is_step_too_long(&self) -> bool {
        let forces_n = self.samples.map(|sample| sample.force_n);
        may_miss_peak(forces_n, self.summary.peak_force_n)
    }

    /// Takes the samples of an accepted sub-step, which began at `time_s`, into the record.
    pub fn add_step(&mut self, time_s: f64, step_s: f64) {
        let [start, middle, _, end] = self.samples;
        self.add_interval(start, middle, time_s, 0.5 * step_s);
        self.add_interval(middle, end, time_s + 0.5 * step_s, 0.5 * step_s);
        let summary = &mut self.summary;
        for sample in [start, middle, end] {
            summary.peak_force_n = summary.peak_force_n.max(sample.force_n);
        }
        let depth_m = parabola_peak(start.depth_m, middle.depth_m, end.depth_m);
        // The depth has a corner where a body slides onto another, which a parabola would overshoot.
        let reachable_m = middle.depth_m + 0.25 * step_s * middle.closing_m_s.abs();
        let depth_m = depth_m.min(reachable_m).max(start.depth_m).max(end.depth_m);
        summary.max_penetration_m = summary.max_penetration_m.max(depth_m);
        self.max_middle_force_n = self.max_middle_force_n.max(middle.force_n);
    }

    fn add_interval(&mut self, from: ContactSample, to: ContactSample, from_s: f64, length_s: f64) {
        let touching_s = length_s * positive_fraction(from.depth_m, to.depth_m);
        let bodies = self.summary.bodies;
        let event = |kind, after_s, speed_m_s| ContactEvent {
            kind,
            after_s,
            bodies,
            latch: None,
            speed_m_s,
        };
        let was_touching = from.depth_m > 0.0;
        let is_touching = to.depth_m > 0.0;
        let is_first = self.summary.time_in_contact_s == 0.0 && self.first_touch.is_none();
        if !was_touching && is_touching && is_first {
            let after_s = from_s + length_s - touching_s;
            self.first_touch = Some(event(ContactEventKind::Touch, after_s, to.closing_m_s));
        } else if was_touching && !is_touching {
            let after_s = from_s + touching_s;
            self.last_parting = Some(event(
                ContactEventKind::Part,
                after_s,
                from.closing_m_s.abs(),
            ));
        }
        self.summary.time_in_contact_s += touching_s;
    }

    /// Adds the pair's events to `events`, at the end of the tick. Touch and parting come in turn,
    /// however often the bodies rattle within a tick.
    pub fn report_events(&self, events: &mut Vec<ContactEvent>) {
        if let Some(touch) = self.first_touch {
            events.push(touch);
        }
        if let Some(parting) = self.last_parting
            && !self.is_touching(END)
        {
            events.push(parting);
        }
    }
}

/// Returns the greatest value, between them, of the parabola through three evenly spaced samples.
fn parabola_peak(start: f64, middle: f64, end: f64) -> f64 {
    let slope = 0.5 * (end - start);
    let bend = 2.0 * middle - start - end;
    if middle > 0.0 && slope.abs() < bend {
        middle + slope * slope / (2.0 * bend)
    } else {
        start.max(middle).max(end)
    }
}

/// Returns the fraction of an interval for which a value that changes linearly is positive.
fn positive_fraction(start: f64, end: f64) -> f64 {
    match (start > 0.0, end > 0.0) {
        (true, true) => 1.0,
        (false, false) => 0.0,
        _ => start.max(end) / (start - end).abs(),
    }
}
