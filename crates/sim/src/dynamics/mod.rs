//! Orders commands into ticks, and advances the plant from one tick to the next.

mod facility;
mod joint_goals;
mod magnetics;
mod plant;
mod referee;
mod sensors;
mod steering;

pub(crate) use plant::{Plant, PlantError};

use crate::clock::StepTimes;
use crate::{Answers, Finished, ForceError, ForceModel, Order, Tick, Timing};
use facility::Bench;
use lodestone_model::{
    Clock, Command, FacilityCommand, MobilityCommand, PlantCommand, Scenario, ScriptLine, World,
    WorldCommand,
};
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::magnetics::circuit::Overcoupled;
use lodestone_physics::step::StepError;
use lodestone_physics::{BodyId, with_body_ids};
use referee::Referee;
use sensors::Imus;
use std::collections::VecDeque;
use std::time::Instant;

/// With this many commands in one tick, as in a pause, a stream of goals keeps only its latest.
const CROWDED: usize = 64;

#[derive(Clone)]
pub struct Dynamics {
    world: World,
    tick: Tick,
    last_tick: Option<u64>,
    script: VecDeque<ScriptLine>,
    referee: Referee,
    bench: Option<Bench>,
    plant: Plant,
    imus: Imus,
    step_times: StepTimes,
}

