//! A jointed body that touches nothing, as its integrator sees it: the equations, and the error that a step may have.

use super::jointed::Jointed;
use super::mover::{Context, Mover};
use crate::Wrench;
use crate::integrate::{Flight, StiffFlight};
use crate::multibody::DriveMode;

/// An error is judged against this many times the greatest change in its step. For a vibration that is about its
/// amplitude, in whatever phase.
const CHANGES: f64 = 10.0;
/// Motions smaller than these, in metres or radians and their rates, are judged as if they had this size.
const SMALL_POSITION: f64 = 1e-4;
const SMALL_VELOCITY: f64 = 1e-2;
/// Far from the origin, the rounding of positions shakes a stiff element by this much velocity for each metre.
const ROUNDING_PER_S: f64 = 1e-13;

pub struct JointedFlight<'a> {
    body: &'a mut Jointed,
    context: &'a Context<'a>,
    no_contact: &'a [Wrench],
    /// The body is already located in the state whose rates will be asked for next.
    is_located: bool,
    /// The longest explicit step that is stable in the starting pose, with the servos that are on.
    stable_step_s: f64,
    /// Of the rates last taken.
    time_s: f64,
}

impl<'a> JointedFlight<'a> {
    /// The body must be located at the start of the tick.
    pub fn new(body: &'a mut Jointed, context: &'a Context<'a>, no_contact: &'a [Wrench]) -> Self {
        let linkage = &context.mechanism.linkage;
        let drives = context.state.linkage.drives.iter().zip(&linkage.axes);
        let mut unplanned = drives.filter(|(_, axis)| !axis.servo.is_planned);
        let is_driven =
            unplanned.any(|(drive, _)| !matches!(drive.mode, DriveMode::Free | DriveMode::Effort));
        let stable_step_s = linkage.stepping.longest_step_s(is_driven);
        Self {
            body,
            context,
            no_contact,
            is_located: true,
            stable_step_s,
            time_s: 0.0,
        }
    }
}

fn greatest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |most, value| {
        if value.abs() > most {
            value.abs()
        } else {
            most
        }
    })
}

fn greatest_change(before: &[f64], after: &[f64]) -> f64 {
    greatest(
        before
            .iter()
            .zip(after)
            .map(|(before, after)| after - before),
    )
}

impl Flight for JointedFlight<'_> {
    fn rates(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]) {
        if !std::mem::take(&mut self.is_located) {
            self.body.locate(self.context, time_s, state);
        }
        self.time_s = time_s;
        self.body
            .rates(self.context, time_s, state, self.no_contact, rates);
    }

    fn longest_step_s(&self) -> f64 {
        self.longest_implicit_step_s().min(self.stable_step_s)
    }

    fn error_ratio(&self, _: f64, before: &[f64], after: &[f64], error: &[f64]) -> f64 {
        let tolerance = self.context.mechanism.linkage.stepping.tolerance;
        let velocities = self.body.engine().velocities();
        let positions = 0..velocities.start;
        let strains = velocities.end..self.body.engine().state_size();

        let of_servos = self.body.servo_errors(error);
        let position_error = greatest(
            error[positions.clone()]
                .iter()
                .chain(&error[strains])
                .copied()
                .chain(of_servos),
        );
        let travel = greatest_change(&before[positions.clone()], &after[positions.clone()]);
        let of_positions = position_error / (tolerance * (SMALL_POSITION + CHANGES * travel));

        let velocity_change =
            greatest_change(&before[velocities.clone()], &after[velocities.clone()]);
        let rounding = ROUNDING_PER_S * greatest(after[positions].iter().copied());
        let shared = tolerance * (SMALL_VELOCITY + CHANGES * velocity_change) + rounding;
        let of_velocities =
            velocities.map(|index| error[index] / (shared + tolerance * after[index].abs()));
        greatest(of_velocities).max(of_positions)
    }
}

impl StiffFlight for JointedFlight<'_> {
    fn finite_difference_step(&self, index: usize) -> f64 {
        self.body.nudge(index)
    }

    fn longest_implicit_step_s(&self) -> f64 {
        let stepping = &self.context.mechanism.linkage.stepping;
        let spin_rad_s = greatest(
            self.body
                .links()
                .iter()
                .map(|link| link.omega.norm_squared()),
        )
        .sqrt();
        let for_signals_s = self.context.loads.longest_step_s(self.time_s);
        stepping
            .max_step_s
            .min(stepping.max_turn_rad / spin_rad_s)
            .min(for_signals_s)
    }

    fn project_onto_constraints(&mut self, state: &mut [f64]) -> bool {
        let has_changed = self.body.tidy(self.context.mechanism, state);
        if self.context.loads.keeps_joint_peaks {
            self.body.note_joint_peaks(state, false);
        }
        has_changed
    }
}
