//! A jointed body in free flight, as its integrator sees it: the equations, and the error that a
//! step may have.

use super::body_equations::{BodyEquations, StepObserver};
use super::input::BodyContext;
use super::jointed::JointedEquations;
use crate::Wrench;
use crate::integrate::{FlightDynamics, StiffFlightDynamics};
use crate::multibody::DriveMode;

/// An error is judged against this many times the greatest change in its step. For a vibration
/// that is about the amplitude, in whatever phase.
const AMPLITUDE_PER_CHANGE: f64 = 10.0;
/// A smaller motion, in metres or radians, is judged as if it had this size.
const MIN_POSITION_SCALE: f64 = 1e-4;
/// A smaller velocity, in m/s or rad/s, is judged as if it had this size.
const MIN_VELOCITY_SCALE: f64 = 1e-2;
/// Far from the origin, the rounding of positions shakes a stiff element by this much velocity for
/// each metre.
const ROUNDING_PER_S: f64 = 1e-13;

/// A jointed body during one tick of free flight.
pub struct JointedFlight<'a, 'o> {
    equations: &'a mut JointedEquations,
    context: &'a BodyContext<'a>,
    zero_loads: &'a [Wrench],
    observer: Option<StepObserver<'o>>,
    /// Whether the body is already located in the state whose derivatives will be asked for next.
    is_located: bool,
    /// The longest explicit step that is stable in the starting pose, with the servos that are on.
    stable_step_s: f64,
    /// The time of the derivatives that were found last.
    time_s: f64,
}

impl<'a, 'o> JointedFlight<'a, 'o> {
    /// Begins the flight of a body that is located at the start of the tick.
    pub fn new(
        equations: &'a mut JointedEquations,
        context: &'a BodyContext<'a>,
        zero_loads: &'a [Wrench],
        observer: Option<StepObserver<'o>>,
    ) -> Self {
        let linkage = &context.mechanism.linkage;
        let mut drives = context.state.linkage.drives.iter().zip(&linkage.axes);
        let is_driven = drives.any(|(drive, axis)| {
            !axis.servo.is_planned && !matches!(drive.mode, DriveMode::Free | DriveMode::Effort)
        });
        Self {
            equations,
            context,
            zero_loads,
            observer,
            is_located: true,
            stable_step_s: linkage.stepping.max_explicit_step_s(is_driven),
            time_s: 0.0,
        }
    }
}

/// Returns the greatest absolute value. It passes over a NaN.
fn max_abs(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(
        0.0,
        |max, value| {
            if value.abs() > max { value.abs() } else { max }
        },
    )
}

fn max_change(before: &[f64], after: &[f64]) -> f64 {
    max_abs(before.iter().zip(after).map(|(old, new)| new - old))
}

impl FlightDynamics for JointedFlight<'_, '_> {
    fn rates(&mut self, time_s: f64, y: &[f64], derivatives: &mut [f64]) {
        if !self.is_located {
            self.equations.locate(self.context, time_s, y);
        }
        self.is_located = false;
        self.time_s = time_s;
        self.equations
            .derivatives(self.context, time_s, y, self.zero_loads, derivatives);
    }

    fn longest_step_s(&self) -> f64 {
        self.longest_implicit_step_s().min(self.stable_step_s)
    }

    fn error_ratio(&self, _: f64, before: &[f64], after: &[f64], error: &[f64]) -> f64 {
        let tolerance = self.context.mechanism.linkage.stepping.tolerance;
        let engine = self.equations.engine();
        let velocities = engine.velocities();
        let positions = ..velocities.start;
        let strains = velocities.end..engine.state_size();

        let engine_errors = error[positions].iter().chain(&error[strains]).copied();
        let position_error = max_abs(engine_errors.chain(self.equations.servo_errors(error)));
        let travel = max_change(&before[positions], &after[positions]);
        let position_ratio =
            position_error / (tolerance * (MIN_POSITION_SCALE + AMPLITUDE_PER_CHANGE * travel));

        let velocity_change = max_change(&before[velocities.clone()], &after[velocities.clone()]);
        let rounding = ROUNDING_PER_S * max_abs(after[positions].iter().copied());
        let allowance =
            tolerance * (MIN_VELOCITY_SCALE + AMPLITUDE_PER_CHANGE * velocity_change) + rounding;
        let velocity_ratios =
            velocities.map(|index| error[index] / (allowance + tolerance * after[index].abs()));
        max_abs(velocity_ratios).max(position_ratio)
    }
}

impl StiffFlightDynamics for JointedFlight<'_, '_> {
    fn finite_difference_step(&self, index: usize) -> f64 {
        self.equations.difference_step(index)
    }

    fn longest_implicit_step_s(&self) -> f64 {
        let stepping = &self.context.mechanism.linkage.stepping;
        let links = self.equations.links().iter();
        let max_rate_rad_s = max_abs(links.map(|link| link.omega.norm_squared())).sqrt();
        stepping
            .max_step_s
            .min(stepping.max_turn_rad / max_rate_rad_s)
            .min(self.context.loads.max_step_s(self.time_s))
    }

    fn project_onto_constraints(&mut self, y: &mut [f64]) -> bool {
        // The last stage of a step is at its end, so the links are located there.
        if let Some(observe) = &mut self.observer {
            observe(self.equations.links());
        }
        let has_changed = self.equations.project(self.context.mechanism, y);
        if self.context.loads.keeps_joint_peaks {
            self.equations.record_joint_peaks(y, false);
        }
        has_changed
    }
}
