//! The flux and the load between a link's eddy currents and a source, or another link's.
//!
//! Everything is in the frame of the link that has the conductors, and loads are about its origin.

use super::modes::DetailLevel;
use super::{EddyModes, ModeResponse};
use crate::frame::MovingFrame;
use crate::magnetics::coil::{Coil, MU_0};
use crate::magnetics::kernels::exact::filaments;
use crate::magnetics::kernels::field_sample::FieldSample;
use crate::magnetics::kernels::gap::point_gap;
use crate::magnetics::kernels::shaped::{PlacedWinding, element_jacobian};
use crate::magnetics::moving::MovingCoil;
use crate::{Vec3, Wrench};
use nalgebra::{Complex, Matrix6};
use std::f64::consts::PI;

/// The relative error allowed in a source's field at a node. The modes are no better than this.
const FIELD_TOLERANCE: f64 = 1e-4;
/// A source is met with eddies of this share of its distance. Finer ones give under 0.1% of a load.
const RESOLUTION_PER_DISTANCE: f64 = 0.4;
/// Between two conductors, which both smooth the field, this share is enough.
const PAIR_RESOLUTION_PER_DISTANCE: f64 = 1.0;
/// Two conductors meet with no more nodes than this each, if they have such a level.
const MAX_PAIR_NODES: usize = 400;

/// What one ampere in a source gives a link's modes.
#[derive(Clone, Default)]
pub struct SourceCoupling {
    /// The mutual inductance with each mode.
    pub mutuals_h: Vec<f64>,
    /// The rate of each of those, in H/s.
    pub mutual_rates: Vec<f64>,
    /// The length over which the source's field changes, where it is nearest to the conductors.
    pub distance_m: f64,
    level: usize,
    samples: Vec<FieldSample>,
}

impl EddyModes {
    /// Returns the length over which a source's field changes, where it is nearest.
    pub fn distance_m(&self, source: &Coil) -> f64 {
        let from_ball_m = point_gap(source, self.centre_m) - self.radius_m;
        if from_ball_m > self.radius_m {
            return from_ball_m;
        }
        source.smooth_length_m(&self.levels[0].nodes_m)
    }

    /// Returns the moment of a coil together with the eddy currents that it induces at a frequency,
    /// as a phasor over its own. The coil is in the conductors' frame.
    pub fn moment_gain(&self, coil: &Coil, frequency_hz: f64) -> Complex<f64> {
        let coupling = SourceCoupling::new(self, coil, FIELD_TOLERANCE, FieldSample::default());
        let moment = coil.moment();
        // By reciprocity, a mode's moment along the coil's is its flux in a uniform field that way.
        let level = &self.levels[coupling.level];
        let potentials = level
            .nodes_m
            .iter()
            .map(|node_m| 0.5 * moment.cross(node_m));
        let mut gain = Complex::from(1.0);
        for ((along, mutual_h), &decay) in level
            .integrals(potentials)
            .iter()
            .zip(&coupling.mutuals_h)
            .zip(&self.decay_per_s)
        {
            let share = ModeResponse::steady_share(decay, 2.0 * PI * frequency_hz);
            gain -= share * (mutual_h * along / moment.norm_squared());
        }
        gain
    }

    /// Returns the field at a point when the modes carry `currents_a`.
    pub fn field_t(&self, currents_a: &[f64], point_m: Vec3) -> Vec3 {
        let level = &self.levels[0];
        let mut field_t = Vec3::zeros();
        for (node_m, element) in level.nodes_m.iter().zip(level.elements(currents_a)) {
            let offset_m = point_m - node_m;
            field_t +=
                element.cross(&offset_m) / offset_m.norm().max(0.25 * level.resolution_m).powi(3);
        }
        field_t * (MU_0 / (4.0 * PI))
    }
}

