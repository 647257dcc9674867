//! Closed loops and rigid gears, as constraints c(q) = 0 on the trees.
//!
//! With the Jacobian J = ∂c/∂q, Lagrange multipliers λ solve (J·M⁻¹·Jᵀ)·λ = J·a + J̇·v, and the
//! accelerations become a − M⁻¹·Jᵀ·λ. There is no Baumgarte stabilisation. The drift that the
//! integrator leaves in positions and velocities is projected away after each step, by the same
//! solve and in one pass, so the cost of a step is fixed.

use super::elements::{pure_force, pure_torque, weighted_sum};
use super::kinematics::Kinematics;
use super::layout::TreeLayout;
use super::spatial_algebra::spatial;
use super::{Linkage, LoopKind, MovingFrame};
use crate::{Vec3, Wrench};

/// A pivot below this share of the largest belongs to a constraint that the others imply.
const REDUNDANT_PIVOT: f64 = 1e-11;

/// The constraints of one mechanism: those of its rigid loops, then those of its rigid gears.
#[derive(Clone)]
pub(super) struct Constraints {
    dofs: usize,
    /// The Jacobian J, row after row.
    jacobian: Vec<f64>,
    /// M⁻¹·Jᵀ, column after column: what a unit force in each constraint does to the DOFs.
    responses: Vec<f64>,
    /// The value c(q) of each constraint, which is zero when it holds.
    pub errors: Vec<f64>,
    /// J̇·v: the second derivative of each error if no DOF accelerated.
    pub biases: Vec<f64>,
    /// The LU factors of J·M⁻¹·Jᵀ, eliminated in the order of `pivots`.
    matrix: Vec<f64>,
    pivots: Vec<usize>,
    /// How many of the constraints are independent.
    pub rank: usize,
    multipliers: Vec<f64>,
}

/// One scalar constraint between the two frames of a loop closure.
struct LoopConstraint {
    /// The load on the second frame for a unit multiplier. The first frame takes its opposite.
    unit_load: Wrench,
    error: f64,
    bias: f64,
}

impl LoopConstraint {
    /// Returns the constraint that two frames' origins coincide along one world axis.
    #[inline]
    fn coincident(a: &MovingFrame, b: &MovingFrame, axis: usize) -> Self {
        Self {
            unit_load: pure_force(Vec3::ith(axis, 1.0)),
            error: (b.origin - a.origin)[axis],
            bias: (b.bias - a.bias)[axis],
        }
    }

    /// Returns the constraint u·v = 0 between an axis u of one frame and an axis v of the other.
    #[inline]
    fn perpendicular(a: &MovingFrame, b: &MovingFrame, [a_axis, b_axis]: [usize; 2]) -> Self {
        let u = a.axis(a_axis);
        let v = b.axis(b_axis);
        let normal = v.cross(&u);
        let normal_rate = b.omega.cross(&v).cross(&u) + v.cross(&a.omega.cross(&u));
        Self {
            unit_load: pure_torque(normal),
            error: u.dot(&v),
            bias: normal.dot(&(b.angular_bias - a.angular_bias))
                + normal_rate.dot(&(b.omega - a.omega)),
        }
    }
}

impl LoopKind {
    /// Returns the pairs of axes, one of each frame, that must stay perpendicular.
    fn perpendicular_axes(self) -> &'static [[usize; 2]] {
        match self {
            Self::Ball => &[],
            Self::Revolute => &[[0, 1], [0, 2]],
            Self::Fixed => &[[0, 1], [0, 2], [1, 2]],
        }
    }
}

/// Returns, for each constraint in turn, the name of the loop or gear that it belongs to.
pub(super) fn constraint_names(linkage: &Linkage) -> impl Iterator<Item = &str> {
    let loops = linkage.rigid_loops().flat_map(|closure| {
        let count = 3 + closure.kind.perpendicular_axes().len();
        std::iter::repeat_n(closure.name.as_str(), count)
    });
    loops.chain(linkage.rigid_gears().map(|gear| gear.name.as_str()))
}

impl Constraints {
    /// Allocates the constraints of a linkage that has this many DOFs.
    pub fn new(linkage: &Linkage, dofs: usize) -> Self {
        let count = constraint_names(linkage).count();

        Self {
            dofs,
            jacobian: vec![0.0; count * dofs],
            responses: vec![0.0; count * dofs],
            errors: vec![0.0; count],
            biases: vec![0.0; count],
            matrix: vec![0.0; count * count],
            pivots: (0..count).collect(),
            rank: 0,
            multipliers: vec![0.0; count],
        }
    }

