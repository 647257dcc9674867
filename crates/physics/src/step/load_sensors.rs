//! Reads the load sensors of an island at instants of its sub-steps.
//!
//! A sensor in a joint reads what the parts beyond it put on the rest of the body. By d'Alembert's
//! principle that is the sum of the loads on those parts, less the rate of their momentum.

use super::input::BodyContext;
use super::island_equations::{IslandEquations, IslandScratch};
use super::{LoadExtremes, LoadSample, LoadSensorReading, StepError};
use crate::contact::{LoadSensor, LoadSensorKind};
use crate::multibody::MovingFrame;
use crate::orbit::{OrbitingMass, WorldFrame};
use crate::{BodyId, LinkId, MassProperties, Mechanism, Vec3, Wrench};
use std::ops::Range;

/// The step of the central difference, along the state's derivatives, that gives the links'
/// accelerations.
const DIFFERENCE_STEP_S: f64 = 1e-6;

/// The readings of one island's load sensors so far in the tick, and scratch for taking them.
#[derive(Clone, Default)]
pub struct LoadSensorReader {
    pub readings: Vec<LoadSensorReading>,
    derivatives: Vec<f64>,
    shifted_state: Vec<f64>,
    /// The frames of one member's links, one difference step ago.
    links_before: Vec<MovingFrame>,
    /// The frames of that member's links, one difference step ahead.
    links_after: Vec<MovingFrame>,
    /// The frames of that member's links now.
    links_now: Vec<MovingFrame>,
}

/// Returns whether a mechanism has a load sensor in a joint. Such a sensor feels inertia, and so
/// has a reading even when nothing touches the body.
pub fn has_joint_sensor(mechanism: &Mechanism) -> bool {
    let mut sensors = mechanism.docking.load_sensors.iter();
    sensors.any(|sensor| matches!(sensor.kind, LoadSensorKind::Joint { .. }))
}

/// Returns what contacts and latches put on some parts of a body, in world axes about `origin`.
fn contact_load(
    scratch: &IslandScratch,
    body: BodyId,
    parts: &Range<usize>,
    origin: Vec3,
) -> Wrench {
    let mut total = Wrench::default();
    for part_load in &scratch.part_loads {
        if part_load.body == body && parts.contains(&part_load.part) {
            total += part_load.load.shifted(origin - part_load.point);
        }
    }
    total
}

/// Returns what ports put on a latch of a body, in world axes about `origin`.
fn latch_load(scratch: &IslandScratch, body: BodyId, latch: usize, origin: Vec3) -> Wrench {
    let mut total = Wrench::default();
    for pair in &scratch.latches {
        if pair.id.latch.body == body && pair.id.latch.latch == latch {
            total += pair.load.shifted(origin - pair.frames[1].origin) * -1.0;
        }
    }
    total
}

impl LoadSensorReader {
    /// Allocates ahead, so that a tick need not.
    pub fn reserve(&mut self, state_size: usize, links: usize, sensors: usize) {
        self.readings.reserve(sensors);
        self.derivatives.reserve(state_size);
        self.shifted_state.reserve(state_size);
        self.links_before.reserve(links);
        self.links_after.reserve(links);
        self.links_now.reserve(links);
    }

    /// Fails if a reading is not finite. On an immovable body nothing else would show such a load.
    pub fn check_finite(&self) -> Result<(), StepError> {
        for reading in &self.readings {
            if !reading.last.load.iter().all(|value| value.is_finite()) {
                return Err(StepError::Diverged { body: reading.body });
            }
        }
        Ok(())
    }

    /// Takes a sample from every sensor of the island. The last evaluation of the forces must have
    /// been of `state`, and must have recorded. The members are left located in `state`.
    pub fn read(&mut self, island: &mut IslandEquations, time_s: f64, state: &[f64]) {
        let mut has_derivatives = false;
        let mut reading_index = 0;
        for member in 0..island.scratch.members.len() {
            let context = island.input.context(island.scratch.members[member].body);
            if has_joint_sensor(context.mechanism) {
                if !has_derivatives {
                    self.derivatives.resize(state.len(), 0.0);
                    island.find_derivatives(time_s, state, &mut self.derivatives);
                    has_derivatives = true;
                }
                self.locate_around(island, member, time_s, state);
            }
            let links = island.steppers[context.body].equations.links();
            for (index, sensor) in context.mechanism.docking.load_sensors.iter().enumerate() {
                let frame = sensor.mount.frame(links);
                let world = self.load(island.scratch, &context, time_s, sensor, frame.origin);
                let load = Wrench {
                    force: frame.axes.tr_mul(&world.force),
                    torque: frame.axes.tr_mul(&world.torque),
                };
                let sample = LoadSample {
                    time_s,
                    load: load.into(),
                };
                let magnitudes = [load.force.norm(), load.torque.norm()];
                if let Some(reading) = self.readings.get_mut(reading_index) {
                    reading.last = sample;
                    reading.peak_magnitudes =
                        [0, 1].map(|i| reading.peak_magnitudes[i].max(magnitudes[i]));
                    reading.extremes.extend(&LoadExtremes::from_sample(sample));
                } else {
                    self.readings.push(LoadSensorReading {
                        body: context.body,
                        sensor: index,
                        last: sample,
                        extremes: LoadExtremes::from_sample(sample),
                        peak_magnitudes: magnitudes,
                    });
                }
                reading_index += 1;
            }
        }
    }

