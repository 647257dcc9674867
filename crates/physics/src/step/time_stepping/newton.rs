//! Solves the equations of an implicit step by Newton's method, with a line search.

use super::problem::{Residual, StepProblem};
use crate::integrate::SkylineMatrix;
use crate::step::StepInput;

const MAX_ITERATIONS: usize = 30;
/// After this many iterations friction keeps its normal forces, which makes the problem convex.
const MAX_LOAD_UPDATES: usize = 10;
const MAX_LINE_EVALUATIONS: usize = 8;
/// A line search ends once the slope has come within this fraction of its first size from zero.
const SLOPE_FRACTION: f64 = 0.3;
/// The residual may be this fraction of the impulses that it is the imbalance of.
const RELATIVE_RESIDUAL: f64 = 3e-3;
/// A residual that would change no speed by more than about this, in m/s, is negligible.
const NEGLIGIBLE_M_S: f64 = 1e-9;

/// The scratch of Newton's method.
#[derive(Clone, Default)]
pub struct NewtonSolver {
    matrix: SkylineMatrix,
    residual: Residual,
    /// The right-hand side and then the solution, in the order of the matrix's rows.
    by_row: Vec<f64>,
    /// The Newton step in the velocities.
    direction: Vec<f64>,
    /// The velocities from which that step starts.
    origin: Vec<f64>,
}

impl NewtonSolver {
    /// Allocates ahead for that many DOFs.
    pub fn reserve(&mut self, dofs: usize) {
        self.matrix.reserve(dofs);
        self.residual.reserve(dofs);
        self.by_row.reserve(dofs);
        self.direction.reserve(dofs);
        self.origin.reserve(dofs);
    }

    /// Finds the velocities at the end of a step of `step_s`, from a guess in `velocities`. Returns
    /// whether it converged. The problem's forces are left as they are at the result.
    pub fn solve(
        &mut self,
        input: &StepInput,
        problem: &mut StepProblem,
        step_s: f64,
        velocities: &mut [f64],
    ) -> bool {
        problem.evaluate(input, step_s, velocities, true, &mut self.residual);
        for iteration in 0..MAX_ITERATIONS {
            if self.has_converged(problem) {
                return true;
            }
            if iteration == 0 {
                problem.set_envelope(&mut self.matrix);
                problem.patches.begin_estimates();
            }
            self.find_direction(problem, step_s);
            problem.patches.update_estimates(&self.direction);
            let updates_loads = iteration < MAX_LOAD_UPDATES;
            self.search_line(velocities, |velocities, residual| {
                problem.evaluate(input, step_s, velocities, updates_loads, residual);
            });
        }
        self.has_converged(problem)
    }

    fn has_converged(&self, problem: &StepProblem) -> bool {
        let [residual, scale] = self.residual.norms(&problem.model);
        let dofs = problem.model.dofs.iter();
        let least_mass_kg = dofs
            .map(|dof| dof.inertia / dof.lever_m.powi(2))
            .fold(f64::MAX, f64::min);
        residual <= RELATIVE_RESIDUAL * scale + NEGLIGIBLE_M_S * least_mass_kg.sqrt()
    }

    fn find_direction(&mut self, problem: &StepProblem, step_s: f64) {
        problem.add_derivatives(step_s, &mut self.matrix);
        self.matrix.factor();
        let impulses = &self.residual.impulses;
        self.by_row.resize(impulses.len(), 0.0);
        for (dof, impulse) in impulses.iter().enumerate() {
            self.by_row[problem.row(dof)] = -impulse;
        }
        self.matrix.solve(&mut self.by_row);
        self.direction.clear();
        self.direction
            .extend((0..impulses.len()).map(|dof| self.by_row[problem.row(dof)]));
    }

    /// Moves `velocities` along the direction to about where the residual is perpendicular to it,
    /// but no further than the whole step. That is the minimum of the convex cost along the line.
    fn search_line(
        &mut self,
        velocities: &mut [f64],
        mut evaluate: impl FnMut(&[f64], &mut Residual),
    ) {
        self.origin.clear();
        self.origin.extend_from_slice(velocities);
        let slope_of = |residual: &Residual| {
            let products = residual.impulses.iter().zip(&self.direction);
            products
                .map(|(impulse, change)| impulse * change)
                .sum::<f64>()
        };
        let first_slope = slope_of(&self.residual);
        // Each end of the bracket is a fraction of the step, and the slope there.
        let mut low = (0.0, first_slope);
        let mut high = (1.0, f64::NAN);
        let mut fraction = 1.0;
        for evaluation in 0..MAX_LINE_EVALUATIONS {
            for (index, velocity) in velocities.iter_mut().enumerate() {
                *velocity = self.origin[index] + fraction * self.direction[index];
            }
            evaluate(velocities, &mut self.residual);
            let slope = slope_of(&self.residual);
            if slope.abs() <= -SLOPE_FRACTION * first_slope || evaluation == 0 && slope < 0.0 {
                return;
            }
            if slope < 0.0 {
                low = (fraction, slope);
            } else {
                high = (fraction, slope);
            }
            // The secant would creep up on a kink from one side, so it is kept off the ends.
            let secant = low.1 / (low.1 - high.1);
            fraction = low.0 + (high.0 - low.0) * secant.clamp(0.25, 0.75);
        }
    }
}
