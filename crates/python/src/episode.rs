//! One copy of a task: its draws, and its steps.

use crate::task::Task;
use lodestone_guest::submit_answer;
use lodestone_model::{Command, PlantCommand, Push, Scenario, ScriptLine};
use lodestone_physics::checkpoint::checkpoint;
use lodestone_physics::step::Axes;
use lodestone_physics::{LinkState, Pose, Quat, Vec3};
use lodestone_sim::Simulation;
use rand_distr::{Distribution, StandardUniform};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::sync::Arc;

/// Of starts that overlap something, before the task is taken to have no room.
const MAX_DRAWS: usize = 100;

#[derive(Clone)]
pub struct Episode {
    draws: Pcg64Mcg,
    /// As it was drawn.
    pub scenario: Arc<Scenario>,
    pub simulation: Simulation,
    /// The next step is then the start of a new one.
    pub is_over: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub reward: f64,
    pub terminated: bool,
    pub truncated: bool,
    /// These two are for its last step.
    pub is_success: bool,
    pub has_failed: bool,
}

/// Evenly from −1 to 1.
fn signed(draws: &mut Pcg64Mcg) -> f64 {
    2.0 * Distribution::<f64>::sample(&StandardUniform, draws) - 1.0
}

fn in_cube(draws: &mut Pcg64Mcg) -> Vec3 {
    Vec3::from_fn(|_, _| signed(draws))
}

fn draw_start(task: &Task, scenario: &mut Scenario, draws: &mut Pcg64Mcg) -> Result<(), String> {
    let (spec, body, world) = (&task.spec, task.bodies[0], &mut scenario.world);
    let (states, mut cause) = (
        Vec::from_iter(world.bodies.iter().map(|own| own.start.state.clone())),
        String::new(),
    );
    for _ in 0..MAX_DRAWS {
        let offset = spec.start_offset_m + spec.start_spread_m.component_mul(&in_cube(draws));
        let pose = task.goal
            * Pose::from_parts(
                offset.into(),
                Quat::new(in_cube(draws) * spec.start_spread_rad),
            );
        let mut state = states[body].clone();
        state.place(LinkState {
            pose,
            ..state.root()
        });
        match world.check_state_is_clear(body, &state, &states) {
            Ok(()) => {
                world.bodies[body].start.state = state;
                return Ok(());
            }
            Err(own) => cause = own.cause,
        }
    }
    Err(format!("none of {MAX_DRAWS} starts has room: {cause}"))
}

fn draw(task: &Task, draws: &mut Pcg64Mcg) -> Result<Scenario, String> {
    let (spec, mut scenario) = (&task.spec, task.scenario.clone());
    scenario.world.seed = draws.next_u64();
    for &index in &task.bodies {
        let body = &mut scenario.world.bodies[index];
        let mass = &mut body.mechanism.links[0].mass;
        mass.mass_kg *= 1.0 + spec.mass_spread * signed(draws);
        mass.inertia_kg_m2 *= 1.0 + spec.inertia_spread * signed(draws);
        let (force_n, torque_n_m) = (
            in_cube(draws) * spec.disturbance_n,
            in_cube(draws) * spec.disturbance_n_m,
        );
        let push = Push {
            link: None,
            force_n,
            torque_n_m,
            axes: Axes::World,
            for_s: None,
        };
        if (force_n, torque_n_m) != Default::default() {
            scenario.script.insert(
                0,
                ScriptLine {
                    tick: 0,
                    command: Command::plant(&body.name, PlantCommand::Push(push)),
                    may_fail: false,
                    scripted: true,
                },
            );
        }
    }
    draw_start(task, &mut scenario, draws).map(|()| scenario)
}

impl Episode {
    pub fn first(task: &Task, seed: u64) -> Result<Self, String> {
        Self::of(task, Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn next(&self, task: &Task) -> Result<Self, String> {
        Self::of(task, self.draws.clone())
    }

    fn of(task: &Task, mut draws: Pcg64Mcg) -> Result<Self, String> {
        let scenario = Arc::new(draw(task, &mut draws)?);
        Ok(Self {
            simulation: Simulation::new(&scenario)?,
            scenario,
            draws,
            is_over: false,
        })
    }

    pub fn observe(&self, task: &Task, observation: &mut [f32]) {
        task.observe(
            &task.seen(|body| self.simulation.tick().estimate(body)),
            observation,
        );
    }

    /// A simulation that fails ends its episode, and no others.
    pub fn step(&mut self, task: &Task, action: &[f32]) -> Outcome {
        let (simulation, mut outcome) = (&mut self.simulation, Outcome::default());
        for _ in 0..task.spec.ticks_per_step {
            checkpoint();
            let answer = task.answer(&task.seen(|body| simulation.tick().estimate(body)), action);
            let stepped = submit_answer(simulation, &answer)
                .map_err(String::from)
                .and_then(|()| Ok(simulation.answer().map(drop)?))
                .and_then(|()| Ok(simulation.advance()?));
            let (world, tick) = (simulation.world(), simulation.tick());
            outcome.reward -=
                task.cost(&task.seen(|body| tick.states[body].root())) * world.tick_s();
            outcome.terminated = task.ends_when_latched()
                && tick
                    .contacts
                    .holds
                    .iter()
                    .any(|own| own.held == task.bodies[0]);
            outcome.has_failed = stepped.is_err();
            outcome.truncated =
                !outcome.terminated && (outcome.has_failed || simulation.is_at_end());
            stepped.unwrap_or_else(|cause| {
                tracing::warn!(
                    "an episode was cut short at {} s: {cause}",
                    world.time_s(tick.index)
                )
            });
            self.is_over = outcome.terminated || outcome.truncated;
            if self.is_over {
                let is_there = || {
                    !outcome.has_failed
                        && task.is_at_goal(&task.seen(|body| tick.states[body].root()))
                };
                outcome.is_success = if task.ends_when_latched() {
                    outcome.terminated
                } else {
                    is_there()
                };
                break;
            }
        }
        outcome
    }
}