impl SourceCoupling {
    /// Couples a source at rest to the modes. `blank` says whether the field's gradient is wanted.
    pub fn new(modes: &EddyModes, source: &Coil, tolerance: f64, blank: FieldSample) -> Self {
        let distance_m = modes.distance_m(source);
        // A tighter tolerance than a simulation's is met with all the detail that there is.
        let level = if tolerance < FIELD_TOLERANCE {
            0
        } else {
            modes.level_for(RESOLUTION_PER_DISTANCE * distance_m)
        };
        let nodes_m = &modes.levels[level].nodes_m;
        // Where the conductors are small for their distance, the field all but cancels over them.
        let tolerance = tolerance * (modes.radius_m / distance_m).min(1.0);
        let mut samples = vec![blank; nodes_m.len()];
        for part in filaments(source, distance_m, tolerance) {
            let winding = PlacedWinding::new(&part);
            for (sum, &node_m) in samples.iter_mut().zip(nodes_m) {
                let sample = winding.sample(node_m, tolerance, blank);
                sum.field_t += sample.field_t;
                sum.potential_t_m += sample.potential_t_m;
                sum.gradient_t_m = sum
                    .gradient_t_m
                    .zip(sample.gradient_t_m)
                    .map(|(a, b)| a + b);
            }
        }
        let potentials = samples.iter().map(|sample| sample.potential_t_m);
        Self {
            mutuals_h: modes.levels[level].integrals(potentials),
            mutual_rates: vec![0.0; modes.count()],
            distance_m,
            level,
            samples,
        }
    }

    /// Couples a source whose motion is given as the conductors' link sees it.
    pub fn moving(modes: &EddyModes, source: &MovingCoil) -> Self {
        let mut coupling = Self::new(modes, &source.coil, FIELD_TOLERANCE, FieldSample::default());
        if source.velocity != Vec3::zeros() || source.omega != Vec3::zeros() {
            let velocity_at = |node_m: Vec3| {
                -source.velocity - source.omega.cross(&(node_m - source.coil.centre_m))
            };
            coupling.mutual_rates = coupling.rates(modes, velocity_at);
        }
        coupling
    }

    /// Returns the rate of each mutual inductance, if the conductors move through the field as
    /// `velocity_at` says.
    pub fn rates(&self, modes: &EddyModes, velocity_at: impl Fn(Vec3) -> Vec3) -> Vec<f64> {
        let level = &modes.levels[self.level];
        let nodes = level.nodes_m.iter().zip(&self.samples);
        level.integrals(nodes.map(|(&node_m, sample)| sample.field_t.cross(&velocity_at(node_m))))
    }

    /// Returns the load on the conductors. `products` has each mode's current times the source's.
    pub fn load(&self, modes: &EddyModes, products: &[f64]) -> Wrench {
        let level = &modes.levels[self.level];
        let mut load = Wrench::default();
        for ((&node_m, element), sample) in level
            .nodes_m
            .iter()
            .zip(level.elements(products))
            .zip(&self.samples)
        {
            load += Wrench::from_force(element.cross(&sample.field_t), node_m);
        }
        load
    }

    /// Returns the derivative of [`Self::load`] by the conductors' pose, at fixed `products`.
    pub fn load_jacobian(&self, modes: &EddyModes, products: &[f64]) -> Matrix6<f64> {
        let level = &modes.levels[self.level];
        let nodes = level
            .nodes_m
            .iter()
            .zip(level.elements(products))
            .zip(&self.samples);
        nodes
            .map(|((&node_m, element), sample)| element_jacobian(node_m, element, sample))
            .sum()
    }
}

/// The conductors of two links, as they lie to each other. All is in the frame of the second.
#[derive(Clone, Default)]
pub struct ConductorPair {
    second_from_first: MovingFrame,
    levels: [usize; 2],
    first_nodes_m: Vec<Vec3>,
    /// μ0/(4π·r), for each node of the second and then each of the first.
    kernel: Vec<f64>,
}

