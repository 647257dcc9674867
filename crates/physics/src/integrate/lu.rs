//! Solves (μ·I − J)·x = b in place. nalgebra's LU would allocate for each factoring.

use crate::checkpoint::checkpoint;
use nalgebra::ComplexField;

#[derive(Clone, Default)]
pub struct ShiftedLu<T> {
    /// By rows.
    entries: Vec<T>,
    pivots: Vec<usize>,
    shift: T,
}

impl<T: ComplexField<RealField = f64> + Copy> ShiftedLu<T> {
    pub fn reserve(&mut self, size: usize) {
        self.entries.reserve(size * size);
        self.pivots.reserve(size);
    }

    /// `jacobian` is by rows, each `size` long. Rows beyond that many are of entries that nothing depends on.
    pub fn factor(&mut self, shift: T, jacobian: &[f64], size: usize) {
        self.shift = shift;
        self.entries.clear();
        self.entries.extend(
            jacobian[..size * size]
                .iter()
                .map(|entry| T::from_real(-entry)),
        );
        self.entries
            .iter_mut()
            .step_by(size + 1)
            .for_each(|entry| *entry += shift);
        self.pivots.clear();
        for column in 0..size {
            if column % 16 == 15 {
                checkpoint();
            }
            let weight = |row: &usize| self.entries[row * size + column].norm1();
            let pivot = (column..size)
                .max_by(|a, b| weight(a).total_cmp(&weight(b)))
                .unwrap_or(column);
            self.pivots.push(pivot);
            (0..size).for_each(|index| {
                self.entries
                    .swap(column * size + index, pivot * size + index)
            });
            let (above, below) = self.entries.split_at_mut((column + 1) * size);
            let (own, inverse) = (
                &above[column * size + column + 1..],
                above[column * size + column].recip(),
            );
            // Most of a contact problem's entries are zero.
            for row in below
                .chunks_exact_mut(size)
                .filter(|row| !row[column].is_zero())
            {
                let factor = row[column] * inverse;
                row[column] = factor;
                row[column + 1..]
                    .iter_mut()
                    .zip(own)
                    .for_each(|(entry, own)| *entry -= factor * *own);
            }
            above[column * size + column] = inverse;
        }
    }

    pub fn solve(&self, jacobian: &[f64], values: &mut [T]) {
        let size = self.pivots.len();
        let (own, rest) = values.split_at_mut(size);
        self.pivots
            .iter()
            .enumerate()
            .for_each(|(row, &pivot)| own.swap(row, pivot));
        for (index, row) in self.entries.chunks_exact(size).enumerate() {
            let known = dot(&row[..index], &own[..index]);
            own[index] -= known;
        }
        for (index, row) in self.entries.chunks_exact(size).enumerate().rev() {
            own[index] = (own[index] - dot(&row[index + 1..], &own[index + 1..])) * row[index];
        }
        for (value, row) in rest
            .iter_mut()
            .zip(jacobian[size * size..].chunks_exact(size))
        {
            *value = row
                .iter()
                .zip(&*own)
                .fold(*value, |sum, (entry, own)| sum + own.scale(*entry))
                / self.shift;
        }
    }
}

/// In four sums, so that each addition need not wait for the one before.
#[inline]
fn dot<T: ComplexField + Copy>(a: &[T], b: &[T]) -> T {
    let (mut sums, (fours_a, rest_a), (fours_b, rest_b)) =
        ([T::zero(); 4], a.as_chunks::<4>(), b.as_chunks::<4>());
    for (a, b) in fours_a.iter().zip(fours_b) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    rest_a
        .iter()
        .zip(rest_b)
        .fold((sums[0] + sums[1]) + (sums[2] + sums[3]), |sum, (a, b)| {
            sum + *a * *b
        })
}
