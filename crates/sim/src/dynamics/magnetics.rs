//! Steps the bodies under the magnetic loads that `emff` answered with.
//!
//! Loads that vary little are held over the tick. The rest become a law that the stepper evaluates in its sub-steps.
//! If a trial of the tick takes bodies off the path for which their held loads were found, it is tried again with
//! those loads in the law too.

use crate::participants::HeldLoads;
use crate::{EmffAnswer, Tick};
use lodestone_model::World;
use lodestone_physics::contact::ContactLaw;
use lodestone_physics::magnetics::{Current, HoldCheck, LinkSource, MagneticLaw, Tone};
use lodestone_physics::step::{Axes, LinkLoad, Loads, Scene, StepError, Stepper};
use lodestone_physics::{BodyId, LinkId, Wrench, with_body_ids};

/// It holds only scratch.
#[derive(Clone, Default)]
pub struct Magnetics {
    law: MagneticLaw,
    check: HoldCheck,
    held: HeldLoads,
    /// What is left to hold once some interactions are in the law.
    remaining: Vec<(BodyId, LinkId, Wrench)>,
    /// Of one body, each with its link.
    body_sources: Vec<(LinkId, LinkSource)>,
}

impl Magnetics {
    /// Makes room for the world's coils and magnets.
    pub fn reserve(&mut self, world: &World, tick: &mut Tick, stepper: &mut Stepper) {
        let sources = world
            .bodies
            .iter()
            .map(|body| body.coils.len() + body.devices.magnets.len())
            .sum();
        self.law.reserve(sources);
        self.check.reserve(sources);
        self.held.reserve(sources);
        self.remaining.reserve(sources);
        self.body_sources.reserve(sources);
        stepper.reserve_magnetic(sources);
        tick.contacts.magnetic_loads.reserve(2 * sources);
    }

    /// Takes the states through the tick. `loads` has all that acts besides contact and magnetism.
    pub fn step(
        &mut self,
        world: &World,
        tick: &mut Tick,
        (emff, contact): (&EmffAnswer, &ContactLaw),
        loads: &mut [Loads],
        stepper: &mut Stepper,
    ) -> Result<(), StepError> {
        let (bodies, step_s) = (&world.bodies[..], world.tick_s());
        self.describe(world, tick, emff);
        let scene = Scene {
            bodies,
            loads,
            states: &tick.states,
            step_s,
        };
        self.check
            .begin(&self.law, bodies, emff.current_change, |at| {
                stepper.link_at_start(&scene, at.body, at.link)
            });
        self.check.add_fast_interactions(&mut self.law);
        loop {
            if !self.law.interactions.is_empty() {
                self.find_remaining(world, tick, emff);
            }
            let held = if self.law.interactions.is_empty() {
                &emff.loads
            } else {
                &self.remaining
            };
            for &(body, link, wrench) in held {
                loads[body]
                    .on_links
                    .push(LinkLoad::about_com(link, wrench, Axes::World));
            }
            let scene = Scene {
                bodies,
                loads,
                states: &tick.states,
                step_s,
            };
            stepper.attempt(&scene, contact, &self.law, &mut tick.contacts)?;
            let has_strayed = self.check.observe(&self.law, |at| {
                stepper.link_at_end(&scene, at.body, at.link)
            });
            if !(has_strayed && self.check.add_fast_interactions(&mut self.law)) {
                break;
            }
            for &(body, ..) in held {
                loads[body].on_links.pop();
            }
        }
        stepper.commit(bodies, loads, step_s, &mut tick.states);
        self.report_remaining(tick);
        Ok(())
    }

    /// Fills the law with this tick's sources, and no interactions.
    fn describe(&mut self, world: &World, tick: &Tick, emff: &EmffAnswer) {
        let (law, settings) = (&mut self.law, &world.settings.emff);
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
        for (index, (body, report)) in with_body_ids(world.bodies.iter().zip(&emff.bodies)) {
            let for_s = report.runs_flat_after_s.unwrap_or(f64::INFINITY);
            for (place, mounted) in body.coils.iter().enumerate().take(report.coils.len()) {
                let current = match &emff.network {
                    Some(_) => Some(Current::OfBranch(first_branch + place)),
                    None => report
                        .given_current(place)
                        .map(|tone| Current::Given { tone, for_s }),
                };
                self.body_sources.extend(current.map(|current| {
                    (
                        mounted.link,
                        LinkSource {
                            coil: mounted.coil,
                            current,
                        },
                    )
                }));
            }
            first_branch += report.coils.len();
            for &(link, coil) in &body.devices.magnets {
                let current = Current::Given {
                    tone: Tone::ONE,
                    for_s: f64::INFINITY,
                };
                self.body_sources.push((link, LinkSource { coil, current }));
            }
            self.body_sources.sort_unstable_by_key(|(link, _)| link.0);
            for (link, source) in self.body_sources.drain(..) {
                law.add_source(index, link, source);
            }
        }
    }

    fn find_remaining(&mut self, world: &World, tick: &Tick, emff: &EmffAnswer) {
        self.remaining.clear();
        // With a network every interaction is in the law.
        if self.law.network.is_none() {
            // `emff` has evaluated these same pairs, and has stopped the run if any has no value.
            let _ =
                self.held
                    .find_remaining(world, tick, &emff.bodies, &self.law, &mut self.remaining);
        }
    }

    /// Completes the report of each body that had sub-stepped loads with those that it held.
    fn report_remaining(&self, tick: &mut Tick) {
        let reported = &mut tick.contacts.magnetic_loads;
        let substepped = reported.len();
        if substepped == 0 {
            return;
        }
        for load in &self.remaining {
            if reported[..substepped]
                .iter()
                .any(|(body, ..)| *body == load.0)
            {
                reported.push(*load);
            }
        }
    }
}