impl ConductorPair {
    /// Couples two links' modes. `second_from_first` is the first link's frame as the second sees it.
    pub fn new(modes: [&EddyModes; 2], second_from_first: MovingFrame) -> Self {
        let between_m = (second_from_first.point(modes[0].centre_m) - modes[1].centre_m).norm();
        let gap_m = between_m - modes[0].radius_m - modes[1].radius_m;
        let levels = modes.map(|modes| {
            let too_fine = modes
                .levels
                .partition_point(|level| level.nodes_m.len() > MAX_PAIR_NODES);
            let wanted = modes.level_for(PAIR_RESOLUTION_PER_DISTANCE * gap_m);
            wanted.max(too_fine).min(modes.levels.len() - 1)
        });
        let [first, second] = [0, 1].map(|side| &modes[side].levels[levels[side]]);
        let first_nodes_m = Vec::from_iter(
            first
                .nodes_m
                .iter()
                .map(|&node_m| second_from_first.point(node_m)),
        );
        // A node stands for a patch, whose potential stays finite as another comes near.
        let patch_m = 0.25 * first.resolution_m.min(second.resolution_m);
        let mut nearest_m = f64::INFINITY;
        let mut kernel = Vec::with_capacity(first_nodes_m.len() * second.nodes_m.len());
        for target_m in &second.nodes_m {
            for source_m in &first_nodes_m {
                let range_m = (target_m - source_m).norm().max(patch_m);
                nearest_m = nearest_m.min(range_m);
                kernel.push(MU_0 / (4.0 * PI * range_m));
            }
        }
        Self {
            second_from_first,
            levels,
            first_nodes_m,
            kernel,
        }
    }

    fn levels<'a>(&self, modes: [&'a EddyModes; 2]) -> [&'a DetailLevel; 2] {
        [0, 1].map(|side| &modes[side].levels[self.levels[side]])
    }

    /// Returns the flux through each mode of the `target` side, 0 or 1, from the other's currents.
    pub fn fluxes_wb(&self, modes: [&EddyModes; 2], target: usize, currents_a: &[f64]) -> Vec<f64> {
        let levels = self.levels(modes);
        let elements = levels[1 - target].elements(currents_a);
        let rows = self.kernel.chunks_exact(self.first_nodes_m.len());
        let axes = self.second_from_first.axes;
        if target == 1 {
            let potential = |row: &[f64]| {
                axes * row
                    .iter()
                    .zip(&elements)
                    .map(|(&factor, element)| element * factor)
                    .sum::<Vec3>()
            };
            return levels[1].integrals(rows.map(potential));
        }
        let mut potentials = vec![Vec3::zeros(); self.first_nodes_m.len()];
        for (row, element) in rows.zip(&elements) {
            for (potential, &factor) in potentials.iter_mut().zip(row) {
                *potential += element * factor;
            }
        }
        levels[0].integrals(potentials.iter().map(|potential| axes.tr_mul(potential)))
    }

    /// Returns the load on the second, as the derivative of the energy that the two currents share.
    pub fn load(&self, modes: [&EddyModes; 2], currents_a: [&[f64]; 2]) -> Wrench {
        let levels = self.levels(modes);
        let mut sources = levels[0].elements(currents_a[0]);
        for element in &mut sources {
            *element = self.second_from_first.axes * *element;
        }
        let rows = self.kernel.chunks_exact(sources.len());
        let per_kernel = (4.0 * PI / MU_0).powi(2);
        let mut load = Wrench::default();
        for ((row, &node_m), element) in rows
            .zip(&levels[1].nodes_m)
            .zip(levels[1].elements(currents_a[1]))
        {
            let mut force = Vec3::zeros();
            let mut potential = Vec3::zeros();
            for ((&factor, source_m), source) in row.iter().zip(&self.first_nodes_m).zip(&sources) {
                force += (source_m - node_m) * (source.dot(&element) * factor.powi(3));
                potential += source * factor;
            }
            load += Wrench::from_force(force * per_kernel, node_m);
            load.torque += element.cross(&potential);
        }
        load
    }
}
