//! Products of large matrices. nalgebra's fuse operations on some processors, and so give other
//! bits there.

use crate::VectorPath;
use crate::checkpoint::checkpoint;
use crate::lanes::{Lanes, WIDTH};
use nalgebra::DMatrix;

/// Adds the product of a matrix and a vector to `sums`.
pub fn add_product(matrix: &DMatrix<f64>, factors: &[f64], sums: &mut [f64]) {
    VectorPath::chosen().run(
        #[inline(always)]
        || add_columns(matrix, factors, sums),
    );
}

#[inline(always)]
fn add_columns(matrix: &DMatrix<f64>, factors: &[f64], sums: &mut [f64]) {
    for (column, &factor) in matrix.as_slice().chunks_exact(matrix.nrows()).zip(factors) {
        if factor != 0.0 {
            for (sum, value) in sums.iter_mut().zip(column) {
                *sum += value * factor;
            }
        }
    }
}

/// Returns the product of two matrices.
pub fn multiply(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    checkpoint();
    let mut product = DMatrix::zeros(left.nrows(), right.ncols());
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            let columns = product.as_mut_slice().chunks_exact_mut(left.nrows());
            for (sums, factors) in columns.zip(right.as_slice().chunks_exact(right.nrows())) {
                add_columns(left, factors, sums);
            }
        },
    );
    product
}

/// Returns the dot product of a vector with each column of a matrix.
pub fn column_dots(matrix: &DMatrix<f64>, vector: &[f64]) -> Vec<f64> {
    let mut dots = vec![0.0; matrix.ncols()];
    let (vector_blocks, vector_rest) = vector.as_chunks::<WIDTH>();
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            for (dot, column) in dots
                .iter_mut()
                .zip(matrix.as_slice().chunks_exact(vector.len()))
            {
                let (blocks, rest) = column.as_chunks::<WIDTH>();
                let mut sums = Lanes::ZERO;
                for (block, vector_block) in blocks.iter().zip(vector_blocks) {
                    sums = sums + Lanes(*block) * Lanes(*vector_block);
                }
                let rest_sum: f64 = rest.iter().zip(vector_rest).map(|(a, b)| a * b).sum();
                *dot = sums.sum() + rest_sum;
            }
        },
    );
    dots
}
