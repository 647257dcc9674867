//! Steps the bodies under the magnetic loads that `emff` answered with.
//!
//! Loads that vary little are held over the tick. The rest become a law that the stepper evaluates
//! in its sub-steps. If an attempt at the tick takes bodies off the path for which their held loads
//! were found, the tick is attempted again with those loads in the law too.

use crate::participants::{HeldLoads, fill_law};
use crate::{EmffAnswer, Tick};
use lodestone_model::World;
use lodestone_physics::magnetics::{HoldCheck, MagneticLaw};
use lodestone_physics::step::{
    Axes, BodyLoads, LinkLoad, MagneticLoad, StepConditions, StepError, StepInput, Stepper,
};

/// Scratch for stepping a world that has magnetic loads.
#[derive(Clone, Default)]
pub struct MagneticStepper {
    law: MagneticLaw,
    hold_check: HoldCheck,
    held_loads: HeldLoads,
    /// The loads that are left to hold once some interactions are in the law.
    remaining: Vec<MagneticLoad>,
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
        fill_law(&mut self.law, world, tick, &emff.bodies, &emff.network);
        if let Some(parts) = &mut self.law.induced {
            parts.cutoff_hz = emff.induced_cutoff_hz;
        }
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

    /// Finds the loads of the pairs that are not in the law. With a network or induced parts, all are.
    fn find_remaining(
        &mut self,
        world: &World,
        tick: &Tick,
        emff: &EmffAnswer,
    ) -> Result<(), StepError> {
        self.remaining.clear();
        if self.law.has_shared_state() {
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
