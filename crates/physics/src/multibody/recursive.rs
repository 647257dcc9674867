//! The recursive formalism: articulated inertias and forces inward, then accelerations outward.
//! The cost is linear in the number of freedoms.

use super::layout::{Dof, Inertia, Spatial};
use nalgebra::Matrix6;
use std::ops::Range;

#[derive(Clone)]
pub struct Recursive {
    articulated: Vec<Matrix6<f64>>,
    /// For each freedom, the load that gives it unit acceleration, over the part of that along it.
    gains: Vec<Spatial>,
    inverse_pivots: Vec<f64>,
    /// Loads on the way in, accelerations on the way out.
    passed: Vec<Spatial>,
}

impl Recursive {
    pub fn new(dofs: usize) -> Self {
        let zeros = vec![Spatial::zeros(); dofs];
        Self {
            articulated: vec![Matrix6::zeros(); dofs],
            gains: zeros.clone(),
            inverse_pivots: vec![0.0; dofs],
            passed: zeros,
        }
    }

    pub fn factor(
        &mut self,
        tree: Range<usize>,
        dofs: &[Dof],
        motions: &[Spatial],
        inertias: &[Inertia],
    ) {
        for index in tree.clone() {
            let Inertia {
                mass,
                first_moment: h,
                second_moment: i,
            } = &inertias[index];
            self.articulated[index] = Matrix6::from([
                [i.m11, i.m21, i.m31, 0.0, -h.z, h.y],
                [i.m12, i.m22, i.m32, h.z, 0.0, -h.x],
                [i.m13, i.m23, i.m33, -h.y, h.x, 0.0],
                [0.0, h.z, -h.y, *mass, 0.0, 0.0],
                [-h.z, 0.0, h.x, 0.0, *mass, 0.0],
                [h.y, -h.x, 0.0, 0.0, 0.0, *mass],
            ]);
        }
        for index in tree.rev() {
            let (above, own) = self.articulated.split_at_mut(index);
            let load = own[0] * motions[index];
            let inverse_pivot = 1.0 / (motions[index].dot(&load) + dofs[index].armature);
            let gain = load * inverse_pivot;
            (self.gains[index], self.inverse_pivots[index]) = (gain, inverse_pivot);
            if let Some(parent) = dofs[index].parent {
                for ((sum, column), gain) in above[parent]
                    .data
                    .0
                    .iter_mut()
                    .zip(&own[0].data.0)
                    .zip(gain.as_slice())
                {
                    (0..6).for_each(|row| sum[row] += column[row] - load.data.0[0][row] * gain);
                }
            }
        }
    }

    /// The inertia that a freedom feels with those beyond it free.
    pub fn pivot(&self, dof: usize) -> f64 {
        1.0 / self.inverse_pivots[dof]
    }

    /// From generalised forces to accelerations, in place.
    pub fn solve(
        &mut self,
        tree: Range<usize>,
        dofs: &[Dof],
        motions: &[Spatial],
        values: &mut [f64],
    ) {
        self.passed[tree.clone()].fill(Spatial::zeros());
        for index in tree.clone().rev() {
            let load = self.passed[index];
            values[index] -= motions[index].dot(&load);
            dofs[index]
                .parent
                .into_iter()
                .for_each(|parent| self.passed[parent] += load + self.gains[index] * values[index]);
        }
        for index in tree {
            let above = dofs[index]
                .parent
                .map_or_else(Spatial::zeros, |parent| self.passed[parent]);
            values[index] =
                values[index] * self.inverse_pivots[index] - self.gains[index].dot(&above);
            self.passed[index] = above + motions[index] * values[index];
        }
    }
}
