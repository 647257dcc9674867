//! Chooses an island's integrator by the work that the precise one has taken of late.
//!
//! Work is estimated from counts and never timed, so runs repeat exactly. Its unit is about a
//! microsecond. Triangles are not counted, so cutting a face more finely does not change the choice.

use crate::contact::ContactIntegrator;

/// The work of one evaluation of the equations, for each DOF.
const WORK_PER_DOF: f64 = 0.15;
/// The work for each contact point, and for each two shapes that are near each other.
const WORK_PER_CONTACT: f64 = 0.3;
/// The further work for each two near shapes of which one is a mesh.
const WORK_PER_MESH_PAIR: f64 = 5.0;
/// How much work an island may take at once.
const BURST_WORK: f64 = 100_000.0;
/// How much more it may take for each simulated second.
const WORK_PER_S: f64 = 250_000.0;
/// After it has taken too much, it keeps the fast integrator for this long.
const FAST_SPELL_S: f64 = 2.0;

/// The size of an island's equations.
#[derive(Clone, Copy)]
pub struct EquationsSize {
    pub dofs: usize,
    /// The number of pairs of shapes that are near each other.
    pub shape_pairs: usize,
    /// How many of those have a mesh.
    pub mesh_pairs: usize,
}

/// The work that a body's islands have taken beyond what they are allowed.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkBudget {
    excess_work: f64,
    /// How much longer the fast integrator is to be used.
    fast_left_s: f64,
    /// The length of the fast integrator's next step, if it has taken any.
    pub next_step_s: Option<f64>,
}

impl WorkBudget {
    /// Returns the budget of an island that joins the bodies of two.
    pub fn merged(self, other: Self) -> Self {
        let steps_s = [self.next_step_s, other.next_step_s];
        Self {
            excess_work: self.excess_work.max(other.excess_work),
            fast_left_s: self.fast_left_s.max(other.fast_left_s),
            next_step_s: steps_s.into_iter().flatten().reduce(f64::min),
        }
    }

    /// Counts evaluations by the precise integrator, of an island with that many contact points.
    pub fn spend(&mut self, evaluations: u64, size: EquationsSize, contact_points: usize) {
        let work = WORK_PER_DOF * size.dofs as f64
            + WORK_PER_CONTACT * (size.shape_pairs + contact_points) as f64
            + WORK_PER_MESH_PAIR * size.mesh_pairs as f64;
        self.excess_work += evaluations as f64 * work;
        if self.excess_work > BURST_WORK {
            self.fast_left_s = FAST_SPELL_S;
        }
    }

    /// Adds the allowance of a tick of `tick_s`.
    pub fn earn(&mut self, tick_s: f64) {
        self.excess_work = (self.excess_work - WORK_PER_S * tick_s).max(0.0);
        self.fast_left_s = (self.fast_left_s - tick_s).max(0.0);
    }

    /// Returns whether the fast integrator is to be used, when the user asks for `choice`.
    pub fn wants_fast(&self, choice: ContactIntegrator) -> bool {
        match choice {
            ContactIntegrator::Auto => self.fast_left_s > 0.0,
            ContactIntegrator::Precise => false,
            ContactIntegrator::Fast => true,
        }
    }
}
