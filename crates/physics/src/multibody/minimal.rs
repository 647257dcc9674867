//! Minimal coordinates: the mass matrix by composite bodies, factored as LᵀDL along the tree's branches.
//! The cost grows with the cube of a chain's length.

use super::layout::{Dof, Inertia, Spatial};
use std::ops::Range;

#[derive(Clone)]
pub struct Minimal {
    /// A row per freedom: its entries with each ancestor from the root down, then its own.
    /// So an ancestor's row lines up with the start of it.
    rows: Vec<f64>,
    starts: Vec<usize>,
    /// The freedom that each entry is with.
    columns: Vec<usize>,
    inverse_pivots: Vec<f64>,
}

impl Minimal {
    /// Keeps room only for the freedoms that `is_used`.
    pub fn new(dofs: &[Dof], is_used: impl Fn(usize) -> bool) -> Self {
        let (mut starts, mut columns) = (Vec::new(), Vec::new());
        for (index, dof) in dofs.iter().enumerate() {
            starts.push(columns.len());
            if is_used(index) {
                dof.parent.into_iter().for_each(|parent| {
                    columns.extend_from_within(starts[parent]..starts[parent] + dof.depth)
                });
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

    /// Leaves each of `inertias` as that of the whole branch.
    pub fn factor(
        &mut self,
        tree: Range<usize>,
        dofs: &[Dof],
        motions: &[Spatial],
        inertias: &mut [Inertia],
    ) {
        for index in tree.clone().rev() {
            let (dof, inertia) = (&dofs[index], inertias[index]);
            let (momentum, row) = (
                inertia.momentum(&motions[index]),
                self.starts[index]..=self.starts[index] + dof.depth,
            );
            for (entry, &column) in self.rows[row.clone()]
                .iter_mut()
                .zip(&self.columns[row.clone()])
            {
                *entry = motions[column].dot(&momentum);
            }
            self.rows[*row.end()] += dof.armature;
            dof.parent
                .into_iter()
                .for_each(|parent| inertias[parent].add(&inertia));
        }
        for index in tree.rev() {
            let (start, depth) = (self.starts[index], dofs[index].depth);
            let (above, row) = self.rows.split_at_mut(start);
            let inverse_pivot = 1.0 / row[depth];
            self.inverse_pivots[index] = inverse_pivot;
            for level in (0..depth).rev() {
                let (factor, other) = (
                    row[level] * inverse_pivot,
                    self.starts[self.columns[start + level]],
                );
                above[other..=other + level]
                    .iter_mut()
                    .zip(&*row)
                    .for_each(|(entry, own)| *entry -= factor * own);
                row[level] = factor;
            }
        }
    }

    /// From generalised forces to accelerations, in place.
    pub fn solve(&self, tree: Range<usize>, dofs: &[Dof], values: &mut [f64]) {
        let row = |index: usize| {
            let entries = self.starts[index]..self.starts[index] + dofs[index].depth;
            self.rows[entries.clone()]
                .iter()
                .zip(&self.columns[entries])
        };
        for index in tree.clone().rev() {
            let own = values[index];
            row(index).for_each(|(factor, &column)| values[column] -= factor * own);
        }
        for index in tree {
            let above: f64 = row(index)
                .map(|(factor, &column)| factor * values[column])
                .sum();
            values[index] = values[index] * self.inverse_pivots[index] - above;
        }
    }
}
