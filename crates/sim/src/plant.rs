//! One step of the plant: held commands and answers become loads, and the bodies move. It does not allocate.

use crate::{Answer, Tick};
use lodestone_model::{Body, JointGoal, Push, World};
use lodestone_physics::contact::ContactLaw;
use lodestone_physics::fans::FanState;
use lodestone_physics::multibody::{DriveMode, LinkageState};
use lodestone_physics::step::{Axes, LinkLoad, Loads, StepError, Stepper};
use lodestone_physics::{LinkId, Vec3, Wrench};

#[derive(Default)]
pub struct Plant {
    pushes: Vec<HeldPush>,
    signals: Vec<Signal>,
    stepper: Stepper,
    /// One of each per body.
    loads: Vec<Loads>,
    mean_fans: Vec<FanState>,
}

struct HeldPush {
    body: usize,
    load: LinkLoad,
    until_tick: u64,
}

/// A joint goal that is still changing.
struct Signal {
    body: usize,
    /// Of its axis or input.
    index: usize,
    goal: JointGoal,
    from: f64,
    since_tick: u64,
}

impl Plant {
    /// Makes room for new bodies.
    pub fn admit(&mut self, world: &World, tick: &mut Tick) {
        for body in &world.bodies[self.loads.len()..] {
            self.loads.push(Loads { on_links: Vec::with_capacity(body.coils.len() + 1), ..Loads::default() });
            self.mean_fans.push(body.start.state.fans.clone());
        }
        self.stepper.admit(&world.bodies, &mut tick.contacts);
    }

    pub fn push(&mut self, world: &World, tick: &Tick, push: &Push) -> Result<(), String> {
        let body = world.find(&push.body)?;
        let Body { mechanism, coils, .. } = &world.bodies[body];
        let mut load =
            LinkLoad::about_com(LinkId::ROOT, Wrench { force: push.force_n, torque: push.torque_n_m }, push.axes);
        if let Some(name) = &push.link {
            let frame = world.bodies[body].frame(name)?;
            let offset: Vec3 = frame.link_from_frame.translation.vector - mechanism.links[frame.link.0].mass.com_m;
            let wrench = if push.axes == Axes::Body {
                load.wrench.rotated(&frame.link_from_frame.rotation)
            } else {
                load.wrench
            };
            load = LinkLoad { link: frame.link, offset, wrench, ..load };
        }
        let until_tick = push.for_s.map_or(u64::MAX, |seconds| tick.index + world.ticks_in(seconds));
        self.pushes.push(HeldPush { body, load, until_tick });
        self.loads[body].on_links.reserve(coils.len() + 1 + self.pushes.len());
        Ok(())
    }

    /// It takes the place of any earlier goal for the same axis or input.
    pub fn pursue(&mut self, world: &World, tick: &mut Tick, body: usize, goal: &JointGoal) -> Result<(), String> {
        let (index, state) = (goal.index_in(&world.bodies[body])?, &mut tick.states[body].linkage);
        let from = match goal.mode {
            None => state.inputs[index],
            Some(mode) if mode == state.drives[index].mode => state.drives[index].target,
            Some(DriveMode::Position) => state.joints[index].position,
            Some(DriveMode::Velocity) => state.joints[index].velocity,
            Some(_) => 0.0,
        };
        self.signals.retain(|signal| (signal.body, &signal.goal.name) != (body, &goal.name));
        let signal = Signal { body, index, goal: goal.clone(), from, since_tick: tick.index };
        if signal.apply(state, 0.0) {
            self.signals.push(signal);
        }
        Ok(())
    }

    pub fn step(&mut self, world: &World, tick: &mut Tick, answers: &[Answer]) -> Result<(), StepError> {
        let law = self.gather_loads(world, tick, answers);
        self.stepper.step(&world.bodies, &self.loads, law, world.tick_s(), &mut tick.states, &mut tick.contacts)?;
        tick.index += 1;
        self.signals.retain(|signal| {
            signal.apply(&mut tick.states[signal.body].linkage, world.time_s(tick.index - signal.since_tick))
        });
        Ok(())
    }

    /// Also moves the fans on by a tick.
    fn gather_loads<'a>(&mut self, world: &World, tick: &mut Tick, answers: &'a [Answer]) -> &'a ContactLaw {
        static NO_CONTACT: ContactLaw = ContactLaw { surfaces: Vec::new(), max_substeps: 0 };
        let environment = &world.settings.environment;
        for (loads, body) in self.loads.iter_mut().zip(&world.bodies) {
            loads.on_links.clear();
            (loads.gravity_m_s2, loads.road) = (environment.gravity_m_s2, environment.road);
            loads.drag_kg_m = 0.5 * environment.air_density_kg_m3 * body.drag_area_m2;
        }
        self.pushes.retain(|push| push.until_tick > tick.index);
        self.pushes.iter().for_each(|push| self.loads[push.body].on_links.push(push.load));

        let mut law = &NO_CONTACT;
        for answer in answers {
            match answer {
                Answer::Contact(answered) => law = answered,
                Answer::Emff(emff) => {
                    for &(body, link, wrench) in &emff.loads {
                        self.loads[body].on_links.push(LinkLoad::about_com(link, wrench, Axes::World));
                    }
                }
                Answer::Mobility(mobility) => {
                    let body = &world.bodies[mobility.body];
                    let Some(fans) = body.vehicle.as_ref().map(|vehicle| &vehicle.fans) else { continue };
                    let (state, mean) = (&mut tick.states[mobility.body].fans, &mut self.mean_fans[mobility.body]);
                    let (loads, spin_before) = (&mut self.loads[mobility.body], fans.spin_momentum(state));
                    fans.advance(state, &mobility.fans, world.tick_s(), mean);
                    loads.on_links.push(LinkLoad::about_com(
                        LinkId::ROOT,
                        fans.wrench(mean, body.mechanism.root().mass.com_m),
                        Axes::Body,
                    ));
                    loads.rotor_momentum = [spin_before, fans.spin_momentum(state)];
                }
            }
        }
        law
    }
}

impl Signal {
    /// Returns whether it has further to go.
    fn apply(&self, state: &mut LinkageState, elapsed_s: f64) -> bool {
        let (value, is_final) = self.goal.value(self.from, elapsed_s);
        match self.goal.mode {
            Some(mode) => state.drives[self.index].set(mode, value),
            None => state.inputs[self.index] = value,
        }
        !is_final
    }
}
