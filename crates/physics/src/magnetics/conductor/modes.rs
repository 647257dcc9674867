//! The modes of the eddy currents in the conductors of one link.
//!
//! Each mode is scaled to a self-inductance of one henry. Left alone it decays with its own time
//! constant τ, so its resistance is 1/τ.

use super::Conductor;
use super::patterns::Patterns;
use crate::Vec3;
use crate::magnetics::coil::MU_0;
use crate::magnetics::dense::{add_product, column_dots, multiply};
use nalgebra::DMatrix;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, PoisonError};

/// Each level of detail has eddies this many times as large as the one before.
const LEVEL_RATIO: f64 = 1.5;
/// The inductances are corrected by cells that are this many times smaller each way.
const CELL_REFINEMENT: usize = 3;
/// The modes of this many sets of conductors are remembered, since bodies and runs often share one.
const REMEMBERED: usize = 64;

/// The modes of the conductors on one link, in its frame.
#[derive(Debug)]
pub struct EddyModes {
    /// One over each mode's time constant.
    pub(in crate::magnetics) decay_per_s: Vec<f64>,
    /// Each mode's magnetic moment, at one ampere.
    pub(in crate::magnetics) moments_m2: Vec<Vec3>,
    /// The levels of detail, the finest first. A far source's field is smooth, and needs few nodes.
    pub(super) levels: Vec<DetailLevel>,
    /// The centre of a ball that holds the conductors.
    pub(in crate::magnetics) centre_m: Vec3,
    /// The radius of that ball.
    pub(in crate::magnetics) radius_m: f64,
}

/// The modes as a field sees them that has no finer detail than some resolution.
#[derive(Debug)]
pub(super) struct DetailLevel {
    pub resolution_m: f64,
    pub nodes_m: Vec<Vec3>,
    /// The elements of current I·dl. It has a column for each mode, and three rows for each node.
    elements_m: DMatrix<f64>,
}

impl DetailLevel {
    /// Returns each mode's integral of a vector field, which is given at the nodes.
    pub fn integrals(&self, field: impl Iterator<Item = Vec3>) -> Vec<f64> {
        let components: Vec<f64> = field
            .flat_map(|vector| [vector.x, vector.y, vector.z])
            .collect();
        column_dots(&self.elements_m, &components)
    }

    /// Returns the element of current at each node, when the modes carry `currents_a`.
    pub fn elements(&self, currents_a: &[f64]) -> Vec<Vec3> {
        let mut components = vec![0.0; self.elements_m.nrows()];
        add_product(&self.elements_m, currents_a, &mut components);
        components
            .chunks_exact(3)
            .map(Vec3::from_column_slice)
            .collect()
    }
}

