//! The fast integrator's loop of steps.
//!
//! Each step is taken whole, and again in two halves. Their difference estimates the error, and
//! their extrapolation, which is of second order, is kept.

use super::newton::NewtonSolver;
use super::problem::StepProblem;
use crate::Wrench;
use crate::checkpoint::checkpoint_at;
use crate::step::body_equations::ImplicitStep;
use crate::step::contact_monitor::{END, MIDDLE, START};
use crate::step::island_equations::IslandEquations;
use crate::step::island_integration::IslandIntegration;
use crate::step::{LoadSensorReading, StepError};

/// The first step after the precise integrator.
const FIRST_STEP_S: f64 = 5e-4;
/// A step this short is accepted whatever its error, which can then only come from a jump in force.
const MIN_STEP_S: f64 = 1e-7;
/// A servo's gains follow its load explicitly, which is stable for steps up to this long.
const MAX_SERVO_STEP_S: f64 = 0.005;
/// The matrix of Newton's method is allocated beforehand for up to this many DOFs.
const PREALLOCATED_DOFS: usize = 128;

/// What came of trying a step.
enum Verdict {
    /// The step is good, and the next may be longer by the factor `growth`.
    Accepted { growth: f64 },
    /// The step must be tried again, with the length `retry_s`.
    Rejected { retry_s: f64 },
}

/// The scratch of the fast integrator.
#[derive(Clone, Default)]
pub struct TimeStepper {
    euler: EulerStepper,
    /// The states after the whole step, after its first half, and after both halves.
    states: [Vec<f64>; 3],
    /// The velocities of the DOFs in those states.
    velocities: [Vec<f64>; 3],
    /// The readings of the load sensors before the step under way.
    readings: Vec<LoadSensorReading>,
}

/// Takes implicit Euler steps from one state.
#[derive(Clone, Default)]
struct EulerStepper {
    problem: StepProblem,
    newton: NewtonSolver,
    /// The derivatives of the state without contact, and those that the last step's forces give.
    derivatives: Vec<f64>,
    /// The loads of the latches' magnets on the links, which are held over a step.
    latch_loads: Vec<Wrench>,
    time_s: f64,
}

impl TimeStepper {
    /// Allocates ahead for an island of that many bodies, entries of state and contact points.
    pub fn reserve(&mut self, bodies: usize, size: usize, points: usize) {
        self.euler.problem.reserve(bodies, size, points);
        self.euler.newton.reserve(size.min(PREALLOCATED_DOFS));
        self.euler.derivatives.reserve(size);
        self.euler.latch_loads.reserve(size);
        self.readings.reserve(bodies);
        for buffer in self.states.iter_mut().chain(&mut self.velocities) {
            buffer.reserve(size);
        }
    }

    /// Returns the error of the last whole step of `step_s`, as a multiple of what it may be.
    fn error(&self, step_s: f64, tolerance_m: f64) -> f64 {
        let [whole, _, halves] = &self.velocities;
        let of_bounces = self
            .euler
            .problem
            .patches
            .bounce_error(step_s, [whole, halves]);
        let of_surfaces = self.surface_error_m(step_s) / tolerance_m;
        if of_bounces > of_surfaces {
            of_bounces
        } else {
            of_surfaces
        }
    }

    /// Returns the greatest error of that step at any surface.
    fn surface_error_m(&self, step_s: f64) -> f64 {
        let [whole, first_half, second_half] = &self.velocities;
        let mut error_m = 0.0_f64;
        for (index, dof) in self.euler.problem.model.dofs.iter().enumerate() {
            let mean = (first_half[index] + second_half[index]) / 2.0;
            let speed_error =
                (mean - whole[index]).abs() + (second_half[index] - whole[index]).abs();
            // Unlike `max`, this keeps a NaN, so that the step is rejected.
            let dof_error_m = step_s * speed_error * dof.lever_m;
            if dof_error_m > error_m || dof_error_m.is_nan() {
                error_m = dof_error_m;
            }
        }
        error_m
    }
}

impl EulerStepper {
    /// Finds the contacts in `state`, as the sample for that instant, and sets up a step from it.
    fn set_up(&mut self, island: &mut IslandEquations, time_s: f64, state: &[f64], instant: usize) {
        self.time_s = time_s;
        island.evaluate_all_but_contact_forces(time_s, state, instant, instant == MIDDLE);
        island.update_servos();
        self.latch_loads.clone_from(&island.scratch.contact_loads);
        self.derivatives.resize(state.len(), 0.0);
        island.find_derivatives(time_s, state, &mut self.derivatives);
        self.problem
            .set_up(island, time_s, state, &self.derivatives);
    }