    /// Finds a member's link frames just before, just after and at `state`.
    fn locate_around(
        &mut self,
        island: &mut IslandEquations,
        member: usize,
        time_s: f64,
        state: &[f64],
    ) {
        let member = &island.scratch.members[member];
        let context = island.input.context(member.body);
        let equations = &mut island.steppers[member.body].equations;
        for (links, ahead_s) in [
            (&mut self.links_before, -DIFFERENCE_STEP_S),
            (&mut self.links_after, DIFFERENCE_STEP_S),
            (&mut self.links_now, 0.0),
        ] {
            if member.can_move() {
                let shifted = |entry: usize| state[entry] + ahead_s * self.derivatives[entry];
                self.shifted_state.clear();
                self.shifted_state
                    .extend(member.entries.clone().map(shifted));
                equations.locate(&context, time_s + ahead_s, &self.shifted_state);
            }
            links.clear();
            links.extend_from_slice(equations.links());
        }
    }

    /// Returns a sensor's load, in world axes about `origin`.
    fn load(
        &self,
        scratch: &IslandScratch,
        context: &BodyContext,
        time_s: f64,
        sensor: &LoadSensor,
        origin: Vec3,
    ) -> Wrench {
        let body = context.body;
        let (parts, links, welded) = match &sensor.kind {
            LoadSensorKind::Touch { parts } => return contact_load(scratch, body, parts, origin),
            LoadSensorKind::Latch(latch) => return latch_load(scratch, body, *latch, origin),
            LoadSensorKind::Joint {
                parts,
                links,
                welded,
            } => (parts, links, welded),
        };
        let frame = &context.conditions.frame;
        let mass_of = |link: LinkId| &context.mechanism.links[link.0].mass;
        let about_origin = |load: Wrench, link: LinkId, mass: &MassProperties| {
            load.shifted(origin - self.links_now[link.0].point(mass.com_m))
        };
        let is_beyond = |link: LinkId, part: Option<usize>| {
            links.contains(&link) || part.is_some_and(|part| parts.contains(&part))
        };

        let mut total = contact_load(scratch, body, parts, origin);
        for &link in links {
            let load = self.weight_less_inertia(frame, link, mass_of(link));
            total += about_origin(load, link, mass_of(link));
        }
        // A force model loads a link as a whole, so the welded part asks the frame for its share
        // of an orbit's terms.
        let mount = sensor.mount.link;
        let orbiting = OrbitingMass::on_frame(welded, &self.links_now[mount.0]);
        let load = self.weight_less_inertia(frame, mount, welded) + frame.orbit_load(&orbiting);
        total += about_origin(load, mount, welded);

        for held in &context.loads.held {
            if is_beyond(held.link, Some(held.part)) {
                let load = held.in_world(|vector| self.links_now[held.link.0].axes * vector);
                total += about_origin(load, held.link, mass_of(held.link));
            }
        }
        for force in &context.loads.sub_stepped {
            let link = force.target.link;
            if is_beyond(link, Some(force.target.part)) {
                let load = force.wrench_at(context, time_s, &self.links_now);
                total += about_origin(load, link, mass_of(link));
            }
        }
        for field in &scratch.field_loads {
            if field.body == body && is_beyond(field.link, field.part) {
                total += about_origin(field.load, field.link, mass_of(field.link));
            }
        }
        total
    }

    /// Returns the weight of some of a link's mass less the rate of its momentum, in world axes
    /// about its centre.
    fn weight_less_inertia(
        &self,
        frame: &WorldFrame,
        link: LinkId,
        mass: &MassProperties,
    ) -> Wrench {
        let momentum = |link: &MovingFrame| Wrench {
            force: link.velocity_at(link.point(mass.com_m)) * mass.mass_kg,
            torque: link.axes * (mass.inertia_kg_m2 * link.axes.tr_mul(&link.omega)),
        };
        let before = momentum(&self.links_before[link.0]);
        let after = momentum(&self.links_after[link.0]);
        let weight = Wrench {
            force: frame.gravity_m_s2 * mass.mass_kg,
            torque: Vec3::zeros(),
        };
        weight + (before + after * -1.0) * (0.5 / DIFFERENCE_STEP_S)
    }
}
