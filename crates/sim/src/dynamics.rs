//! The plant: it orders commands, combines the participants' answers and integrates.

use crate::{Answer, Finished, Order, Tick};
use lodestone_model::{Command, Scenario, ScriptLine, World};
use lodestone_physics::contact::ContactLaw;
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::step::{Axes, LinkLoad, Loads, StepError, step};
use lodestone_physics::{LinkId, Wrench};
use std::collections::VecDeque;

pub struct Dynamics {
    world: World,
    tick: Tick,
    last_tick: Option<u64>,
    script: VecDeque<ScriptLine>,
    pushes: Vec<HeldPush>,
    /// Kept only to save allocating it anew.
    loads: Vec<Loads>,
}

struct HeldPush {
    body: usize,
    load: LinkLoad,
    until_tick: u64,
}

/// Errors are causes in words. They leave the plant at the tick where they happened.
impl Dynamics {
    pub fn new(scenario: &Scenario) -> Result<Self, String> {
        let world = scenario.world.clone();
        let states = world.bodies.iter().map(|body| body.start.state.clone()).collect();
        let tick = Tick { revision: world.revision, revised: true, states, ..Tick::default() };
        let script = scenario.script.iter().cloned().collect();
        let mut dynamics =
            Self { world, tick, last_tick: scenario.last_tick, script, pushes: Vec::new(), loads: Vec::new() };
        dynamics.warn_of_coil_model();
        dynamics.follow_script()?;
        Ok(dynamics)
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn tick(&self) -> &Tick {
        &self.tick
    }

    pub fn finished<'a>(&'a self, answers: &'a [Answer]) -> Finished<'a> {
        Finished { world: &self.world, tick: &self.tick, answers }
    }

    pub fn is_at_end(&self) -> bool {
        self.last_tick == Some(self.tick.index)
    }

    /// Adds a command to the present tick, which no participant may have seen yet. A refused one changes nothing.
    pub fn submit(&mut self, command: Command) -> Result<(), String> {
        self.take(Order { command, scripted: false })
    }

    /// Integrates to the next tick.
    pub fn advance(&mut self, answers: &[Answer]) -> Result<(), String> {
        let law = self.gather_loads(answers);
        let mechanisms: Vec<_> = self.world.bodies.iter().map(|body| &body.mechanism).collect();
        let stepped = step(&mechanisms, &self.loads, law, self.world.tick_s(), &mut self.tick.states);
        self.tick.contacts = stepped.map_err(|error| self.explain(&error))?;
        self.tick.index += 1;
        self.tick.revised = false;
        self.tick.orders.clear();
        self.follow_script()
    }

    fn follow_script(&mut self) -> Result<(), String> {
        let due = self.script.partition_point(|line| line.tick <= self.tick.index);
        for line in self.script.drain(..due).collect::<Vec<_>>() {
            self.take(Order { command: line.command, scripted: true }).map_err(|cause| format!("script: {cause}"))?;
        }
        Ok(())
    }

    fn take(&mut self, order: Order) -> Result<(), String> {
        if let Command::Spawn(body) = &order.command {
            self.world.check_room(body, &self.tick.states)?;
        }
        let model_before = self.world.settings.emff.model;
        self.world.apply(&order.command)?;
        match &order.command {
            Command::Spawn(body) => self.tick.states.push(body.start.state.clone()),
            Command::Push(push) => self.pushes.push(HeldPush {
                body: self.world.find(&push.body)?,
                load: LinkLoad {
                    link: LinkId::ROOT,
                    wrench: Wrench { force: push.force_n, torque: push.torque_n_m },
                    axes: push.axes,
                },
                until_tick: push.for_s.map_or(u64::MAX, |seconds| self.tick.index + self.world.ticks_in(seconds)),
            }),
            Command::Set(_) if self.world.settings.emff.model != model_before => self.warn_of_coil_model(),
            _ => {}
        }
        self.tick.revised |= self.tick.revision != self.world.revision;
        self.tick.revision = self.world.revision;
        self.tick.orders.push(order);
        Ok(())
    }

    /// Also moves the fans on by a tick.
    fn gather_loads<'a>(&mut self, answers: &'a [Answer]) -> &'a ContactLaw {
        static NO_CONTACT: ContactLaw = ContactLaw { surfaces: Vec::new(), max_substeps: 0 };
        let environment = &self.world.settings.environment;
        self.loads.resize_with(self.world.bodies.len(), Loads::default);
        for (loads, body) in self.loads.iter_mut().zip(&self.world.bodies) {
            loads.on_links.clear();
            loads.gravity_m_s2 = environment.gravity_m_s2;
            loads.drag_kg_m = 0.5 * environment.air_density_kg_m3 * body.drag_area_m2;
        }
        self.pushes.retain(|push| push.until_tick > self.tick.index);
        self.pushes.iter().for_each(|push| self.loads[push.body].on_links.push(push.load));

        let mut law = &NO_CONTACT;
        for answer in answers {
            match answer {
                Answer::Contact(answered) => law = answered,
                Answer::Emff(emff) => {
                    for &(body, link, wrench) in &emff.loads {
                        self.loads[body].on_links.push(LinkLoad { link, wrench, axes: Axes::World });
                    }
                }
                Answer::Mobility(mobility) => {
                    let body = &self.world.bodies[mobility.body];
                    let Some(fans) = body.vehicle.as_ref().map(|vehicle| &vehicle.fans) else { continue };
                    let (state, loads) = (&mut self.tick.states[mobility.body].fans, &mut self.loads[mobility.body]);
                    let spin_before = fans.spin_momentum(state);
                    let mean = fans.advance(state, &mobility.fans, self.world.tick_s());
                    let wrench = fans.wrench(&fans.thrusts(&mean), body.mechanism.root().mass.com_m);
                    loads.on_links.push(LinkLoad { link: LinkId::ROOT, wrench, axes: Axes::Body });
                    loads.rotor_momentum = [spin_before, fans.spin_momentum(state)];
                }
            }
        }
        law
    }

    fn explain(&self, error: &StepError) -> String {
        let name = |body: usize| &self.world.bodies[body].name;
        match *error {
            StepError::Diverged { body } => {
                format!("the motion of {} diverged: its loads are too great for its inertia", name(body))
            }
            StepError::TooStiff { bodies: [a, b] } => format!(
                "the contact of {} and {} needs more than contact.max_substeps ({}) in one tick; raise that, \
                 shorten tick_s, or lower the material's stiffness or damping",
                name(a),
                name(b),
                self.world.settings.contact.max_substeps
            ),
        }
    }

    fn warn_of_coil_model(&self) {
        if self.world.settings.emff.model == CoilModel::ThesisPrinted {
            tracing::warn!("{}", CoilModel::THESIS_WARNING);
        }
    }
}
