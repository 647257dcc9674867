//! A symmetric positive-definite matrix in skyline (envelope) storage, and its LDLᵀ factorisation.
//!
//! Each row is kept from its first entry that may be nonzero up to the diagonal. Factorising fills
//! in nothing outside that envelope, and needs no allocation.

use super::lu::dot;
use crate::checkpoint::checkpoint;

/// The lower triangle of a sparse symmetric matrix, or its factors.
#[derive(Clone, Default)]
pub struct SkylineMatrix {
    /// The first column that each row keeps.
    first_columns: Vec<usize>,
    /// The index in `entries` of each row's diagonal entry.
    diagonals: Vec<usize>,
    entries: Vec<f64>,
}

impl SkylineMatrix {
    /// Allocates ahead for a dense matrix of `size` rows.
    pub fn reserve(&mut self, size: usize) {
        self.first_columns.reserve(size);
        self.diagonals.reserve(size);
        self.entries.reserve(size * (size + 1) / 2);
    }

    /// Begins the envelope of a matrix of `size` rows, with the diagonal alone.
    pub fn begin_envelope(&mut self, size: usize) {
        self.first_columns.clear();
        self.first_columns.extend(0..size);
    }

    /// Widens the envelope to hold every entry between two of these rows.
    #[inline]
    pub fn couple(&mut self, rows: impl Iterator<Item = usize> + Clone) {
        let first = rows.clone().min().unwrap_or(0);
        for row in rows {
            self.first_columns[row] = self.first_columns[row].min(first);
        }
    }

    /// Sets every entry of the envelope to zero.
    pub fn clear(&mut self) {
        self.diagonals.clear();
        let mut count = 0;
        for (row, first) in self.first_columns.iter().enumerate() {
            count += row - first + 1;
            self.diagonals.push(count - 1);
        }
        self.entries.clear();
        self.entries.resize(count, 0.0);
    }

    /// Adds to an entry within the envelope, and so to its mirror image too.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.entries[self.diagonals[row.max(column)] - row.abs_diff(column)] += value;
    }

    /// Replaces the matrix by L below the diagonal, and by the reciprocals of D on it.
    pub fn factor(&mut self) {
        for (row, &first) in self.first_columns.iter().enumerate() {
            if row % 256 == 255 {
                checkpoint();
            }
            let start = self.diagonals[row] - (row - first);
            let (above, rest) = self.entries.split_at_mut(start);
            let (entries, diagonal) = rest.split_at_mut(row - first);
            // The first pass leaves L·D in the row, and the second divides by D.
            for column in first..row {
                let shared = column - first.max(self.first_columns[column]);
                let other = &above[self.diagonals[column] - shared..self.diagonals[column]];
                let place = column - first;
                entries[place] -= dot(&entries[place - shared..place], other);
            }
            let mut pivot = diagonal[0];
            for (entry, &other_diagonal) in entries.iter_mut().zip(&self.diagonals[first..]) {
                let factor = *entry * above[other_diagonal];
                pivot -= *entry * factor;
                *entry = factor;
            }
            // Rounding may take all that is left of a pivot, beside a far greater stiffness.
            diagonal[0] = 1.0 / pivot.max(1e-14 * diagonal[0]);
        }
    }

    /// Replaces the right-hand side `values` with the solution. The matrix must have been factored.
    pub fn solve(&self, values: &mut [f64]) {
        let row_entries = |row: usize| {
            let diagonal = self.diagonals[row];
            &self.entries[diagonal - (row - self.first_columns[row])..diagonal]
        };
        for (row, &first) in self.first_columns.iter().enumerate() {
            values[row] -= dot(row_entries(row), &values[first..row]);
        }
        for (value, &diagonal) in values.iter_mut().zip(&self.diagonals) {
            *value *= self.entries[diagonal];
        }
        for (row, &first) in self.first_columns.iter().enumerate().rev() {
            let solved = values[row];
            for (value, entry) in values[first..row].iter_mut().zip(row_entries(row)) {
                *value -= entry * solved;
            }
        }
    }
}
