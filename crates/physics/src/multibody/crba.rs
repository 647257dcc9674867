//! The composite-rigid-body algorithm (CRBA), which users select as `formalism: minimal`.
//!
//! It forms the mass matrix from M(i, j) = S(j)ᵀ·Iᶜ(i)·S(i), where j is i or an ancestor of it, S
//! is a motion subspace, and Iᶜ(i) is the inertia of all that DOF i carries. Every other entry is
//! zero, and Featherstone's LᵀDL factorisation keeps it so. The cost grows with the cube of a
//! chain's length.

use super::layout::Dof;
use super::spatial_algebra::{SpatialInertia, SpatialVector};
use std::ops::Range;

/// The sparse mass matrix M, and after [`Self::factor`] its LᵀDL factors.
#[derive(Clone)]
pub struct CrbaSolver {
    /// A row for each DOF: its entries with each ancestor from the root down, then its diagonal
    /// entry. So an ancestor's row lines up with the start of it.
    rows: Vec<f64>,
    /// The index in `rows` at which each DOF's row begins.
    starts: Vec<usize>,
    /// The DOF that is the column of each entry in `rows`.
    columns: Vec<usize>,
    /// The diagonal of D⁻¹.
    inverse_pivots: Vec<f64>,
}

impl CrbaSolver {
    /// Allocates a solver, with rows only for the DOFs for which `is_used` holds.
    pub fn new(dofs: &[Dof], is_used: impl Fn(usize) -> bool) -> Self {
        let mut starts = Vec::new();
        let mut columns = Vec::new();
        for (index, dof) in dofs.iter().enumerate() {
            starts.push(columns.len());
            if is_used(index) {
                if let Some(parent) = dof.parent {
                    columns.extend_from_within(starts[parent]..starts[parent] + dof.depth);
                }
                columns.push(index);
            }
        }
        Self {
            rows: vec![0.0; columns.len()],
            starts,
            columns,
            inverse_pivots: vec![0.0; dofs.len()],
        }
    }

    /// Forms and factors one tree's mass matrix. Each of `inertias` comes in as that of a link, and
    /// is left as that of the composite body which the DOF carries.
    pub fn factor(
        &mut self,
        tree: Range<usize>,
        dofs: &[Dof],
        subspaces: &[SpatialVector],
        inertias: &mut [SpatialInertia],
    ) {
        // Fill in the mass matrix, adding each composite body to its parent's.
        for index in tree.clone().rev() {
            let dof = &dofs[index];
            let inertia = inertias[index];
            let momentum = inertia.momentum(&subspaces[index]);
            let row = self.starts[index]..=self.starts[index] + dof.depth;
            let entries = self.rows[row.clone()].iter_mut();
            for (entry, &column) in entries.zip(&self.columns[row.clone()]) {
                *entry = subspaces[column].dot(&momentum);
            }
            self.rows[*row.end()] += dof.armature;
            if let Some(parent) = dof.parent {
                inertias[parent].add(&inertia);
            }
        }
        // Factor it in place, from the leaves inward.
        for index in tree.rev() {
            let start = self.starts[index];
            let depth = dofs[index].depth;
            let (earlier_rows, row) = self.rows.split_at_mut(start);
            let inverse_pivot = 1.0 / row[depth];
            self.inverse_pivots[index] = inverse_pivot;
            for level in (0..depth).rev() {
                let factor = row[level] * inverse_pivot;
                let ancestor_start = self.starts[self.columns[start + level]];
                let ancestor_row = &mut earlier_rows[ancestor_start..=ancestor_start + level];
                for (ancestor_entry, entry) in ancestor_row.iter_mut().zip(&*row) {
                    *ancestor_entry -= factor * entry;
                }
                row[level] = factor;
            }
        }
    }

    /// Turns one tree's generalised forces in `values` into its accelerations, in place.
    pub fn solve(&self, tree: Range<usize>, dofs: &[Dof], values: &mut [f64]) {
        let row = |index: usize| {
            let entries = self.starts[index]..self.starts[index] + dofs[index].depth;
            std::iter::zip(&self.rows[entries.clone()], &self.columns[entries])
        };
        for index in tree.clone().rev() {
            let force = values[index];
            for (factor, &column) in row(index) {
                values[column] -= factor * force;
            }
        }
        for index in tree {
            let from_ancestors: f64 = row(index)
                .map(|(factor, &column)| factor * values[column])
                .sum();
            values[index] = values[index] * self.inverse_pivots[index] - from_ancestors;
        }
    }
}
