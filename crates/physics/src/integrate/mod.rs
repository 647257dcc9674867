//! Adaptive steps for y′ = f(t, y), explicit through a blow and implicit while stiff contact rests.
//!
//! Which method is used goes by the work that each has been seen to take, counted in evaluations
//! and never in time, so runs repeat.

mod dormand_prince;
mod equations;
mod free_flight;
mod lu;
mod merson;
mod radau;

pub use equations::{Equations, Step};
pub use free_flight::{FreeFlight, SHORT_STEP_S, StiffFlight, step_budget};
pub use merson::{Flight, Merson};

use dormand_prince::DormandPrince;
use radau::Radau;

/// Beyond this many coupled entries, dense factoring costs more than it saves.
const MAX_IMPLICIT_SIZE: usize = 1600;
/// Room that is made beforehand.
const USUAL_IMPLICIT_SIZE: usize = 96;
/// Stiff explicit steps before the implicit method is tried. This doubles each time that fails to pay.
const PATIENCE: [u32; 2] = [8, 512];
/// Implicit attempts, after which their work is judged.
const TRIAL: u32 = 16;

/// What has been learned of a problem. It carries over from tick to tick.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    next_s: f64,
    is_implicit: bool,
    patience: u32,
    /// Stiff explicit steps, or implicit attempts, with their work and how far they went.
    count: u32,
    work: f64,
    covered_s: f64,
    explicit_work_per_s: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            next_s: f64::INFINITY,
            is_implicit: false,
            patience: PATIENCE[0],
            count: 0,
            work: 0.0,
            covered_s: 0.0,
            explicit_work_per_s: 0.0,
        }
    }
}

impl Pace {
    /// For a problem of which only a suitable step is known.
    fn from_step(next_s: f64) -> Self {
        Self {
            next_s,
            ..Self::default()
        }
    }

    /// Whether the implicit method was less work than the explicit one in its last trial.
    fn implicit_pays(&self) -> bool {
        self.is_implicit
            && self.count >= TRIAL
            && self.work <= self.explicit_work_per_s * self.covered_s
    }
}

#[derive(Clone, Default)]
pub struct Integrator {
    pub step: Step,
    pub pace: Pace,
    explicit: DormandPrince,
    implicit: Radau,
    /// For the step after the one last attempted.
    growth: f64,
}

impl Integrator {
    pub fn reserve(&mut self, size: usize) {
        self.step.state.reserve(size);
        self.step.nudges.reserve(size);
        self.buffers().for_each(|buffer| buffer.reserve(size));
        self.implicit.reserve(size.min(USUAL_IMPLICIT_SIZE));
    }

    /// After the state and the nudges have been filled, and again whenever the equations change.
    /// If it `follows_on` from the last step, in the same layout, what was found of the equations there is tried first.
    pub fn begin(&mut self, system: &mut impl Equations, time_s: f64, follows_on: bool) {
        let size = self.step.state.len();
        self.buffers().for_each(|buffer| buffer.resize(size, 0.0));
        self.pace.is_implicit &= self.step.nudges.len() <= MAX_IMPLICIT_SIZE;
        self.step.time_s = time_s;
        if follows_on {
            self.implicit.inherit()
        } else {
            self.implicit.forget()
        }
        system.rates(time_s, &self.step.state, &mut self.step.rate);
    }

    /// Tries a step of at most `longest_s`, with `left_s` to go. If its error is small enough, the equations were last
    /// evaluated at its end. Otherwise the next try is shorter.
    pub fn attempt(&mut self, system: &mut impl Equations, longest_s: f64, left_s: f64) -> bool {
        if self.pace.count
            >= if self.pace.is_implicit {
                TRIAL
            } else {
                self.pace.patience
            }
        {
            self.choose_method();
        }
        let (pace, step) = (&mut self.pace, &mut self.step);
        step.length_s = pace.next_s.min(longest_s).min(left_s);
        let (error, order) = if pace.is_implicit {
            // Equal steps share a factoring.
            step.length_s = left_s / (left_s / step.length_s - 1e-6).ceil();
            let error = self.implicit.attempt(system, step);
            (pace.count, pace.work) = (
                pace.count + 1,
                pace.work + std::mem::take(&mut self.implicit.work),
            );
            (error.unwrap_or(50.0), 4.0)
        } else {
            pace.work += dormand_prince::EVALUATIONS;
            (self.explicit.attempt(system, step), 5.0)
        };
        self.growth = if error.is_nan() {
            0.1
        } else {
            (0.85 * error.powf(-1.0 / order)).clamp(0.1, 4.0)
        };
        if error <= 1.0 {
            let may_switch = !pace.is_implicit && step.nudges.len() <= MAX_IMPLICIT_SIZE;
            pace.count += u32::from(may_switch && self.explicit.was_stiff(system, step));
            return true;
        }
        pace.next_s = step.length_s * self.growth;
        false
    }

    /// In place of accepting the step.
    pub fn shorten(&mut self, share: f64) {
        self.pace.next_s = share * self.step.length_s;
    }

    pub fn accept(&mut self) {
        let (pace, step) = (&mut self.pace, &mut self.step);
        std::mem::swap(&mut step.state, &mut step.trial);
        std::mem::swap(&mut step.rate, &mut step.trial_rate);
        (step.time_s, pace.covered_s) =
            (step.time_s + step.length_s, pace.covered_s + step.length_s);
        if pace.is_implicit {
            self.implicit.accept(step.length_s);
        } else if pace.count == 0 {
            (pace.work, pace.covered_s) = (0.0, 0.0);
        }
        let growth = if pace.is_implicit && (1.0..1.5).contains(&self.growth) {
            1.0
        } else {
            self.growth
        };
        // A step that was cut short says nothing against a longer one.
        let kept_s = if growth >= 1.0 { pace.next_s } else { 0.0 };
        pace.next_s = (step.length_s * growth).max(kept_s);
    }

    /// The state a share `u` of the way through the step last attempted.
    pub fn within(&mut self, u: f64) -> &[f64] {
        if self.pace.is_implicit {
            self.implicit.within(u, &mut self.step)
        } else {
            DormandPrince::within(u, &mut self.step)
        }
        &self.step.scratch
    }

    fn choose_method(&mut self) {
        let pace = &mut self.pace;
        let work_per_s = pace.work / pace.covered_s;
        if !pace.is_implicit {
            (pace.is_implicit, pace.explicit_work_per_s, pace.next_s) =
                (true, work_per_s, 4.0 * pace.next_s);
            self.implicit.forget();
        } else if work_per_s > pace.explicit_work_per_s {
            (pace.is_implicit, pace.patience) = (false, (2 * pace.patience).min(PATIENCE[1]));
        } else {
            pace.patience = PATIENCE[0];
        }
        (pace.count, pace.work, pace.covered_s) = (0, 0.0, 0.0);
    }

    fn buffers(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        let Step {
            trial,
            rate,
            trial_rate,
            scratch,
            ..
        } = &mut self.step;
        [trial, rate, trial_rate, scratch]
            .into_iter()
            .chain(self.explicit.buffers())
            .chain(self.implicit.buffers())
    }
}
