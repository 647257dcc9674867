//! What the sub-steps of a tick found: contacts, latch events and the readings of load sensors.

use crate::contact::LatchId;
use crate::magnetics::EddyState;
use crate::magnetics::circuit::Network;
use crate::{BodyId, LinkId, Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// The number of contact points that is reserved for each pair of bodies. A face has four points,
/// and a ring that lies flat some dozens.
pub(super) const POINTS_PER_PAIR: usize = 16;

/// A summary of the contact between two bodies over a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairContact {
    /// The two bodies, the lower index first, or one body twice if its own links touch.
    pub bodies: [BodyId; 2],
    /// The peak of the sum of the normal forces at all their contact points.
    pub peak_force_n: f64,
    /// The greatest depth to which the bodies sank into each other.
    pub max_penetration_m: f64,
    /// How long the bodies touched in all.
    pub time_in_contact_s: f64,
    /// The impulse on the second body in world axes, friction included.
    pub impulse_n_s: Vec3,
    /// Whether the fast integrator took any of the steps, so that a brief peak may have been missed.
    pub is_approximate: bool,
}

/// A point at which two bodies press on each other. Its vectors are in world axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactForce {
    /// The two bodies, the lower index first.
    pub bodies: [BodyId; 2],
    /// The position of the point, in metres.
    pub position: Vec3,
    /// The unit normal, in the direction in which the second body is pushed.
    pub normal: Vec3,
    /// The force on the second body in newtons, friction included.
    pub force: Vec3,
    /// How deep the bodies overlap at the point.
    pub depth_m: f64,
}

/// A contact point at one instant of a sub-step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubstepPoint {
    /// The instant, counted from the start of the tick.
    pub after_s: f64,
    /// The point and its force.
    pub point: ContactForce,
}

/// What happened between two bodies, or between a latch and a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContactEventKind {
    /// Two bodies began to touch.
    Touch,
    /// Two bodies ceased to touch.
    Part,
    /// A latch closed on a port.
    Capture,
    /// A port came to its latch too fast, or too crooked.
    Miss,
    /// A latch was commanded to let its port go.
    Release,
    /// The load passed what a latch can hold.
    Break,
}

/// Something that happened between two bodies at one instant of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContactEvent {
    /// What happened.
    pub kind: ContactEventKind,
    /// The time of the event, counted from the start of the tick.
    pub after_s: f64,
    /// The two bodies. In the event of a latch, the latch's body is the first.
    pub bodies: [BodyId; 2],
    /// The index of the latch among its body's, if the event is a latch's.
    pub latch: Option<usize>,
    /// The speed at which the bodies closed or parted, or that of the port against its latch.
    pub speed_m_s: f64,
}

/// A latch that is closed at the end of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClosedLatch {
    /// The latch that is closed.
    pub latch: LatchId,
    /// The body whose port the latch holds.
    pub port_body: BodyId,
}

/// What a load sensor reads at one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadSample {
    /// The time of the sample.
    pub time_s: f64,
    /// The force in newtons and then the torque in N·m, in the sensor's axes.
    pub load: [f64; 6],
}

/// The samples of a load sensor at which each of the six components had its extremes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadExtremes {
    /// For each component, the sample at which it was least.
    pub min: [LoadSample; 6],
    /// For each component, the sample at which it was greatest.
    pub max: [LoadSample; 6],
}

/// What a load sensor read over one tick. The samples' times count from the start of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadSensorReading {
    /// The body that has the sensor.
    pub body: BodyId,
    /// The index of the sensor among its body's load sensors.
    pub sensor: usize,
    /// The sample at the end of the tick.
    pub last: LoadSample,
    /// The extremes of each component within the tick.
    pub extremes: LoadExtremes,
    /// The greatest magnitude of the force, and then that of the torque.
    pub peak_magnitudes: [f64; 2],
}

/// A magnetic load on one link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MagneticLoad {
    /// The body that bears the load.
    pub body: BodyId,
    /// The link of that body.
    pub link: LinkId,
    /// The load in world axes, about the link's centre of mass.
    pub wrench: Wrench,
}

/// What happened in the sub-steps of one tick: contacts, latches, loads and circuits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepReport {
    /// A summary for each pair of bodies that touched.
    pub pairs: Vec<PairContact>,
    /// Each pair's contact points, from the middle of the sub-step in which it pressed hardest.
    pub points: Vec<ContactForce>,
    /// The contact points at the middle and the end of each sub-step. They are recorded only
    /// if the contact law asks for them.
    pub substep_points: Vec<SubstepPoint>,
    /// The events of contacts and latches, in order of time.
    pub events: Vec<ContactEvent>,
    /// The latches that are closed at the end of the tick.
    pub closed_latches: Vec<ClosedLatch>,
    /// A reading for every load sensor, in the order of the bodies.
    pub load_sensors: Vec<LoadSensorReading>,
    /// The mean magnetic loads over the tick, on the links whose loads were sub-stepped. A link
    /// may appear more than once.
    pub magnetic_loads: Vec<MagneticLoad>,
    /// The coils' circuits at the end of the tick, if they were sub-stepped.
    pub network: Option<Network>,
    /// The eddy currents at the end of the tick, if the world has conductors.
    pub eddies: Option<EddyState>,
    /// How many sub-steps were attempted, in all islands together.
    pub attempts: u64,
    /// The mean loads of contact and latches. A fixed body has one for each island that it is in.
    mean_loads: Vec<MeanLoad>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct MeanLoad {
    body: BodyId,
    /// The leader of the island whose bodies put the load on it.
    leader: BodyId,
    load: Wrench,
}