impl EddyModes {
    /// Returns the modes of some conductors that are fixed to each other. No current passes from
    /// one to another.
    pub fn of(conductors: &[Conductor]) -> Arc<Self> {
        static KNOWN: Mutex<Vec<(Vec<Conductor>, Arc<EddyModes>)>> = Mutex::new(Vec::new());
        let lock = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, modes)) = lock().iter().find(|(known, _)| known == conductors) {
            return modes.clone();
        }
        let modes = Arc::new(Self::new(conductors));
        let mut known = lock();
        known.insert(0, (conductors.into(), modes.clone()));
        known.truncate(REMEMBERED);
        modes
    }

    fn new(conductors: &[Conductor]) -> Self {
        let resolutions_m = conductors.iter().map(|conductor| conductor.resolution_m);
        let mut resolution_m = resolutions_m.fold(f64::INFINITY, f64::min);
        let fine = Patterns::new(conductors, resolution_m);
        let resistances = fine.resistances();
        let inductances = fine.inductances(&Patterns::finer_cells(
            conductors,
            resolution_m,
            CELL_REFINEMENT,
        ));
        let (times_s, shapes) = diagonalise(&fine, inductances, &resistances, resolution_m);
        let mut levels = vec![detail_level(&fine, resolution_m, &shapes)];

        // A mode's coarse part is the sum of coarse patterns that is nearest to it in heat.
        let overlaps = multiply(&resistances, &shapes);
        let coarsest_count = Patterns::new(conductors, f64::INFINITY).ids.len();
        let mut pattern_count = fine.ids.len();
        while pattern_count > coarsest_count {
            resolution_m *= LEVEL_RATIO;
            let coarse = Patterns::new(conductors, resolution_m);
            pattern_count = coarse.ids.len();
            let kept = Vec::from_iter(
                coarse
                    .ids
                    .iter()
                    .filter_map(|id| fine.ids.binary_search(id).ok()),
            );
            let mut coarse_shapes = overlaps.select_rows(&kept);
            if let Some(factors) = resistances
                .select_rows(&kept)
                .select_columns(&kept)
                .cholesky()
            {
                factors.solve_mut(&mut coarse_shapes);
                levels.push(detail_level(&coarse, resolution_m, &coarse_shapes));
            }
        }

        let nodes_m = &levels[0].nodes_m;
        let centre_m = nodes_m.iter().sum::<Vec3>() / nodes_m.len() as f64;
        // A mode's flux in a uniform field of one tesla is its moment along that field.
        let [x, y, z] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| {
            levels[0].integrals(
                nodes_m
                    .iter()
                    .map(|node_m| axis.cross(&(node_m - centre_m)) * 0.5),
            )
        });
        Self {
            decay_per_s: times_s.iter().map(|time_s| 1.0 / time_s).collect(),
            moments_m2: (0..times_s.len())
                .map(|mode| Vec3::new(x[mode], y[mode], z[mode]))
                .collect(),
            radius_m: nodes_m
                .iter()
                .map(|node_m| (node_m - centre_m).norm())
                .fold(0.0, f64::max),
            centre_m,
            levels,
        }
    }

    /// Returns how many modes there are.
    pub fn count(&self) -> usize {
        self.decay_per_s.len()
    }

    /// Returns the size of the finest eddy that is followed.
    pub fn resolution_m(&self) -> f64 {
        self.levels[0].resolution_m
    }

    /// Returns the coarsest level whose eddies are no larger than `resolution_m`, or the finest.
    pub(super) fn level_for(&self, resolution_m: f64) -> usize {
        let fine_enough = self
            .levels
            .partition_point(|level| level.resolution_m <= resolution_m);
        fine_enough.saturating_sub(1)
    }
}

fn detail_level(patterns: &Patterns, resolution_m: f64, shapes: &DMatrix<f64>) -> DetailLevel {
    DetailLevel {
        resolution_m,
        nodes_m: patterns.cells.iter().map(|cell| cell.centre_m).collect(),
        elements_m: multiply(&patterns.elements, shapes),
    }
}

/// Solves L·x = τ·R·x. Returns each mode's time constant τ, and its patterns x as a column.
fn diagonalise(
    patterns: &Patterns,
    inductances: DMatrix<f64>,
    resistances: &DMatrix<f64>,
    resolution_m: f64,
) -> (Vec<f64>, DMatrix<f64>) {
    let factors = resistances.clone().cholesky();
    let root = factors
        .expect("patterns that differ give a positive resistance")
        .unpack();
    let mut scaled = inductances;
    root.solve_lower_triangular_mut(&mut scaled);
    scaled.transpose_mut();
    root.solve_lower_triangular_mut(&mut scaled);
    let eigen = scaled.symmetric_eigen();

    // The nodes cannot resolve the patterns' finest wrinkles at an edge or a pole, and may give them
    // any inductance near zero. A sheet's eddy of wavelength λ has τ = μ0·σ·t·λ/(4π).
    let conductances_s = patterns.cells.iter().map(|cell| cell.conductance_s);
    let shortest_s =
        0.01 * MU_0 * conductances_s.fold(f64::INFINITY, f64::min) * resolution_m / TAU;
    let times_s = Vec::from_iter(
        eigen
            .eigenvalues
            .iter()
            .map(|time_s| time_s.max(shortest_s)),
    );
    let mut shapes = eigen.eigenvectors;
    root.tr_solve_lower_triangular_mut(&mut shapes);
    for (mut shape, time_s) in shapes.column_iter_mut().zip(&times_s) {
        shape /= time_s.sqrt();
    }
    (times_s, shapes)
}
