//! What a learner observes, what its actions mean, and its reward. `python/lodestone/tasks.py` gives the figures.

use crate::convert::{numbers, refused, tree};
use crate::inputs::{Inputs, nozzle_control, wrench_control};
use crate::simulation::Simulation;
use crate::tick::Tick;
use lodestone_flight::{Hardware, Vehicle};
use lodestone_messages::lodestone_msgs::{CoilDrive, GuestActuation, GuestAnswer, GuestBody};
use lodestone_model::{Scenario, unit_quaternion};
use lodestone_physics::{BodyId, LinkState, Pose, Vec3, Wrench, rotation_vector, turn_to};
use lodestone_topics::inputs::{recorded_rotation, vector};
use numpy::PyArray1;
use pyo3::prelude::*;
use serde::Deserialize;
use std::sync::Arc;

/// Observations are clipped to this, far beyond any that matter, so that their space has bounds.
const MAX_OBSERVATION: f64 = 100.0;
/// The errors that cost half of the most.
const HALF_COST_M: f64 = 0.1;
const HALF_COST_RAD: f64 = 0.2;
/// An episode that ends within these has succeeded.
const SUCCESS_M: f64 = 0.02;
const SUCCESS_RAD: f64 = 0.035;
/// A full torque is a full force at this lever.
const LEVER_M: f64 = 0.1;
/// Of the wheels that point a satellite's coil at its partner.
const POINTING_N_M_RAD: f64 = 1.0;
const POINTING_N_M_S_RAD: f64 = 2.0;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum GoalSpec {
    Pose {
        position: Vec3,
        orientation: [f64; 4],
    },
    Berth(u8),
    RangeM(f64),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ActuatorSpec {
    Wrench,
    Nozzles,
    Coils,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The one that is flown, and for a range, then its partner.
    bodies: Vec<String>,
    goal: GoalSpec,
    actuator: ActuatorSpec,
    pub ticks_per_step: u32,
    /// In the goal's axes.
    pub start_offset_m: Vec3,
    pub start_spread_m: Vec3,
    pub start_spread_rad: f64,
    pub mass_spread: f64,
    pub inertia_spread: f64,
    pub disturbance_n: f64,
    pub disturbance_n_m: f64,
}

enum Actuator {
    /// The force of a full action along one axis.
    Wrench(f64),
    Nozzles(usize),
    /// The current of a full action.
    Coils(f64),
}

pub struct Task {
    pub spec: Spec,
    pub scenario: Scenario,
    pub bodies: Vec<BodyId>,
    /// Of the first body, if its partner stays where it starts.
    pub goal: Pose,
    actuator: Actuator,
}

/// A root link, with its rate in body axes as a guest is told it.
#[derive(Clone, Copy)]
pub struct Seen {
    pose: Pose,
    velocity: Vec3,
    body_rate: Vec3,
}

impl From<LinkState> for Seen {
    fn from(
        LinkState {
            pose,
            velocity,
            omega,
        }: LinkState,
    ) -> Self {
        Self {
            pose,
            velocity,
            body_rate: pose.rotation.inverse_transform_vector(&omega),
        }
    }
}

impl From<&GuestBody> for Seen {
    fn from(
        GuestBody {
            estimated_pose: pose,
            estimated_twist: twist,
            ..
        }: &GuestBody,
    ) -> Self {
        let position = Vec3::new(pose.position.x, pose.position.y, pose.position.z);
        let pose = Pose::from_parts(position.into(), recorded_rotation(pose));
        Self {
            pose,
            velocity: vector(&twist.linear),
            body_rate: vector(&twist.angular),
        }
    }
}

/// The greatest force at which every corner of the box of actions can be given, so that no action saturates.
fn full_force_n(vehicle: &Vehicle, state: &lodestone_physics::BodyState) -> f64 {
    let hardware = Hardware {
        propulsion: vehicle.propulsion(),
        state: &state.fans,
        stuck: &[],
    };
    let corners = (0..64).map(|bits: u32| {
        let signs = |first: u32| {
            Vec3::from_fn(|axis, _| {
                if bits >> (first + axis as u32) & 1 == 0 {
                    1.0
                } else {
                    -1.0
                }
            })
        };
        vehicle.allocator.capacity(
            hardware,
            &Wrench {
                force: signs(0),
                torque: signs(3) * LEVER_M,
            },
        )
    });
    corners.fold(f64::INFINITY, f64::min)
}

impl Task {
    fn new(simulation: &Simulation, spec: Spec) -> Result<Self, String> {
        let (world, mut scenario) = (
            &simulation.run.scenario.world,
            Scenario::clone(&simulation.run.scenario),
        );
        // No file gives an episode's draws, so a rerun of its bag must start from its world.
        scenario.world.forget_files();
        let bodies = spec
            .bodies
            .iter()
            .map(|name| world.find(name))
            .collect::<Result<Vec<_>, _>>()?;
        let (Some(&first), Some(&last)) = (bodies.first(), bodies.last()) else {
            return Err("a task needs a body".into());
        };
        let vehicle = || world.robot(Some(&spec.bodies[0])).map(|own| own.2);
        let actuator = match (spec.actuator, &spec.goal) {
            (ActuatorSpec::Coils, GoalSpec::RangeM(_)) => {
                let limit = |&body: &BodyId| {
                    let own = &world.bodies[body];
                    let most_a = own.coils.first().and_then(|coil| coil.max_current_a);
                    most_a
                        .filter(|_| own.coils.len() == 3 && own.devices.wheels.len() == 3)
                        .ok_or("each body needs three limited coils and three wheels")
                };
                Actuator::Coils(limit(&first)?.min(limit(&last)?))
            }
            (ActuatorSpec::Coils, _) | (_, GoalSpec::RangeM(_)) => {
                return Err("the actuator must be wrench or nozzles".into());
            }
            (ActuatorSpec::Wrench, _) => {
                Actuator::Wrench(full_force_n(vehicle()?, &world.bodies[first].start.state))
            }
            (ActuatorSpec::Nozzles, _) => Actuator::Nozzles(vehicle()?.propulsion().count()),
        };
        let goal = match spec.goal {
            GoalSpec::Pose {
                position,
                orientation,
            } => Pose::from_parts(position.into(), unit_quaternion(orientation)?),
            GoalSpec::Berth(number) => {
                let berth = simulation
                    .run
                    .simulation
                    .berths(first)
                    .into_iter()
                    .find(|own| own.number == number);
                berth
                    .ok_or_else(|| {
                        format!("there is no berth {number} that {} fits", spec.bodies[0])
                    })?
                    .complete
            }
            GoalSpec::RangeM(range_m) => {
                world.bodies[last].start.state.pose * Pose::translation(range_m, 0.0, 0.0)
            }
        };
        Ok(Self {
            spec,
            scenario,
            bodies,
            goal,
            actuator,
        })
    }

    pub fn action_size(&self) -> usize {
        match self.actuator {
            Actuator::Wrench(_) => 6,
            Actuator::Nozzles(count) => count,
            Actuator::Coils(_) => 1,
        }
    }

    pub fn observation_size(&self) -> usize {
        if matches!(self.spec.goal, GoalSpec::RangeM(_)) {
            2
        } else {
            12
        }
    }

    pub fn ends_when_latched(&self) -> bool {
        matches!(self.spec.goal, GoalSpec::Berth(_))
    }

    /// The first body and the last.
    pub fn seen(&self, of: impl Fn(BodyId) -> LinkState) -> [Seen; 2] {
        [0, self.bodies.len() - 1].map(|own| of(self.bodies[own]).into())
    }

    /// For a pose: the way to it, the turn to it, the velocity and the rate, all in body axes. For a range: its error and its rate.
    fn errors(&self, [own, other]: &[Seen; 2]) -> [Vec3; 4] {
        if let GoalSpec::RangeM(range_m) = self.spec.goal {
            let line = own.pose.translation.vector - other.pose.translation.vector;
            let rate = line
                .try_normalize(0.0)
                .unwrap_or_default()
                .dot(&(own.velocity - other.velocity));
            return [
                Vec3::new(line.norm() - range_m, rate, 0.0),
                Vec3::zeros(),
                Vec3::zeros(),
                Vec3::zeros(),
            ];
        }
        let to_goal = own.pose.inv_mul(&self.goal);
        let velocity = own.pose.rotation.inverse_transform_vector(&own.velocity);
        [
            to_goal.translation.vector,
            rotation_vector(&to_goal.rotation),
            velocity,
            own.body_rate,
        ]
    }

    pub fn observe(&self, seen: &[Seen; 2], observation: &mut [f32]) {
        let errors = self.errors(seen);
        let numbers = errors
            .iter()
            .flatten()
            .map(|own| own.clamp(-MAX_OBSERVATION, MAX_OBSERVATION) as f32);
        observation
            .iter_mut()
            .zip(numbers)
            .for_each(|(place, number)| *place = number);
    }

    /// From 0 at the goal towards 1 far from it.
    pub fn cost(&self, truth: &[Seen; 2]) -> f64 {
        let ([way, turn, ..], share) = (self.errors(truth), |error: f64, half: f64| {
            error / (error + half)
        });
        match self.spec.goal {
            GoalSpec::RangeM(_) => share(way.x.abs(), HALF_COST_M),
            _ => 0.5 * (share(way.norm(), HALF_COST_M) + share(turn.norm(), HALF_COST_RAD)),
        }
    }

    pub fn is_at_goal(&self, truth: &[Seen; 2]) -> bool {
        let [way, turn, ..] = self.errors(truth);
        match self.spec.goal {
            GoalSpec::RangeM(_) => way.x.abs() < SUCCESS_M,
            _ => way.norm() < SUCCESS_M && turn.norm() < SUCCESS_RAD,
        }
    }

    /// Each number is clipped to ±1.
    pub fn answer(&self, seen: &[Seen; 2], action: &[f32]) -> GuestAnswer {
        let (part, body) = (
            |own: usize| f64::from(action[own].clamp(-1.0, 1.0)),
            &self.spec.bodies[0],
        );
        let control = match self.actuator {
            Actuator::Wrench(force_n) => {
                let [force, torque] =
                    [0, 3].map(|first| Vec3::from_fn(|axis, _| part(first + axis)) * force_n);
                wrench_control(
                    body,
                    Wrench {
                        force,
                        torque: torque * LEVER_M,
                    },
                )
            }
            Actuator::Nozzles(count) => {
                nozzle_control(body, (0..count).map(|own| part(own).max(0.0)))
            }
            Actuator::Coils(most_a) => {
                // The force goes with the product of the currents, and like ones attract.
                let (size_a, line) = (
                    most_a * part(0).abs().sqrt(),
                    seen[0].pose.translation.vector - seen[1].pose.translation.vector,
                );
                let each = self
                    .spec
                    .bodies
                    .iter()
                    .zip(seen)
                    .zip([size_a, -size_a.copysign(part(0))]);
                let actuations = each
                    .map(|((body, own), current)| pointed(body, own, line, current))
                    .collect();
                return GuestAnswer {
                    actuations,
                    ..GuestAnswer::default()
                };
            }
        };
        GuestAnswer {
            controls: vec![control],
            ..GuestAnswer::default()
        }
    }
}

/// That current in the coil along x, and wheels that turn x to `line`.
fn pointed(body: &str, own: &Seen, line: Vec3, current: f64) -> GuestActuation {
    let turn = turn_to(
        Vec3::x(),
        own.pose.rotation.inverse_transform_vector(&line),
        Vec3::z(),
    );
    let on_wheels = own.body_rate * POINTING_N_M_S_RAD - rotation_vector(&turn) * POINTING_N_M_RAD;
    let coils = vec![
        CoilDrive {
            current,
            ..CoilDrive::default()
        },
        CoilDrive::default(),
        CoilDrive::default(),
    ];
    GuestActuation {
        body: body.into(),
        coils,
        wheel_torques: on_wheels.as_slice().into(),
    }
}

/// The compiled part of a `lodestone.tasks.Task`.
#[pyclass(frozen, module = "lodestone._core")]
pub struct Rules(pub Arc<Task>);

impl Rules {
    fn seen(&self, tick: &Tick) -> PyResult<[Seen; 2]> {
        let names = &self.0.spec.bodies;
        Ok([
            tick.body(&names[0])?.into(),
            tick.body(&names[names.len() - 1])?.into(),
        ])
    }
}

#[pymethods]
impl Rules {
    #[new]
    fn new(simulation: &Simulation, spec: &Bound<PyAny>) -> PyResult<Self> {
        let spec = serde_path_to_error::deserialize(tree("task", spec)?).map_err(refused)?;
        Ok(Self(Task::new(simulation, spec).map_err(refused)?.into()))
    }

    #[getter]
    fn action_size(&self) -> usize {
        self.0.action_size()
    }

    #[getter]
    fn observation_size(&self) -> usize {
        self.0.observation_size()
    }

    #[getter]
    fn step_s(&self) -> f64 {
        self.0
            .scenario
            .world
            .time_s(self.0.spec.ticks_per_step.into())
    }

    #[getter]
    fn max_observation(&self) -> f64 {
        MAX_OBSERVATION
    }

    #[getter]
    fn full_action(&self) -> f64 {
        match self.0.actuator {
            Actuator::Wrench(most) | Actuator::Coils(most) => most,
            Actuator::Nozzles(_) => 1.0,
        }
    }

    fn observe<'py>(&self, py: Python<'py>, tick: &Tick) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let mut observation = vec![0.0; self.0.observation_size()];
        self.0.observe(&self.seen(tick)?, &mut observation);
        Ok(PyArray1::from_vec(py, observation))
    }

    fn inputs(&self, tick: &Tick, action: &Bound<PyAny>) -> PyResult<Inputs> {
        let (action, size) = (
            Vec::from_iter(numbers("an action", action)?.iter().map(|&own| own as f32)),
            self.0.action_size(),
        );
        if action.len() != size {
            return Err(refused(format!(
                "an action must have {size} numbers, got {}",
                action.len()
            )));
        }
        Ok(Inputs(self.0.answer(&self.seen(tick)?, &action)))
    }
}
