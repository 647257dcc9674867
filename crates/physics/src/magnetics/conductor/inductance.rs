//! The resistance and the inductance between any two patterns of current.

use super::patterns::{Patterns, SheetCell};
use crate::Vec3;
use crate::checkpoint::checkpoint;
use crate::magnetics::coil::MU_0;
use crate::magnetics::dense::multiply;
use crate::magnetics::kernels::straight_field::RectanglePotential;
use nalgebra::DMatrix;
use std::f64::consts::PI;

/// Beyond this many diagonals, a cell's potential is that of its first two moments.
const FAR_DIAGONALS: f64 = 2.0;
/// The Gauss rule for the distance across a wall between two of its points, as a share of the
/// thickness, each with its weight.
const DEPTHS: [(f64, f64); 2] = [(0.155_051, 0.636_083), (0.644_949, 0.363_917)];

impl Patterns {
    /// Returns the matrix of ∫ J₁·J₂/(σ·t) dS, in ohms.
    pub fn resistances(&self) -> DMatrix<f64> {
        let weighted = self.elements.map_with_location(|row, _, element| {
            let cell = &self.cells[row / 3];
            element / (cell.conductance_s * cell.area_m2())
        });
        multiply(&self.elements.transpose(), &weighted)
    }

    /// Returns the matrix of Neumann's integral μ0/(4π)·∫∫ J₁·J₂/r dS dS, in henries.
    ///
    /// Most of the error of the sum over cells is near each node. So a node's own term is corrected
    /// to give its sheet's ∫ dS/r as `finer_cells` do, which is singularity subtraction.
    pub fn inductances(&self, finer_cells: &[SheetCell]) -> DMatrix<f64> {
        let count = self.cells.len();
        let mut kernel = DMatrix::zeros(count, count);
        for (source, mut column) in self.cells.iter().zip(kernel.column_iter_mut()) {
            checkpoint();
            for (entry, target) in column.iter_mut().zip(&self.cells) {
                *entry = mean_nearness(source, target);
            }
        }
        for (index, target) in self.cells.iter().enumerate() {
            checkpoint();
            let is_on_sheet = |cell: &SheetCell| cell.sheet == target.sheet;
            let finer = finer_cells.iter().filter(|source| is_on_sheet(source));
            let mut lacking_m: f64 = finer
                .map(|source| mean_nearness(source, target) * source.area_m2())
                .sum();
            for (source, nearness) in self.cells.iter().zip(&kernel.row(index)) {
                if is_on_sheet(source) {
                    lacking_m -= nearness * source.area_m2();
                }
            }
            kernel[(index, index)] += lacking_m / target.area_m2();
        }
        let mut sum = DMatrix::zeros(self.ids.len(), self.ids.len());
        for axis in 0..3 {
            let components = self.elements.rows_with_step(axis, count, 2).into_owned();
            sum += multiply(&components.transpose(), &multiply(&kernel, &components));
        }
        (sum.transpose() + sum) * (0.5 * MU_0 / (4.0 * PI))
    }
}

/// Returns the mean of 1/r from the points of one cell to the node of another.
fn mean_nearness(source: &SheetCell, target: &SheetCell) -> f64 {
    let offset_m = target.centre_m - source.centre_m;
    if source.sheet != target.sheet {
        return nearness(source, offset_m);
    }
    let normal = source.sides_m[0].cross(&source.sides_m[1]).normalize();
    // The cell is taken to be flat, so the depth adds to how far the node is out of its plane.
    let out_m = normal.dot(&offset_m);
    let at_depth = |(depth, weight): (f64, f64)| {
        let further_m = out_m.hypot(depth * source.thickness_m) - out_m;
        weight * nearness(source, offset_m + normal * further_m)
    };
    DEPTHS.map(at_depth).iter().sum()
}

fn nearness(cell: &SheetCell, offset_m: Vec3) -> f64 {
    let [first_m, second_m] = cell.sides_m;
    let diagonal_squared = first_m.norm_squared() + second_m.norm_squared();
    let range_squared = offset_m.norm_squared();
    if range_squared < FAR_DIAGONALS * FAR_DIAGONALS * diagonal_squared {
        return RectanglePotential::new(cell.sides_m, offset_m, false).value_m / cell.area_m2();
    }
    let along_sight =
        (first_m.dot(&offset_m).powi(2) + second_m.dot(&offset_m).powi(2)) / range_squared;
    (1.0 + (3.0 * along_sight - diagonal_squared) / (24.0 * range_squared)) / range_squared.sqrt()
}