impl StepReport {
    /// Returns the mean load of contact and latches on a body over the tick, in world axes about
    /// its root link's centre of mass.
    pub fn mean_load(&self, body: BodyId) -> Wrench {
        let mut total = Wrench::default();
        for mean in &self.mean_loads {
            if mean.body == body {
                total += mean.load;
            }
        }
        total
    }

    /// Returns the bodies that are latched to `body`, directly or through others. The search does
    /// not go on through a body that `is_fixed`.
    pub fn latched_to(&self, body: BodyId, is_fixed: impl Fn(BodyId) -> bool) -> Vec<BodyId> {
        if self.closed_latches.is_empty() {
            return Vec::new();
        }
        let mut found = vec![body];
        let mut next = 0;
        while let Some(&current) = found.get(next) {
            next += 1;
            for closed in &self.closed_latches {
                let ends = [closed.latch.body, closed.port_body];
                let other = if ends[0] == current { ends[1] } else { ends[0] };
                if ends.contains(&current) && !is_fixed(current) && !found.contains(&other) {
                    found.push(other);
                }
            }
        }
        found.split_off(1)
    }

    pub(super) fn add_load(&mut self, body: BodyId, leader: BodyId, load: Wrench) {
        if load != Wrench::default() {
            self.mean_loads.push(MeanLoad { body, leader, load });
        }
    }

    /// Removes all that concerns the bodies whose islands are to be solved again.
    pub(super) fn forget(&mut self, is_redone: impl Fn(BodyId) -> bool) {
        let is_kept = |bodies: &[BodyId; 2]| !bodies.iter().any(|body| is_redone(*body));
        self.pairs.retain(|pair| is_kept(&pair.bodies));
        self.points.retain(|point| is_kept(&point.bodies));
        self.substep_points
            .retain(|sample| is_kept(&sample.point.bodies));
        self.events.retain(|event| is_kept(&event.bodies));
        self.closed_latches
            .retain(|closed| is_kept(&[closed.latch.body, closed.port_body]));
        self.load_sensors.retain(|reading| !is_redone(reading.body));
        self.mean_loads.retain(|mean| !is_redone(mean.leader));
    }

    /// Puts the events and the readings in order, once all islands have added theirs.
    pub(super) fn sort(&mut self) {
        self.events.sort_unstable_by(|a, b| {
            let by_time = a.after_s.total_cmp(&b.after_s);
            by_time.then(a.bodies.cmp(&b.bodies))
        });
        self.load_sensors
            .sort_unstable_by_key(|reading| (reading.body, reading.sensor));
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
        self.points.clear();
        self.substep_points.clear();
        self.events.clear();
        self.closed_latches.clear();
        self.load_sensors.clear();
        self.mean_loads.clear();
        self.magnetic_loads.clear();
        if self.network.is_some() {
            self.network = None;
        }
        if self.eddies.is_some() {
            self.eddies = None;
        }
        self.attempts = 0;
    }

    pub(super) fn reserve(&mut self, pairs: usize, docking_parts: usize) {
        self.events.reserve(2 * (pairs + docking_parts));
        self.closed_latches.reserve(docking_parts);
        self.load_sensors.reserve(docking_parts);
        self.pairs.reserve(pairs);
        self.points.reserve(POINTS_PER_PAIR * pairs);
        self.mean_loads.reserve(2 * pairs);
    }
}

impl LoadSensorReading {
    /// Returns the reading of a sensor that bore no load in a tick of `step_s`.
    pub(super) fn unloaded(body: BodyId, sensor: usize, step_s: f64) -> Self {
        Self {
            body,
            sensor,
            last: LoadSample {
                time_s: step_s,
                load: [0.0; 6],
            },
            extremes: LoadExtremes::default(),
            peak_magnitudes: [0.0; 2],
        }
    }
}

impl PairContact {
    /// Returns the summary of two bodies that have not touched yet.
    pub fn between(bodies: [BodyId; 2]) -> Self {
        Self {
            bodies,
            peak_force_n: 0.0,
            max_penetration_m: 0.0,
            time_in_contact_s: 0.0,
            impulse_n_s: Vec3::zeros(),
            is_approximate: false,
        }
    }

    /// Extends the summary by that of a later stretch of time.
    pub fn extend(&mut self, later: &Self) {
        self.peak_force_n = self.peak_force_n.max(later.peak_force_n);
        self.max_penetration_m = self.max_penetration_m.max(later.max_penetration_m);
        self.time_in_contact_s += later.time_in_contact_s;
        self.impulse_n_s += later.impulse_n_s;
        self.is_approximate |= later.is_approximate;
    }
}

impl LoadExtremes {
    /// Returns the extremes of a single sample.
    pub fn from_sample(sample: LoadSample) -> Self {
        Self {
            min: [sample; 6],
            max: [sample; 6],
        }
    }

    /// Returns the extremes with `seconds` added to the time of each sample.
    pub fn later_by(&self, seconds: f64) -> Self {
        let mut later = *self;
        for sample in later.min.iter_mut().chain(&mut later.max) {
            sample.time_s += seconds;
        }
        later
    }

    /// Extends the extremes by those of a later stretch of time. Of equal loads the first is kept.
    pub fn extend(&mut self, later: &Self) {
        for component in 0..6 {
            if later.min[component].load[component] < self.min[component].load[component] {
                self.min[component] = later.min[component];
            }
            if later.max[component].load[component] > self.max[component].load[component] {
                self.max[component] = later.max[component];
            }
        }
    }
}
