//! The answer in a world that has iron rods or conductors.
//!
//! The plant sub-steps every magnetic load there. So this only evaluates the same law as the tick
//! begins, to report it.

use super::law::fill_law;
use super::{CoilMemory, EmffAnswer};
use crate::Tick;
use lodestone_model::World;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{
    Encounter, InducedParts, MagneticForces, MagneticLaw, MagneticLink, induced_cutoff_hz,
};
use lodestone_physics::multibody::MovingFrame;
use lodestone_physics::step::MagneticLoad;

/// A source that is nearer to a conductor than this share of its resolution gets a warning. The
/// load is then too weak by more than a few percent.
const MIN_DISTANCE_PER_RESOLUTION: f64 = 0.8;

/// The law of a tick, evaluated as that begins.
#[derive(Clone, Default)]
pub struct InducedStart {
    law: MagneticLaw,
    pub forces: MagneticForces,
}

impl std::fmt::Debug for InducedStart {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.law.fmt(formatter)
    }
}

impl InducedStart {
    /// Puts the loads, the rods' polarisations and the conductors' heat into `answer`, which must
    /// have the coils' currents or their network.
    pub fn evaluate(
        &mut self,
        world: &World,
        tick: &Tick,
        memory: &mut [CoilMemory],
        answer: &mut EmffAnswer,
    ) {
        let law = &mut self.law;
        fill_law(law, world, tick, &answer.bodies, &answer.network);
        law.add_every_interaction(law.ac.averaging(), false);
        self.forces
            .evaluate_start(law, |&MagneticLink { body, link, .. }| {
                let mechanism = &world.bodies[body].mechanism;
                let frame = MovingFrame::from(&mechanism.link_state(&tick.states[body], link));
                (frame, frame.point(mechanism.links[link.0].mass.com_m))
            });
        answer.loads.clear();
        for (carrier, loaded) in law.links.iter().zip(&self.forces.links) {
            answer.loads.push(MagneticLoad {
                body: carrier.body,
                link: carrier.link,
                wrench: loaded.load,
            });
        }
        let Some(parts) = &self.law.induced else {
            return;
        };
        let (law, induced) = (&self.law, &self.forces.induced);
        for (rod, (link, _)) in parts.rods.iter().enumerate() {
            answer.bodies[law.links[*link].body]
                .rod_polarisations_t
                .push(induced.polarisation_t(rod));
        }
        for (conductor, (link, _)) in parts.conductors.iter().enumerate() {
            *answer.bodies[law.links[*link].body]
                .eddy_heat_w
                .get_or_insert(0.0) += induced.heat_w(parts, conductor);
        }
        answer.induced_cutoff_hz = 0.0;
        induced.for_each_encounter(law, parts, |encounter| {
            let cutoff_hz = induced_cutoff_hz(&encounter, law, &world.bodies);
            answer.induced_cutoff_hz = answer.induced_cutoff_hz.max(cutoff_hz);
            self.warn_of_resolution(world, &encounter, memory, answer);
        });
        self.warn_of_skin_depth(world, parts, memory, answer);
    }

    /// Returns the field of the rods and the eddy currents at a point, as the tick begins.
    pub fn field_t(&self, point_m: Vec3) -> Vec3 {
        match &self.law.induced {
            Some(parts) => self.forces.induced.field_t(&self.law, parts, point_m),
            None => Vec3::zeros(),
        }
    }

    fn warn_of_resolution(
        &self,
        world: &World,
        encounter: &Encounter,
        memory: &mut [CoilMemory],
        answer: &mut EmffAnswer,
    ) {
        let [source, body] = encounter.links.map(|link| self.law.links[link].body);
        let is_too_near =
            encounter.distance_m < MIN_DISTANCE_PER_RESOLUTION * encounter.resolution_m;
        if is_too_near && !std::mem::replace(&mut memory[body].has_warned_of_resolution, true) {
            let text = format!(
                "its conductor follows eddies down to {:.4} m, but a coil or a magnet of {} comes \
                 within {:.4} m, so their load comes out too weak; give it a finer resolution_m, or make \
                 the conductor no larger than its eddies reach",
                encounter.resolution_m, world.bodies[source].name, encounter.distance_m
            );
            answer.warnings.push((body, text));
        }
    }

    fn warn_of_skin_depth(
        &self,
        world: &World,
        parts: &InducedParts,
        memory: &mut [CoilMemory],
        answer: &mut EmffAnswer,
    ) {
        let frequency_hz = self
            .forces
            .induced
            .frequencies_hz()
            .last()
            .copied()
            .unwrap_or(0.0);
        for body in parts
            .conductors
            .iter()
            .map(|(link, _)| self.law.links[*link].body)
        {
            for mounted in &world.bodies[body].conductors {
                let wall = &mounted.conductor;
                let depth_m = wall.skin_depth_m(frequency_hz);
                if depth_m * (wall.layers as f64) < 0.7 * wall.thickness_m
                    && !std::mem::replace(&mut memory[body].has_warned_of_skin_depth, true)
                {
                    let text = format!(
                        "at {frequency_hz} Hz the current keeps within {depth_m:.2e} m of the surface \
                         of '{}', which its {} layer(s) cannot follow, so its heat comes out too low; \
                         give it more `layers`, or that depth for its thickness_m",
                        mounted.name, wall.layers
                    );
                    answer.warnings.push((body, text));
                }
            }
        }
    }
}