    /// Returns whether the mechanism has no rigid loop and no rigid gear.
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    /// Computes the Jacobian, the errors and the biases in the present pose.
    pub fn measure(&mut self, linkage: &Linkage, layout: &TreeLayout, kinematics: &Kinematics) {
        self.jacobian.fill(0.0);
        let mut index = 0;
        for closure in linkage.rigid_loops() {
            let [a, b] = closure.ends.map(|end| end.frame(&kinematics.links));
            let linear = (0..3).map(|axis| LoopConstraint::coincident(&a, &b, axis));
            let pairs = closure.kind.perpendicular_axes().iter();
            let angular = pairs.map(|&axes| LoopConstraint::perpendicular(&a, &b, axes));
            for constraint in linear.chain(angular) {
                let row = &mut self.jacobian[index * self.dofs..][..self.dofs];
                let mut add_end = |link: usize, point: Vec3, sign: f64| {
                    let load = constraint.unit_load * sign;
                    let load = load.shifted(kinematics.reference(layout, link) - point);
                    let mut next = layout.last_dof(link);
                    while let Some(dof) = next {
                        row[dof] +=
                            kinematics.subspaces[dof].dot(&spatial(load.torque, load.force));
                        next = layout.dofs[dof].parent;
                    }
                };
                add_end(closure.ends[0].link.0, a.origin, -1.0);
                add_end(closure.ends[1].link.0, b.origin, 1.0);
                self.errors[index] = constraint.error;
                self.biases[index] = constraint.bias;
                index += 1;
            }
        }
        for gear in linkage.rigid_gears() {
            for &(axis, ratio) in &gear.terms {
                if let Some(dof) = layout.axis_dofs[axis] {
                    self.jacobian[index * self.dofs + dof] += ratio;
                }
            }
            self.errors[index] = gear.offset.map_or(0.0, |offset| {
                weighted_sum(gear.terms.iter().copied(), &kinematics.joints).position - offset
            });
            index += 1;
        }
    }

    /// Forms and factors J·M⁻¹·Jᵀ. `apply_inverse_mass` multiplies a vector by M⁻¹ in place.
    pub fn factor(&mut self, mut apply_inverse_mass: impl FnMut(&mut [f64])) {
        self.responses.copy_from_slice(&self.jacobian);
        for response in self.responses.chunks_exact_mut(self.dofs) {
            apply_inverse_mass(response);
        }
        let matrix_rows = self.matrix.chunks_exact_mut(self.errors.len());
        for (entries, row) in matrix_rows.zip(self.jacobian.chunks_exact(self.dofs)) {
            entries.fill(0.0);
            // A gear's row has only two or three entries.
            for (dof, &factor) in row.iter().enumerate().filter(|(_, factor)| **factor != 0.0) {
                let responses = self.responses.chunks_exact(self.dofs);
                for (entry, response) in entries.iter_mut().zip(responses) {
                    *entry += factor * response[dof];
                }
            }
        }
        self.eliminate();
    }

    /// Factors `matrix` in place by Gaussian elimination with diagonal pivoting. It stops when the
    /// remaining constraints are redundant, as some are in any planar loop.
    fn eliminate(&mut self) {
        let count = self.errors.len();
        let diagonal = (0..count).map(|index| self.matrix[index * (count + 1)]);
        let max_diagonal = diagonal.fold(0.0, f64::max);
        // Start from the same order each time, or ties would make a step depend on earlier steps.
        for (index, pivot) in self.pivots.iter_mut().enumerate() {
            *pivot = index;
        }
        self.rank = 0;
        while self.rank < count {
            let diagonal = |place: usize| self.matrix[self.pivots[place] * (count + 1)];
            let mut best = self.rank;
            for place in self.rank..count {
                if diagonal(place) > diagonal(best) {
                    best = place;
                }
            }
            let pivot_value = diagonal(best);
            if pivot_value <= REDUNDANT_PIVOT * max_diagonal || pivot_value.is_nan() {
                break;
            }
            self.pivots.swap(self.rank, best);
            let pivot = self.pivots[self.rank];
            let remaining = &self.pivots[self.rank + 1..];
            for &row in remaining {
                let factor = self.matrix[row * count + pivot] / pivot_value;
                for &column in remaining {
                    self.matrix[row * count + column] -=
                        factor * self.matrix[pivot * count + column];
                }
                self.matrix[row * count + pivot] = factor;
            }
            self.rank += 1;
        }
    }

    /// Projects `values` onto J·values + offset = 0, by the change that is least in the metric M.
    pub fn enforce(&mut self, values: &mut [f64], offset: impl Fn(&Self, usize) -> f64) {
        let count = self.errors.len();
        let pivots = &self.pivots[..self.rank];
        // Forward substitution, then back substitution.
        for (place, &row) in pivots.iter().enumerate() {
            let earlier: f64 = pivots[..place]
                .iter()
                .map(|&column| self.matrix[row * count + column] * self.multipliers[column])
                .sum();
            self.multipliers[row] = dot(&self.jacobian[row * self.dofs..][..self.dofs], values)
                + offset(self, row)
                - earlier;
        }
        for (place, &row) in pivots.iter().enumerate().rev() {
            let later: f64 = pivots[place + 1..]
                .iter()
                .map(|&column| self.matrix[row * count + column] * self.multipliers[column])
                .sum();
            let multiplier = (self.multipliers[row] - later) / self.matrix[row * (count + 1)];
            self.multipliers[row] = multiplier;
            for (value, response) in values.iter_mut().zip(&self.responses[row * self.dofs..]) {
                *value -= multiplier * response;
            }
        }
    }

    /// Returns each constraint's row of the Jacobian, its error and its bias, as measured last.
    pub fn rows(&self) -> impl Iterator<Item = (&[f64], &f64, &f64)> {
        let rows = self.jacobian.chunks_exact(self.dofs.max(1));
        let rows = rows.zip(&self.errors).zip(&self.biases);
        rows.map(|((row, error), bias)| (row, error, bias))
    }

    /// Returns J·v, the rate at which each error grows at these velocities.
    pub fn error_rates<'a>(&'a self, velocities: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let rows = self.jacobian.chunks_exact(self.dofs);
        rows.map(|row| dot(row, velocities))
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
