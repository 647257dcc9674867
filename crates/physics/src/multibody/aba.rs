//! Featherstone's articulated-body algorithm (ABA), which users select as `formalism: recursive`.
//!
//! It solves M·a = f without forming M, at a cost that is linear in the number of DOFs. It is split
//! into a factorisation and a solve, so that constraints can solve for many f in one pose. The
//! velocity terms are in f already. In Featherstone's symbols, for a DOF with subspace S:
//!
//! ```text
//! factor, inward:   U = Iᴬ·S     D = Sᵀ·U + armature     Iᴬ(parent) += Iᴬ − U·Uᵀ/D
//! solve, inward:    u = f − Sᵀ·pᴬ                        pᴬ(parent) += pᴬ + U·u/D
//! solve, outward:   q̈ = (u − Uᵀ·a(parent))/D             a = a(parent) + S·q̈
//! ```

use super::layout::Dof;
use super::spatial_algebra::{SpatialInertia, SpatialVector};
use nalgebra::Matrix6;
use std::ops::Range;

/// The articulated-body factorisation of the mass matrix. Its vectors are indexed by DOF.
#[derive(Clone)]
pub struct AbaSolver {
    /// The articulated-body inertia Iᴬ.
    articulated: Vec<Matrix6<f64>>,
    /// U/D: the load that gives the DOF unit acceleration, over the part of that load along it.
    gains: Vec<SpatialVector>,
    /// 1/D, where D is the inertia that the DOF feels with those beyond it free.
    inverse_pivots: Vec<f64>,
    /// The bias forces pᴬ in the inward pass, and the accelerations a in the outward pass.
    scratch: Vec<SpatialVector>,
}

impl AbaSolver {
    /// Allocates a solver for this many DOFs.
    pub fn new(dofs: usize) -> Self {
        let zeros = vec![SpatialVector::zeros(); dofs];
        Self {
            articulated: vec![Matrix6::zeros(); dofs],
            gains: zeros.clone(),
            inverse_pivots: vec![0.0; dofs],
            scratch: zeros,
        }
    }

    /// Computes the articulated-body inertias of one tree from its links' `inertias`.
    pub fn factor(
        &mut self,
        tree: Range<usize>,
        dofs: &[Dof],
        subspaces: &[SpatialVector],
        inertias: &[SpatialInertia],
    ) {
        for index in tree.clone() {
            self.articulated[index] = inertias[index].matrix();
        }
        for index in tree.rev() {
            let (ancestors, rest) = self.articulated.split_at_mut(index);
            let inertia = &rest[0];
            let load = inertia * subspaces[index];
            let inverse_pivot = 1.0 / (subspaces[index].dot(&load) + dofs[index].armature);
            let gain = load * inverse_pivot;
            self.gains[index] = gain;
            self.inverse_pivots[index] = inverse_pivot;
            if let Some(parent) = dofs[index].parent {
                let columns = ancestors[parent].data.0.iter_mut().zip(&inertia.data.0);
                for ((sum, column), gain) in columns.zip(gain.as_slice()) {
                    for row in 0..6 {
                        sum[row] += column[row] - load.data.0[0][row] * gain;
                    }
                }
            }
        }
    }

    /// Returns D, the inertia that a DOF feels with those beyond it free.
    pub fn pivot(&self, dof: usize) -> f64 {
        1.0 / self.inverse_pivots[dof]
    }

    /// Turns one tree's generalised forces in `values` into its accelerations, in place.
    pub fn solve(
        &mut self,
        tree: Range<usize>,
        dofs: &[Dof],
        subspaces: &[SpatialVector],
        values: &mut [f64],
    ) {
        self.scratch[tree.clone()].fill(SpatialVector::zeros());
        for index in tree.clone().rev() {
            let load = self.scratch[index];
            values[index] -= subspaces[index].dot(&load);
            if let Some(parent) = dofs[index].parent {
                self.scratch[parent] += load + self.gains[index] * values[index];
            }
        }
        for index in tree {
            let parent_accel = dofs[index]
                .parent
                .map_or_else(SpatialVector::zeros, |parent| self.scratch[parent]);
            values[index] =
                values[index] * self.inverse_pivots[index] - self.gains[index].dot(&parent_accel);
            self.scratch[index] = parent_accel + subspaces[index] * values[index];
        }
    }
}
