//! The exact coupling of many pairs of thin coils, with one pair in each SIMD lane.
//!
//! The integrals are those of [`super::line_integral`]. All lanes of a group use the same number of
//! quadrature nodes, so pairs are grouped with others that need about as many.

use super::exact::{coupling_on_b, source_and_target};
use super::filament::Filament;
use super::gap;
use super::line_integral::{Integrand, LineIntegral, LoopLoad, NodeSums};
use super::loop_field::SeriesLimit;
use super::quadrature::{MAX_NODES_PER_LANE, NodeAngles, node_table, nodes_per_lane};
use crate::lanes::{Lanes, Lanes3, WIDTH};
use crate::magnetics::coil::{Coil, CoilCoupling};
use crate::{VectorPath, Wrench};
use std::array::from_fn;
use std::f64::consts::TAU;

/// The node count that marks a pair as too near or too thick to be batched.
pub const UNBATCHED: usize = 0;

/// Returns the number of quadrature nodes that each pair needs, or [`UNBATCHED`].
pub fn node_counts(pairs: &[[Coil; 2]], tolerance: f64) -> Vec<usize> {
    let mut counts = vec![UNBATCHED; pairs.len()];
    let log_accuracy = (10.0 / tolerance).ln();
    for (group, group_counts) in pairs.chunks(WIDTH).zip(counts.chunks_mut(WIDTH)) {
        let (gap_over_radius, needed) = VectorPath::chosen().run(
            #[inline(always)]
            || {
                let padded = from_fn(|lane| &group[lane.min(group.len() - 1)]);
                let [source, target] = sources_and_targets(padded);
                let ratio = gap::projected_gap(&source, &target) / target.radius_m;
                (ratio, nodes_per_lane(ratio, log_accuracy))
            },
        );
        for (lane, ([a, b], count)) in group.iter().zip(group_counts).enumerate() {
            let is_thin = a.is_thin_circle() && b.is_thin_circle();
            let is_apart = gap_over_radius.0[lane] > gap::MIN_PROJECTED_GAP;
            if is_thin && is_apart && needed.0[lane] <= MAX_NODES_PER_LANE as f64 {
                *count = needed.0[lane] as usize;
            }
        }
    }
    counts
}

/// Writes the couplings of the pairs at `indices`, which must be sorted by rising node count.
#[inline]
pub fn couple(
    pairs: &[[Coil; 2]],
    indices: &[usize],
    node_counts: &[usize],
    tolerance: f64,
    couplings: &mut [CoilCoupling],
) {
    // Groups are cut from the end, so that the one that is not full is the cheapest.
    for group in indices.rchunks(WIDTH) {
        let padded = from_fn(|lane| group[lane.min(group.len() - 1)]);
        let node_count = node_counts[padded[WIDTH - 1]];
        let loads = couple_group(padded.map(|index| &pairs[index]), node_count, tolerance);
        for (lane, &index) in group.iter().enumerate() {
            let [a, b] = &pairs[index];
            let on_b = Wrench {
                force: loads.force.lane(lane),
                torque: loads.torque.lane(lane),
            };
            let mutual_h = Some(loads.mutual_h.0[lane]);
            couplings[index] = coupling_on_b(a, b, CoilCoupling { on_b, mutual_h });
        }
    }
}

#[inline(always)]
fn sources_and_targets(pairs: [&[Coil; 2]; WIDTH]) -> [Filament<Lanes3>; 2] {
    let ordered = pairs.map(|[a, b]| source_and_target(a, b));
    [
        Filament::from_coils(ordered.map(|[source, _]| source)),
        Filament::from_coils(ordered.map(|[_, target]| target)),
    ]
}

/// Returns the load on the target of each lane's pair, and the pair's mutual inductance.
#[inline(never)]
fn couple_group(pairs: [&[Coil; 2]; WIDTH], node_count: usize, tolerance: f64) -> LoopLoad<Lanes3> {
    let path = VectorPath::chosen();
    let table = node_table(node_count);
    let mut sums = NodeSums::default();
    let integral = path.run(
        #[inline(always)]
        || {
            let [source, target] = sources_and_targets(pairs);
            let [first, second, _] = target.axis.orthonormal_basis();
            let spokes = [first * target.radius_m, second * target.radius_m];
            LineIntegral::new(&source, &target, spokes)
        },
    );
    path.run(
        #[inline(always)]
        || {
            let mut running_sums = NodeSums::default();
            Integrand::from_lanes(&integral).sum(
                node_count,
                #[inline(always)]
                |node| NodeAngles {
                    cos: Lanes::splat(table[node][0]),
                    sin: Lanes::splat(table[node][1]),
                },
                SeriesLimit::for_tolerance(tolerance),
                &mut running_sums,
            );
            sums = running_sums;
        },
    );
    path.run(
        #[inline(always)]
        || {
            let turns = Lanes::from_fn(|lane| pairs[lane][0].turns * pairs[lane][1].turns);
            integral.load(&sums, turns * (TAU / node_count as f64))
        },
    )
}
