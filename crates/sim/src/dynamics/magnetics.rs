//! Steps the bodies under the magnetic loads that `emff` answered with.
//!
//! Loads that vary little are held over the tick. The rest become a law that the stepper evaluates
//! in its sub-steps. If an attempt at the tick takes bodies off the path for which their held loads
//! were found, the tick is attempted again with those loads in the law too.

use crate::participants::HeldLoads;
use crate::{EmffAnswer, Tick};
use lodestone_model::World;
use lodestone_physics::magnetics::{HoldCheck, LinkSource, MagneticLaw, SourceCurrent, Tone};
use lodestone_physics::step::{
    Axes, BodyLoads, LinkLoad, MagneticLoad, StepConditions, StepError, StepInput, Stepper,
};
use lodestone_physics::{LinkId, with_body_ids};

/// Scratch for stepping a world that has magnetic loads.
#[derive(Clone, Default)]
pub struct MagneticStepper {
    law: MagneticLaw,
    hold_check: HoldCheck,
    held_loads: HeldLoads,
    /// The loads that are left to hold once some interactions are in the law.
    remaining: Vec<MagneticLoad>,
    /// The coils and magnets of one body, each paired with its link.
    body_sources: Vec<(LinkId, LinkSource)>,
}

impl MagneticStepper {
    /// Allocates for the world's coils and magnets, so that a tick need not.
    pub fn reserve(&mut self, world: &World, tick: &mut Tick, stepper: &mut Stepper) {
        let mut sources = 0;
        for body in &world.bodies {
            sources += body.coils.len() + body.magnets.len();
        }
        self.law.reserve(sources);
        self.hold_check.reserve(sources);
        self.held_loads.reserve(sources);
        self.remaining.reserve(sources);
        self.body_sources.reserve(sources);
        stepper.reserve_magnetic(sources);
        tick.last_step.magnetic_loads.reserve(2 * sources);
    }

    /// Takes the tick's states through one step. `conditions` and `loads` have all that acts
    /// besides magnetism.
    pub fn step(
        &mut self,
        world: &World,
        tick: &mut Tick,
        emff: &EmffAnswer,
        conditions: &StepConditions,
        loads: &mut [BodyLoads],
        stepper: &mut Stepper,
    ) -> Result<(), StepError> {
        let bodies = &world.bodies[..];
        self.begin_law(world, tick, emff);
        let input = StepInput {
            bodies: &bodies,
            loads,
            states: &tick.states,
            conditions,
        };
        self.hold_check
            .begin(&self.law, bodies, emff.current_change, |carrier| {
                stepper.link_at_start(&input, carrier.body, carrier.link)
            });
        self.hold_check.add_fast_interactions(&mut self.law);
        loop {
            let mut held = &emff.loads;
            if !self.law.interactions.is_empty() {
                self.find_remaining(world, tick, emff)?;
                held = &self.remaining;
            }
            for &MagneticLoad { body, link, wrench } in held {
                let load = LinkLoad::about_com(link, wrench, Axes::World);
                loads[body].held.push(load);
            }
            let input = StepInput {
                bodies: &bodies,
                loads,
                states: &tick.states,
                conditions: &StepConditions {
                    magnetic: &self.law,
                    ..*conditions
                },
            };
            stepper.attempt(&input, &mut tick.last_step)?;
            let has_strayed = self.hold_check.record_trial(&self.law, |carrier| {
                stepper.link_at_end(&input, carrier.body, carrier.link)
            });
            if !has_strayed || !self.hold_check.add_fast_interactions(&mut self.law) {
                break;
            }
            for load in held {
                loads[load.body].held.pop();
            }
        }
        stepper.commit(bodies, loads, conditions.step_s, &mut tick.states);
        self.report_remaining(tick);
        Ok(())
    }

    /// Fills the law with this tick's sources, and no interactions.
    fn begin_law(&mut self, world: &World, tick: &Tick, emff: &EmffAnswer) {
        let law = &mut self.law;
        let settings = &world.settings.emff;
        law.model = settings.model;
        law.tolerance = settings.tolerance;
        law.ac = settings.ac;
        law.from_s = world.time_s(tick.index);
        law.step_s = world.tick_s();
        law.field = emff.field;
        law.network.clone_from(&emff.network);
        law.links.clear();
        law.sources.clear();
        law.interactions.clear();
        let mut first_branch = 0;
        // On the real-time clock the answer may be for a world that had other bodies.
        for (id, (body, report)) in with_body_ids(world.bodies.iter().zip(&emff.bodies)) {
            let duration_s = report.runs_flat_after_s.unwrap_or(f64::INFINITY);
            for (index, mounted) in body.coils.iter().enumerate().take(report.coils.len()) {
                let current = if emff.network.is_some() {
                    SourceCurrent::Branch(first_branch + index)
                } else if let Some(tone) = report.prescribed_current(index) {
                    SourceCurrent::Prescribed { tone, duration_s }
                } else {
                    continue;
                };
                let coil = mounted.coil;
                self.body_sources
                    .push((mounted.link, LinkSource { coil, current }));
            }
            first_branch += report.coils.len();
            for &(link, coil) in &body.magnets {
                let current = SourceCurrent::Prescribed {
                    tone: Tone::ONE,
                    duration_s: f64::INFINITY,
                };
                self.body_sources.push((link, LinkSource { coil, current }));
            }
            self.body_sources.sort_unstable_by_key(|(link, _)| link.0);
            for (link, source) in self.body_sources.drain(..) {
                law.add_source(id, link, source);
            }
        }
    }

    /// Finds the loads of the pairs that are not in the law. With a network, all pairs are.
    fn find_remaining(
        &mut self,
        world: &World,
        tick: &Tick,
        emff: &EmffAnswer,
    ) -> Result<(), StepError> {
        self.remaining.clear();
        if self.law.network.is_some() {
            return Ok(());
        }
        self.held_loads
            .find_remaining(world, tick, &emff.bodies, &self.law, &mut self.remaining)
            .map_err(|error| StepError::CoilsIntersect {
                bodies: error.bodies,
            })
    }

    /// Completes the report of each body that had sub-stepped loads with the loads that it held.
    fn report_remaining(&self, tick: &mut Tick) {
        let reported = &mut tick.last_step.magnetic_loads;
        let sub_stepped = reported.len();
        if sub_stepped == 0 {
            return;
        }
        for load in &self.remaining {
            if reported[..sub_stepped]
                .iter()
                .any(|other| other.body == load.body)
            {
                reported.push(*load);
            }
        }
    }
}