    /// Takes a step of `step_s` from `state`, which was set up last, to `end`. `velocities` comes in
    /// as a guess. The forces are the sample for that instant. Returns whether the solver converged.
    fn step(&mut self, island: &mut IslandEquations, state: &[f64], step: EulerStep) -> bool {
        let EulerStep {
            length_s,
            instant,
            velocities,
            end,
        } = step;
        self.problem.patches.begin_step(island, state, length_s);
        let has_converged =
            self.newton
                .solve(island.input, &mut self.problem, length_s, velocities);
        self.problem.write_forces(&mut island.scratch.contacts);
        island.scratch.contact_loads.fill(Wrench::default());
        island.find_anchor_derivatives(state, length_s);
        island.apply_contact_forces(instant, instant == END);

        end.resize(state.len(), 0.0);
        for (member, place) in island.scratch.members.iter().zip(&self.problem.places) {
            if member.can_move() {
                let entries = member.entries.clone();
                let body_step = ImplicitStep {
                    start: &state[entries.clone()],
                    derivatives: &self.derivatives[entries.clone()],
                    length_s,
                    dofs: &self.problem.model.dofs[place.dofs.clone()],
                    velocities: &velocities[place.dofs.clone()],
                    contact_loads: &island.scratch.contact_loads[member.links.clone()],
                };
                let context = island.input.context(member.body);
                let equations = &island.steppers[member.body].equations;
                equations.implicit_euler_step(&context, &body_step, &mut end[entries]);
            }
        }
        for (load, latch_load) in island
            .scratch
            .contact_loads
            .iter_mut()
            .zip(&self.latch_loads)
        {
            *load += *latch_load;
        }
        island.find_interaction_derivatives(self.time_s, &mut self.derivatives);
        for entry in island.scratch.anchors.start..state.len() {
            end[entry] = state[entry] + length_s * self.derivatives[entry];
        }
        has_converged
    }
}

/// One implicit Euler step, and where its results go.
struct EulerStep<'a> {
    length_s: f64,
    /// The instant of the sub-step whose sample the step's forces are.
    instant: usize,
    velocities: &'a mut [f64],
    end: &'a mut Vec<f64>,
}