/// Errors are causes in words. They leave the plant at the tick where they happened.
impl Dynamics {
    pub fn new(scenario: &Scenario) -> Result<Self, String> {
        let world = scenario.world.clone();
        let states = world
            .bodies
            .iter()
            .map(|body| body.start.state.clone())
            .collect();
        let timing = (world.clock == Clock::Realtime).then(Timing::default);
        let mut tick = Tick {
            revision: world.revision,
            revised: true,
            states,
            timing,
            ..Tick::default()
        };
        let mut plant = Plant::new(&scenario.expectations);
        plant.add_bodies(&world, &mut tick);
        let mut imus = Imus::default();
        imus.admit(&world, &mut tick);
        let script = scenario.script.iter().cloned().collect();
        let (referee, bench) = (
            Referee::new(&scenario.logic),
            world
                .facility
                .as_ref()
                .map(|own| Bench::new(own, &mut tick)),
        );
        let mut dynamics = Self {
            world,
            tick,
            last_tick: scenario.last_tick,
            script,
            referee,
            bench,
            plant,
            imus,
            step_times: StepTimes::new(),
        };
        dynamics.warn_of_coil_model();
        dynamics.follow_script()?;
        dynamics.update_forces()?;
        Ok(dynamics)
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn tick(&self) -> &Tick {
        &self.tick
    }

    pub fn finished<'a>(&'a self, answers: &'a Answers) -> Finished<'a> {
        Finished {
            world: &self.world,
            tick: &self.tick,
            answers,
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.last_tick == Some(self.tick.index) || self.tick.logic.stop.is_some()
    }

    /// `None` unless the clock is real time. Whoever keeps that clock counts what came late here.
    pub fn timing(&mut self) -> Option<&mut Timing> {
        self.tick.timing.as_mut()
    }

    /// Adds a command to the present tick, which no participant may have seen yet. A refused one changes nothing.
    pub fn submit(&mut self, command: Command) -> Result<(), String> {
        self.take(Order {
            command,
            scripted: false,
            is_relayed: false,
        })
    }

    /// Adds a force model, which acts from the coming step on. One that is refused changes nothing.
    pub fn add_force_model(&mut self, model: Box<dyn ForceModel>) -> Result<(), ForceError> {
        self.plant.add_force_model(&self.world, model)
    }

    /// Whether it would take a command, which must be one that leaves the world as it is.
    pub(crate) fn vet(&mut self, command: &Command) -> Result<(), String> {
        self.world.apply(command)
    }

    pub(crate) fn plant(&self) -> &Plant {
        &self.plant
    }

    /// Integrates to the next tick. It allocates only for a command of the script, or of a participant.
    pub fn advance(&mut self, answers: &Answers) -> Result<(), String> {
        let started = self.tick.timing.map(|_| Instant::now());
        self.tick.warnings.clear();
        self.imus.begin_step(&self.tick);
        if let Some(bench) = &mut self.bench {
            let forces = self.plant.update_forces(&self.world, &self.tick)?;
            bench.drive(&self.world, &mut self.tick, forces)?;
        }
        self.plant
            .step(&self.world, &mut self.tick, answers)
            .map_err(|error| self.explain(&error))?;
        self.imus.end_step(&self.world, &mut self.tick, |body| {
            self.plant.thrust_on(body)
        });
        self.bench
            .iter_mut()
            .for_each(|bench| bench.sense(&self.world, &mut self.tick));
        if let (Some(started), Some(timing)) = (started, &mut self.tick.timing) {
            self.step_times.add(started.elapsed(), timing);
        }
        self.tick.revised = false;
        self.tick.orders.clear();
        for command in answers.commands().cloned() {
            // On the real-time clock it may be for a body that has gone.
            let _ = self.take(Order {
                command,
                scripted: false,
                is_relayed: true,
            });
        }
        self.follow_script()?;
        if self.tick.revised {
            self.update_forces()?;
        }
        Ok(())
    }

    /// Has the force models follow a change of the world now, so that the next step need not
    /// allocate for it.
    fn update_forces(&mut self) -> Result<(), ForceError> {
        self.plant.update_forces(&self.world, &self.tick)?;
        Ok(())
    }

    fn follow_script(&mut self) -> Result<(), String> {
        while self
            .script
            .front()
            .is_some_and(|line| line.tick <= self.tick.index)
            && let Some(line) = self.script.pop_front()
        {
            match self.take(Order {
                command: line.command,
                scripted: line.scripted,
                is_relayed: false,
            }) {
                Err(cause) if line.scripted => return Err(format!("script: {cause}")),
                // A live run would have gone on without it too.
                Err(cause) => {
                    let time_s = self.world.time_s(line.tick);
                    self.tick.warn(format!(
                        "a recorded command was refused at {time_s} s: {cause}"
                    ));
                }
                Ok(()) => {}
            }
        }
        if self.referee.is_idle() {
            return Ok(());
        }
        for command in self.referee.observe(&self.world, &mut self.tick) {
            self.take(Order {
                command,
                scripted: true,
                is_relayed: false,
            })
            .map_err(|cause| format!("states: {cause}"))?;
        }
        Ok(())
    }

    fn take(&mut self, order: Order) -> Result<(), String> {
        let (world, tick, plant) = (&mut self.world, &mut self.tick, &mut self.plant);
        let model_before = world.settings.emff.model;
        let deleted = match &order.command {
            Command::World(WorldCommand::Spawn(body)) => {
                let warnings = world.check_room(body, &tick.states)?;
                // Those of the script's first tick were given when the scenario was read.
                if tick.index > 0 || !order.scripted {
                    warnings.into_iter().for_each(|warning| tick.warn(warning));
                }
                None
            }
            Command::World(WorldCommand::Delete { body }) => Some(world.find(body)?),
            _ => None,
        };
        world.apply(&order.command)?;
        match &order.command {
            Command::World(WorldCommand::Spawn(body)) => {
                tick.states.push(body.start.state.clone());
                plant.add_bodies(world, tick);
                self.imus.admit(world, tick);
            }
            Command::World(WorldCommand::Delete { .. }) => deleted
                .into_iter()
                .for_each(|body| plant.remove_body(world, tick, body)),
            Command::World(WorldCommand::Place { body, root }) => {
                let body = world.find(body)?;
                let mut state = tick.states[body].clone();
                state.place(*root);
                world.check_room_for(body, &state, &tick.states)?;
                plant.place(tick, body, state);
            }
            Command::World(WorldCommand::Restore) => {
                let starts: Vec<_> = world
                    .bodies
                    .iter()
                    .map(|body| body.start.state.clone())
                    .collect();
                with_body_ids(&starts)
                    .try_for_each(|(body, state)| world.check_room_for(body, state, &starts))?;
                with_body_ids(starts).for_each(|(body, state)| plant.place(tick, body, state));
            }
            Command::Plant {
                body,
                command: PlantCommand::WheelTorques(torques_n_m),
            } => {
                let wheels = tick.states[world.find(body)?].wheels.iter_mut();
                wheels
                    .zip(torques_n_m)
                    .for_each(|(wheel, torque_n_m)| wheel.command_n_m = *torque_n_m);
            }
            Command::Plant {
                body,
                command: PlantCommand::Manipulate(order),
            } => plant.steer(world, tick, world.find(body)?, *order),
            Command::Facility(FacilityCommand::MeasuredLoad(load)) => self
                .bench
                .iter_mut()
                .for_each(|bench| bench.hear(*load, tick.index)),
            Command::Facility(FacilityCommand::LegLengths(lengths_m)) => self
                .bench
                .iter_mut()
                .for_each(|bench| bench.ask(*lengths_m)),
            Command::Plant {
                body,
                command: PlantCommand::Push(push),
            } => plant.push(world, tick, world.find(body)?, push)?,
            Command::Plant {
                body,
                command: PlantCommand::Fail(failure),
            } => plant.fail(world, tick, world.find(body)?, failure),
            Command::Plant {
                body,
                command: PlantCommand::Joints(goals),
            } => {
                let body = world.find(body)?;
                goals
                    .iter()
                    .try_for_each(|goal| plant.set_joint_goal(world, tick, body, goal))?;
            }
            Command::World(WorldCommand::Set(changes)) => {
                let names = changes
                    .iter()
                    .filter_map(|(path, _)| path.strip_prefix("bodies.")?.split('.').next());
                names
                    .filter_map(|name| world.find(name).ok())
                    .for_each(|body| plant.update_body(world, body));
            }
            _ => {}
        }
        if world.settings.emff.model != model_before {
            self.warn_of_coil_model();
        }
        let is_crowded = self.tick.orders.len() >= CROWDED;
        self.tick
            .orders
            .retain(|earlier| !replaces(&order.command, &earlier.command, is_crowded));
        self.tick.revised |= self.tick.revision != self.world.revision;
        self.tick.revision = self.world.revision;
        self.tick.orders.push(order);
        Ok(())
    }

    pub(crate) fn explain(&self, error: &PlantError) -> String {
        let error = match error {
            PlantError::Step(error) => error,
            PlantError::Force(error) => return error.to_string(),
        };
        let name = |body: BodyId| &self.world.bodies[body].name;
        match *error {
            StepError::Diverged { body } => format!(
                "the motion of {} diverged: its loads are too great for its inertia, or its steps too long",
                name(body)
            ),
            StepError::TooStiff { bodies: [a, b] } => format!(
                "the contact of {} and {} needs more than contact.max_substeps ({}) in one tick; raise that, \
                 shorten tick_s, lower the material's stiffness, or give it more damping if it rings",
                name(a),
                name(b),
                self.world.settings.contact.max_substeps
            ),
            StepError::CoilsMeet { bodies: [a, b] } => {
                format!(
                    "the coils of {} and {}: {}",
                    name(a),
                    name(b),
                    self.world.settings.emff.model.singularity()
                )
            }
            StepError::MagneticTooFast { bodies: [a, b] } => format!(
                "the magnetic loads {} need more than contact.max_substeps in one tick; raise that, or shorten tick_s",
                if a == b {
                    format!("on {}", name(a))
                } else {
                    format!("between {} and {}", name(a), name(b))
                }
            ),
            StepError::CouplingTooStiff { .. } => {
                "a force model needs more than contact.max_substeps in one tick".into()
            }
            StepError::Overcoupled => Overcoupled.to_string(),
            StepError::TooDeep { bodies: [a, b] } => format!(
                "{} and {} have sunk so far into each other that they would pass through; give them a stiffer material",
                name(a),
                name(b)
            ),
        }
    }

    fn warn_of_coil_model(&mut self) {
        if self.world.settings.emff.model == CoilModel::ThesisPrinted {
            self.tick.warn(CoilModel::THESIS_WARNING.into());
        }
    }
}

/// A guest's input and a measured load are sampled: only the latest in a tick counts.
fn replaces(later: &Command, earlier: &Command, is_crowded: bool) -> bool {
    match (later, earlier) {
        (
            Command::Mobility {
                body: a,
                command: MobilityCommand::Guide(_),
            },
            Command::Mobility {
                body: b,
                command: MobilityCommand::Guide(_),
            },
        ) => a == b,
        (
            Command::Mobility {
                body: a,
                command: MobilityCommand::Goal(goal),
            },
            Command::Mobility {
                body: b,
                command: MobilityCommand::Goal(other),
            },
        ) => is_crowded && (a, &goal.id) == (b, &other.id),
        (
            Command::Facility(FacilityCommand::MeasuredLoad(_)),
            Command::Facility(FacilityCommand::MeasuredLoad(_)),
        ) => true,
        _ => false,
    }
}
