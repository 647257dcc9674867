//! What the sub-steps of a tick found.

use crate::contact::LatchId;
use crate::magnetics::circuit::Network;
use crate::{BodyId, LinkId, Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// Room that is made beforehand. A face has four points, and a ring that lies flat some dozens.
pub(super) const POINTS_PER_PAIR: usize = 16;

/// Two bodies that touched, by index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub bodies: [BodyId; 2],
    /// The normal forces of all their contact points, added up.
    pub peak_force_n: f64,
    pub max_penetration_m: f64,
    pub time_in_contact_s: f64,
    /// On the second body, in world axes, friction included.
    pub impulse_n_s: Vec3,
}

/// Where two bodies press on each other, in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TouchPoint {
    pub bodies: [BodyId; 2],
    pub position: Vec3,
    /// These two are on the second body.
    pub normal: Vec3,
    pub force: Vec3,
    pub depth_m: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Touch,
    Part,
    Capture,
    /// A port came to its latch too fast, or too crooked.
    Miss,
    Release,
    /// The load passed what the latch can hold.
    Break,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactEvent {
    pub kind: EventKind,
    /// From the start of the tick.
    pub after_s: f64,
    /// For a latch, its body is the first.
    pub bodies: [BodyId; 2],
    pub latch: Option<usize>,
    /// Of closing, for a touch; and of the port against its latch.
    pub speed_m_s: f64,
}

/// A latch that is closed at the end of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub latch: LatchId,
    /// The body whose port it has.
    pub held: BodyId,
}

/// A gauge's load at one instant: the force, and then the torque.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub time_s: f64,
    pub load: [f64; 6],
}

/// For each of the six components, the instants at which it was least and greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extremes {
    pub least: [Sample; 6],
    pub most: [Sample; 6],
}

/// Its times count from the start of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaugeReading {
    pub body: BodyId,
    pub gauge: usize,
    pub last: Sample,
    pub extremes: Extremes,
    /// The greatest size of the force, and of the torque.
    pub greatest: [f64; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContactReport {
    pub touches: Vec<Touch>,
    /// Each pair's points, from the middle of the sub-step in which it pressed hardest.
    pub points: Vec<TouchPoint>,
    /// If the law asks for them: the points at the middle and the end of each sub-step, with their times in the tick.
    pub substeps: Vec<(f64, TouchPoint)>,
    /// In order of time.
    pub events: Vec<ContactEvent>,
    pub holds: Vec<Hold>,
    /// One for every gauge, in the order of the bodies.
    pub gauges: Vec<GaugeReading>,
    /// Mean magnetic loads over the tick, on the links whose loads were sub-stepped: the body, the link, and the load in
    /// world axes about its centre of mass. A link may appear more than once.
    pub magnetic_loads: Vec<(BodyId, LinkId, Wrench)>,
    /// The coils' circuits at the end of the tick, if they were sub-stepped.
    pub network: Option<Network>,
    /// How many sub-steps were tried, in all groups.
    pub attempts: u64,
    /// Mean contact and latch loads over the tick, in world axes about the root link's centre of mass. A fixed body
    /// appears once for each group that it carries.
    loads: Vec<(BodyId, Wrench)>,
}

impl ContactReport {
    pub fn mean_load(&self, body: BodyId) -> Wrench {
        self.loads
            .iter()
            .filter(|load| load.0 == body)
            .fold(Wrench::default(), |sum, load| sum + load.1)
    }

    /// The bodies that are latched to this one, directly or through others that are not `still`.
    pub fn latched_to(&self, body: BodyId, is_still: impl Fn(BodyId) -> bool) -> Vec<BodyId> {
        if self.holds.is_empty() {
            return Vec::new();
        }
        let (mut found, mut next) = (vec![body], 0);
        while let Some(&own) = found.get(next) {
            for hold in self
                .holds
                .iter()
                .filter(|hold| !is_still(own) && [hold.latch.body, hold.held].contains(&own))
            {
                let other = if hold.held == own {
                    hold.latch.body
                } else {
                    hold.held
                };
                found.extend((!found.contains(&other)).then_some(other));
            }
            next += 1;
        }
        found.split_off(1)
    }

    pub(super) fn add_load(&mut self, body: BodyId, load: Wrench) {
        if load != Wrench::default() {
            self.loads.push((body, load));
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.touches.clear();
        self.points.clear();
        self.substeps.clear();
        self.events.clear();
        self.holds.clear();
        self.gauges.clear();
        self.loads.clear();
        self.magnetic_loads.clear();
        if self.network.is_some() {
            self.network = None;
        }
        self.attempts = 0;
    }

    pub(super) fn reserve(&mut self, pairs: usize, fittings: usize) {
        self.events.reserve(2 * (pairs + fittings));
        self.holds.reserve(fittings);
        self.gauges.reserve(fittings);
        self.touches.reserve(pairs);
        self.points.reserve(POINTS_PER_PAIR * pairs);
        self.loads.reserve(2 * pairs);
    }
}

impl GaugeReading {
    pub(super) fn unloaded(body: BodyId, gauge: usize, step_s: f64) -> Self {
        let last = Sample {
            time_s: step_s,
            ..Sample::default()
        };
        Self {
            body,
            gauge,
            last,
            extremes: Extremes::default(),
            greatest: [0.0; 2],
        }
    }
}

impl Touch {
    pub fn between(bodies: [BodyId; 2]) -> Self {
        Self {
            bodies,
            peak_force_n: 0.0,
            max_penetration_m: 0.0,
            time_in_contact_s: 0.0,
            impulse_n_s: Vec3::zeros(),
        }
    }

    /// Takes in a later stretch of time.
    pub fn extend(&mut self, later: &Self) {
        self.peak_force_n = self.peak_force_n.max(later.peak_force_n);
        self.max_penetration_m = self.max_penetration_m.max(later.max_penetration_m);
        self.time_in_contact_s += later.time_in_contact_s;
        self.impulse_n_s += later.impulse_n_s;
    }
}

impl Extremes {
    pub fn of(sample: Sample) -> Self {
        Self {
            least: [sample; 6],
            most: [sample; 6],
        }
    }

    pub fn later_by(&self, seconds: f64) -> Self {
        let [least, most] = [self.least, self.most].map(|all| {
            all.map(|own| Sample {
                time_s: own.time_s + seconds,
                ..own
            })
        });
        Self { least, most }
    }

    /// Takes in a later stretch of time. Of equal loads the first is kept.
    pub fn extend(&mut self, later: &Self) {
        for (own, later, sign) in [
            (&mut self.least, &later.least, -1.0),
            (&mut self.most, &later.most, 1.0),
        ] {
            for (part, (own, later)) in own.iter_mut().zip(later).enumerate() {
                if sign * later.load[part] > sign * own.load[part] {
                    *own = *later;
                }
            }
        }
    }
}