impl IslandIntegration<'_> {
    /// Returns whether the fast integrator has all that the island needs. It has no stiff elements
    /// but those of contact and of joints.
    pub(in crate::step) fn can_step_fast(&self) -> bool {
        let scratch = &self.equations.scratch;
        let input = self.equations.input;
        let is_plain = |body| {
            let linkage = &input.mechanism(body).linkage;
            input.loads[body].bearing.is_none()
                && linkage.joints.iter().all(|joint| joint.coupling.is_none())
        };
        !self.equations.island.pairs.is_empty()
            && scratch.circuits.is_empty()
            && !scratch.magnetic.has_history
            && !scratch.latches.iter().any(|latch| latch.is_closed())
            && scratch.members.iter().all(|member| is_plain(member.body))
    }

    /// Takes fast steps to the end of the tick, or until a latch closes.
    pub(in crate::step) fn run_fast(&mut self, stepper: &mut TimeStepper) -> Result<(), StepError> {
        let conditions = self.equations.input.conditions;
        let tick_s = conditions.step_s;
        let tolerance_m = conditions.contact.fast_tolerance_m();
        let mut next_step_s = self.budget.next_step_s.unwrap_or(FIRST_STEP_S);
        let mut is_set_up = false;
        for _ in 0..conditions.contact.max_substeps {
            let time_s = self.integrator.step.time_s;
            checkpoint_at(time_s);
            if !is_set_up {
                let state = &self.integrator.step.state;
                stepper
                    .euler
                    .set_up(&mut self.equations, time_s, state, START);
            }
            let left_s = tick_s - time_s;
            let longest_s = next_step_s
                .min(self.max_fast_step_s())
                .min(stepper.euler.problem.patches.max_step_s(tolerance_m))
                .max(MIN_STEP_S);
            let step_s = left_s / (left_s / longest_s - 1e-3).ceil().max(1.0);
            self.report.attempts += 1;
            match self.attempt_fast(stepper, step_s, tolerance_m)? {
                Verdict::Rejected { retry_s } => {
                    next_step_s = retry_s;
                    is_set_up = false;
                }
                Verdict::Accepted { growth } => {
                    // A step that was cut short says nothing against a longer one.
                    let kept_s = if growth >= 1.0 { next_step_s } else { 0.0 };
                    next_step_s = (growth * step_s).max(kept_s);
                    self.budget.next_step_s = Some(next_step_s);
                    is_set_up = !self.accept_fast(stepper, step_s, left_s);
                    if step_s == left_s || !self.can_step_fast() {
                        return Ok(());
                    }
                }
            }
        }
        Err(self.explain_too_many_steps())
    }

    /// Returns the longest next step in which nothing tunnels, and the explicit forces are stable.
    fn max_fast_step_s(&self) -> f64 {
        let scratch = &self.equations.scratch;
        let mut max_step_s = scratch.safe_step.length_s.min(self.max_member_step_s());
        for member in scratch.moving_members() {
            let linkage = &self.equations.input.mechanism(member.body).linkage;
            if self.equations.steppers[member.body].equations.has_servos() {
                max_step_s = max_step_s.min(MAX_SERVO_STEP_S);
            }
            if linkage.has_spatial_springs() {
                max_step_s = max_step_s.min(0.25 * linkage.stepping.planned_step_s);
            }
        }
        max_step_s
    }

    /// Tries a step from the state that was set up last. If it is good, its end is in the stepper's
    /// last state, and is set up.
    fn attempt_fast(
        &mut self,
        stepper: &mut TimeStepper,
        step_s: f64,
        tolerance_m: f64,
    ) -> Result<Verdict, StepError> {
        let time_s = self.integrator.step.time_s;
        let is_shortest = step_s <= MIN_STEP_S;
        let has_converged = self.take_whole_and_halves(stepper, step_s);
        let error = stepper.error(step_s, tolerance_m);
        let growth = (0.9 / error.sqrt()).clamp(0.2, 3.0);
        if !error.is_finite() && is_shortest {
            let body = self.equations.island.leader;
            return Err(StepError::Diverged { body });
        } else if !error.is_finite() || !has_converged && !is_shortest {
            return Ok(Verdict::Rejected {
                retry_s: 0.25 * step_s,
            });
        } else if error > 1.0 && !is_shortest {
            return Ok(Verdict::Rejected {
                retry_s: growth * step_s,
            });
        }

        let [whole, middle, end] = &mut stepper.states;
        if let Some(sensors) = &mut self.load_sensors {
            stepper.readings.clone_from(&sensors.readings);
            sensors.read(&mut self.equations, time_s + step_s, middle);
        }
        std::mem::swap(&mut self.equations.scratch.points, self.step_points);
        for (halves, whole) in end.iter_mut().zip(whole.iter()) {
            *halves += *halves - whole;
        }
        stepper
            .euler
            .set_up(&mut self.equations, time_s + step_s, end, END);
        let patches = &stepper.euler.problem.patches;
        if let Some(shorter_s) = patches.shorter_step_s(step_s, tolerance_m)
            && !is_shortest
        {
            if let Some(sensors) = &mut self.load_sensors {
                sensors.readings.clone_from(&stepper.readings);
            }
            return Ok(Verdict::Rejected { retry_s: shorter_s });
        }
        self.check_for_singularity()?;
        Ok(Verdict::Accepted { growth })
    }

    /// Fills the stepper's states and velocities. Returns whether all three solutions converged.
    fn take_whole_and_halves(&mut self, stepper: &mut TimeStepper, step_s: f64) -> bool {
        let island = &mut self.equations;
        let start = &self.integrator.step.state;
        let euler = &mut stepper.euler;
        let [whole, middle, end] = &mut stepper.states;
        let [whole_velocities, middle_velocities, end_velocities] = &mut stepper.velocities;
        let half_s = step_s / 2.0;

        whole_velocities.clear();
        whole_velocities.extend(euler.problem.model.dofs.iter().map(|dof| dof.velocity));
        let step = EulerStep {
            length_s: step_s,
            instant: MIDDLE,
            velocities: whole_velocities,
            end: whole,
        };
        let mut has_converged = euler.step(island, start, step);

        middle_velocities.clear();
        let dofs = euler.problem.model.dofs.iter().zip(whole_velocities.iter());
        middle_velocities.extend(dofs.map(|(dof, end)| (dof.velocity + end) / 2.0));
        let step = EulerStep {
            length_s: half_s,
            instant: MIDDLE,
            velocities: middle_velocities,
            end: middle,
        };
        has_converged &= euler.step(island, start, step);

        euler.set_up(island, self.integrator.step.time_s + half_s, middle, MIDDLE);
        end_velocities.clone_from(whole_velocities);
        let step = EulerStep {
            length_s: half_s,
            instant: END,
            velocities: end_velocities,
            end,
        };
        has_converged & euler.step(island, middle, step)
    }

    /// Moves the state to the end of the step that was attempted last, and records the step.
    /// Returns whether a latch has changed.
    fn accept_fast(&mut self, stepper: &mut TimeStepper, step_s: f64, left_s: f64) -> bool {
        self.update_travel();
        let step = &mut self.integrator.step;
        let start_s = step.time_s;
        std::mem::swap(&mut step.state, &mut stepper.states[2]);
        let tick_s = self.equations.input.conditions.step_s;
        step.time_s = if step_s == left_s {
            tick_s
        } else {
            start_s + step_s
        };
        std::mem::swap(&mut self.equations.scratch.points, self.step_points);
        self.record_step(start_s, step_s);
        self.record_joint_peaks();
        for monitor in &mut self.equations.scratch.monitors {
            monitor.samples[START] = monitor.samples[END];
            monitor.summary.is_approximate = true;
        }
        self.switch_latches(step_s)
    }
}
