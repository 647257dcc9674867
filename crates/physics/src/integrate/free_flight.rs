//! Takes a jointed body through a tick of free flight: by Merson's method, or by Radau's while the body is stiff.
//!
//! The choice goes by counts of steps and never by the clock, so runs repeat.

use super::merson::{Flight, Merson};
use super::{Equations, Integrator, Pace};
use crate::checkpoint::checkpoint_at;

/// Explicit steps shorter than this are slow enough to make the implicit method worth a trial.
pub const SHORT_STEP_S: f64 = 2e-4;
/// Short steps in a row before that trial. This doubles each time that it fails to pay.
const LEAST_PATIENCE: u32 = 100;
const MOST_PATIENCE: u32 = 50_000;
/// The trial is over after this many explicit attempts in a row.
const TRIAL_ATTEMPTS: u32 = 40;

/// A tick may take this many steps, or as many in each 16 ms. A motion that needs more cannot be followed.
const MOST_STEPS: f64 = 1e5;

pub fn step_budget(tick_s: f64) -> u32 {
    (MOST_STEPS * (tick_s / 0.016).max(1.0)) as u32
}

/// What the implicit method, and coordinates that need upkeep, ask beyond [`Flight`].
pub trait StiffFlight: Flight {
    /// A small change to that entry of the state, for taking differences.
    fn nudge(&self, index: usize) -> f64;
    /// Like [`Flight::longest_step_s`], without the bounds that only keep an explicit method stable.
    fn longest_implicit_step_s(&self) -> f64;
    /// Brings a state back to its constraints after a step. Returns whether that may have changed it.
    fn tidy(&mut self, state: &mut [f64]) -> bool;
}

/// Holds scratch, and what has been learned of the body's steps, which carries over from tick to tick.
#[derive(Clone)]
pub struct FreeFlight {
    explicit: Merson<Vec<f64>>,
    next_explicit_s: f64,
    implicit: Integrator,
    is_stiff: bool,
    /// Short explicit steps in a row; or while it is stiff, explicit attempts in a row.
    streak: u32,
    patience: u32,
    /// The state at the start of an implicit step.
    before: Vec<f64>,
}

/// Judges the changes that [`Integrator`] asks about as errors of a step from `before`.
struct FromState<'a, F> {
    flight: &'a mut F,
    before: &'a [f64],
    time_s: f64,
}

impl<F: Flight> Equations for FromState<'_, F> {
    fn rates(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]) {
        self.flight.rates(time_s, state, rates);
    }

    fn error(&self, state: &[f64], change: &[f64]) -> f64 {
        if !state.iter().chain(change).all(|value| value.is_finite()) {
            return f64::NAN;
        }
        self.flight
            .error_ratio(self.time_s, self.before, state, change)
    }
}

impl FreeFlight {
    /// For states of up to `size` entries.
    pub fn new(size: usize) -> Self {
        let mut implicit = Integrator::default();
        implicit.reserve(size);
        Self {
            explicit: Merson::new(vec![0.0; size]),
            next_explicit_s: f64::INFINITY,
            implicit,
            is_stiff: false,
            streak: 0,
            patience: LEAST_PATIENCE,
            before: Vec::with_capacity(size),
        }
    }

    /// Takes `state` from time zero to `tick_s`. `None` if the motion cannot be followed.
    pub fn advance(
        &mut self,
        flight: &mut impl StiffFlight,
        state: &mut [f64],
        tick_s: f64,
    ) -> Option<()> {
        let mut time_s = 0.0;
        let mut steps_left = step_budget(tick_s);
        while time_s < tick_s {
            time_s = if self.is_stiff {
                self.advance_while_stiff(flight, state, time_s, tick_s, &mut steps_left)?
            } else {
                steps_left = steps_left.checked_sub(1)?;
                // A tick of one step is not long.
                if time_s > 0.0 {
                    checkpoint_at(time_s);
                }
                self.take_explicit_step(flight, state, time_s, tick_s)?
            };
        }
        Some(())
    }

    /// Returns the time that it came to.
    fn take_explicit_step(
        &mut self,
        flight: &mut impl StiffFlight,
        state: &mut [f64],
        time_s: f64,
        tick_s: f64,
    ) -> Option<f64> {
        let end_s = self
            .explicit
            .step(flight, state, time_s, tick_s, &mut self.next_explicit_s)?;
        flight.tidy(state);
        let is_short = self.next_explicit_s
            < SHORT_STEP_S
                .min(flight.longest_implicit_step_s())
                .min(tick_s);
        self.streak = if is_short { self.streak + 1 } else { 0 };
        if self.streak >= self.patience {
            self.is_stiff = true;
            self.streak = 0;
            self.implicit.pace = Pace::from_step(self.next_explicit_s);
            self.implicit.step.state.clear();
        }
        Some(end_s)
    }

    /// Goes on to the end of the tick, or until the implicit method no longer pays. Returns the time that it came to.
    fn advance_while_stiff(
        &mut self,
        flight: &mut impl StiffFlight,
        state: &mut [f64],
        mut time_s: f64,
        tick_s: f64,
        steps_left: &mut u32,
    ) -> Option<f64> {
        self.begin_implicit(flight, state, time_s);
        let mut longest_s = flight.longest_implicit_step_s();
        while time_s < tick_s && self.is_stiff {
            *steps_left = steps_left.checked_sub(1)?;
            self.before.clear();
            self.before.extend_from_slice(state);
            let left_s = tick_s - time_s;
            let mut equations = FromState {
                flight,
                before: &self.before,
                time_s,
            };
            if self.implicit.attempt(&mut equations, longest_s, left_s) {
                self.implicit.accept();
                longest_s = flight.longest_implicit_step_s();
                let step = &self.implicit.step;
                time_s = if step.length_s == left_s {
                    tick_s
                } else {
                    step.time_s
                };
                state.copy_from_slice(&step.state);
                if flight.tidy(state) && time_s < tick_s {
                    self.begin_implicit(flight, state, time_s);
                }
            }
            self.judge_trial();
        }
        Some(time_s)
    }

    fn begin_implicit(&mut self, flight: &mut impl StiffFlight, state: &[f64], time_s: f64) {
        let step = &mut self.implicit.step;
        let follows_on = step.state.len() == state.len();
        step.state.clear();
        step.state.extend_from_slice(state);
        step.nudges.clear();
        step.nudges
            .extend((0..state.len()).map(|index| flight.nudge(index)));
        self.implicit.begin(
            &mut FromState {
                flight,
                before: state,
                time_s,
            },
            time_s,
            follows_on,
        );
    }

    /// [`Integrator`] takes explicit steps of its own where those are less work. Merson's damp less.
    fn judge_trial(&mut self) {
        self.streak = if self.implicit.pace.is_implicit {
            0
        } else {
            self.streak + 1
        };
        if self.implicit.pace.implicit_pays() {
            self.patience = LEAST_PATIENCE;
        }
        if self.streak >= TRIAL_ATTEMPTS {
            self.is_stiff = false;
            self.streak = 0;
            self.patience = (2 * self.patience).min(MOST_PATIENCE);
        }
    }
}
