//! The far-field multipole summation of the loads among many coils.
//!
//! Coils on one link that share a centre form a cluster. Clusters are stored in blocks, one in each
//! SIMD lane, so that one cluster meets eight others at once. Every far pair of clusters is summed
//! by the expansion in `kernels::multipole`. Pairs that are near are left to the caller.
//!
//! The expansion is that of circular filaments. Any other source joins it as the circle that has
//! its moment, from as far away as the tolerance cannot tell the two apart.

use super::coil::Coil;
use super::kernels::exact::field_in_lanes;
use super::kernels::loop_field::SeriesLimit;
use super::kernels::multipole::{ClusterCoil, ClusterPairs, MultipoleScratch, OrderLimits};
use crate::lanes::{Lanes, Lanes3, WIDTH};
use crate::{Vec3, VectorPath, Wrench};
use std::f64::consts::PI;
use std::ops::Range;

const MAX_COILS_PER_CLUSTER: usize = 3;

/// A source and its circle differ by under this many times the square of its size over the range.
const SHAPE_ERROR: f64 = 40.0;

/// A coil and its current, as the multipole summation is given them.
pub struct MultipoleSource<'a> {
    /// The coil, in world axes.
    pub coil: &'a Coil,
    /// The coil's mean current.
    pub mean_a: f64,
    /// Whether the current is DC. An AC coil is a cluster by itself, with the loads of one ampere.
    pub is_steady: bool,
    /// Whether the coil is on the same link as the one before it, and so may join its cluster.
    pub is_on_previous_link: bool,
}

/// One cluster in each lane.
#[derive(Clone, Copy, Debug, Default)]
struct ClusterBlock {
    centre_m: Lanes3,
    /// The greatest radius of a cluster's coils. One that is no circular filament counts as so much
    /// larger that it is near wherever its shape matters.
    radius_m: Lanes,
    coils: [ClusterCoil; MAX_COILS_PER_CLUSTER],
    mean_ampere_turns: [Lanes; MAX_COILS_PER_CLUSTER],
    /// The number of coils in the block's largest cluster.
    max_coils: usize,
}

/// A force and a torque in each lane.
#[derive(Clone, Copy, Debug, Default)]
struct WrenchLanes {
    force: Lanes3,
    torque: Lanes3,
}

/// Many coils, arranged in clusters for summing their far-field loads and fields.
#[derive(Clone, Debug, Default)]
pub struct MultipoleSummation {
    /// The indices of each cluster's coils.
    clusters: Vec<Range<usize>>,
    blocks: Vec<ClusterBlock>,
    order_limits: OrderLimits,
    tolerance: f64,
}

/// The loads from some of the pairs of a multipole summation, and the scratch for finding them.
/// Threads can share a summation if each has one of these.
#[derive(Clone, Debug, Default)]
pub struct FarFieldLoads {
    /// The load on each coil, about its centre. The whole load of a cluster is on its first coil.
    pub loads: Vec<Wrench>,
    /// The pairs of clusters that were too near, each as the indices of its coils.
    pub near_pairs: Vec<[Range<usize>; 2]>,
    /// For each block, the weights of its clusters' pairs with the present target.
    weights: Vec<Lanes>,
    /// For each block, the loads on its clusters from all the targets so far.
    reactions: Vec<WrenchLanes>,
    /// The load on the present target, still spread over the lanes.
    on_target: WrenchLanes,
    scratch: MultipoleScratch,
}

impl MultipoleSummation {
    /// Replaces the coils of the summation. `tolerance` is the relative error allowed in a load.
    pub fn arrange<'a>(
        &mut self,
        sources: impl Iterator<Item = MultipoleSource<'a>>,
        tolerance: f64,
    ) {
        self.clusters.clear();
        self.blocks.clear();
        let mut min_radius_m = f64::MAX;
        let mut max_radius_m = 0.0;
        // The centre of the last cluster, if further coils may join it.
        let mut open_centre = None;
        for (index, source) in sources.enumerate() {
            let coil = source.coil;
            min_radius_m = coil.radius_m.min(min_radius_m);
            max_radius_m = coil.radius_m.max(max_radius_m);
            let may_cluster = source.is_steady;
            let joins =
                may_cluster && source.is_on_previous_link && open_centre == Some(coil.centre_m);
            open_centre = may_cluster.then_some(coil.centre_m);
            match self.clusters.last_mut() {
                Some(last) if joins && last.len() < MAX_COILS_PER_CLUSTER => last.end += 1,
                _ => self.clusters.push(index..index + 1),
            }
            let cluster = self.clusters.len() - 1;
            let slot = self.clusters[cluster].len() - 1;
            let block = cluster / WIDTH;
            self.blocks.resize_with(block + 1, ClusterBlock::default);
            self.blocks[block].set_coil(cluster % WIDTH, slot, &source, tolerance);
        }
        self.order_limits = OrderLimits::new(tolerance, min_radius_m, max_radius_m);
        self.tolerance = tolerance;
    }

    /// Returns the number of clusters that the coils form.
    pub fn cluster_count(&self) -> usize {
        self.clusters.len()
    }

    /// Sums the loads of the pairs that each of the `targets` makes with the clusters before it.
    ///
    /// `weight` is given the first coils of two clusters, and multiplies their loads. A weight of
    /// zero leaves the pair out.
    pub fn far_loads(
        &self,
        targets: impl Iterator<Item = usize>,
        weight: impl Fn(usize, usize) -> f64,
        result: &mut FarFieldLoads,
    ) {
        let coil_count = self.clusters.last().map_or(0, |last| last.end);
        let block_count = self.blocks.len();
        result.near_pairs.clear();
        result.loads.clear();
        result.loads.resize(coil_count, Wrench::default());
        result.reactions.clear();
        result.reactions.resize(block_count, WrenchLanes::default());
        for target in targets {
            self.weigh_pairs(target, &weight, result);
            self.sum_pairs(target, result);
            result.loads[self.clusters[target].start] = Wrench {
                force: result.on_target.force.sum(),
                torque: result.on_target.torque.sum(),
            };
        }
        for (index, coils) in self.clusters.iter().enumerate() {
            let reaction = &result.reactions[index / WIDTH];
            result.loads[coils.start] += Wrench {
                force: reaction.force.lane(index % WIDTH),
                torque: reaction.torque.lane(index % WIDTH),
            };
        }
    }

    /// Returns the mean field at `point`, in tesla, of the clusters that are more than two of
    /// their radii away. `on_near_coil` is called with the index of every other coil.
    pub fn far_field(&self, point: Vec3, mut on_near_coil: impl FnMut(usize)) -> Vec3 {
        let limit = SeriesLimit::for_tolerance(self.tolerance);
        let mut field = Lanes3::default();
        let sum = &mut field;
        VectorPath::chosen().run(
            #[inline(always)]
            || {
                for (block, clusters) in self.blocks.iter().zip(self.clusters.chunks(WIDTH)) {
                    let mut offset = Lanes3::splat(point) - block.centre_m;
                    let mut is_far = Lanes::splat(1.0);
                    let margin = offset.dot(offset) - block.radius_m * block.radius_m * 4.0;
                    if Lanes::splat(f64::MIN_POSITIVE).has_any_above(margin) {
                        for lane in (0..WIDTH).filter(|&lane| margin.0[lane] < f64::MIN_POSITIVE) {
                            // The spare lanes of the last block have no coils.
                            for coil in clusters.get(lane).cloned().unwrap_or_default() {
                                on_near_coil(coil);
                            }
                            // The lane's field is multiplied by zero, but it must be finite. Any
                            // point off the wires will do.
                            let radii_m = block.coils.iter().map(|coil| coil.radius_m.0[lane]);
                            offset.set_lane(lane, Vec3::repeat(1.0 + radii_m.sum::<f64>()));
                            is_far.0[lane] = 0.0;
                        }
                    }
                    for (coil, ampere_turns) in block.coils().iter().zip(&block.mean_ampere_turns) {
                        let unit_field = field_in_lanes(coil.radius_m, coil.axis, offset, limit);
                        *sum = *sum + unit_field * (*ampere_turns * is_far);
                    }
                }
            },
        );
        field.sum()
    }

    /// Finds the weight of the target's pair with each earlier cluster. A near pair is listed, and
    /// gets a weight of zero.
    fn weigh_pairs(
        &self,
        target: usize,
        weight: &impl Fn(usize, usize) -> f64,
        result: &mut FarFieldLoads,
    ) {
        let target_block = &self.blocks[target / WIDTH];
        let target_coils = &self.clusters[target];
        let centre_m = Lanes3::splat(target_block.centre_m.lane(target % WIDTH));
        let radius_m = target_block.radius_m.0[target % WIDTH];
        let earlier = self.clusters[..target].chunks(WIDTH);
        result.weights.clear();
        for (block, clusters) in self.blocks.iter().zip(earlier) {
            let offset = centre_m - block.centre_m;
            let radii = block.radius_m + radius_m;
            let margins = offset.dot(offset) * self.order_limits.max_size_ratio() - radii * radii;
            let mut weights = Lanes::ZERO;
            for ((coils, margin), slot) in clusters.iter().zip(margins.0).zip(&mut weights.0) {
                if margin > 0.0 {
                    *slot = weight(coils.start, target_coils.start);
                } else {
                    result
                        .near_pairs
                        .push([coils.clone(), target_coils.clone()]);
                }
            }
            result.weights.push(weights);
        }
    }

    /// Sums the loads between the target and each block that has been given weights.
    fn sum_pairs(&self, target: usize, result: &mut FarFieldLoads) {
        let target_block = &self.blocks[target / WIDTH];
        let lane = target % WIDTH;
        let centre_m = Lanes3::splat(target_block.centre_m.lane(lane));
        let radius_m = target_block.radius_m.0[lane];
        let target_coils = target_block.coils.map(|coil| ClusterCoil {
            axis: Lanes3::splat(coil.axis.lane(lane)),
            radius_m: Lanes::splat(coil.radius_m.0[lane]),
            ampere_turns: Lanes::splat(coil.ampere_turns.0[lane]),
        });
        let target_coils = &target_coils[..self.clusters[target].len()];
        let FarFieldLoads {
            weights,
            reactions,
            on_target,
            scratch,
            ..
        } = result;
        *on_target = WrenchLanes::default();
        VectorPath::chosen().run(
            #[inline(always)]
            || {
                let weighted_blocks = self.blocks.iter().zip(&*weights);
                for ((block, &weight), reaction) in weighted_blocks.zip(reactions) {
                    let offset = centre_m - block.centre_m;
                    let range_m = offset.dot(offset).sqrt();
                    let inverse_range = (Lanes::splat(1.0) / range_m).masked_by(weight);
                    let ratio = ((block.radius_m + radius_m) * inverse_range).masked_by(weight);
                    let pairs = ClusterPairs {
                        direction: offset * inverse_range,
                        range_m,
                        inverse_range,
                        coils: [block.coils(), target_coils],
                        weight,
                    };
                    let loads = scratch.loads(&pairs, self.order_limits.order_for(ratio * ratio));
                    reaction.force = reaction.force - loads.force_on_b;
                    reaction.torque = reaction.torque + loads.torque_on_a;
                    on_target.force = on_target.force + loads.force_on_b;
                    on_target.torque = on_target.torque + loads.torque_on_b;
                }
            },
        );
    }
}

impl ClusterBlock {
    /// Stores a source as coil number `slot` of the cluster in that lane.
    #[inline]
    fn set_coil(&mut self, lane: usize, slot: usize, source: &MultipoleSource, tolerance: f64) {
        let mut radius_m = source.coil.radius_m;
        let circle;
        let coil = if source.coil.is_thin_circle() {
            source.coil
        } else {
            // The expansion is used only from twice this radius away.
            radius_m *= if source.coil.winding().is_centrosymmetric() {
                (0.25 * SHAPE_ERROR / tolerance).sqrt()
            } else {
                f64::INFINITY
            };
            circle = circle_like(source.coil);
            &circle
        };
        let current_a = if source.is_steady { source.mean_a } else { 1.0 };
        self.centre_m.set_lane(lane, coil.centre_m);
        self.radius_m.0[lane] = self.radius_m.0[lane].max(radius_m);
        self.mean_ampere_turns[slot].0[lane] = coil.turns * source.mean_a;
        self.max_coils = self.max_coils.max(slot + 1);
        self.coils[slot].axis.set_lane(lane, coil.axis);
        self.coils[slot].radius_m.0[lane] = coil.radius_m;
        self.coils[slot].ampere_turns.0[lane] = coil.turns * current_a;
    }

    /// Returns the slots that any of the block's clusters uses.
    #[inline(always)]
    fn coils(&self) -> &[ClusterCoil] {
        &self.coils[..self.max_coils]
    }
}

/// Returns the circular filament that has a source's centre, radius and moment.
fn circle_like(coil: &Coil) -> Coil {
    let moment = coil.moment();
    let turns = moment.norm() / (PI * coil.radius_m * coil.radius_m);
    Coil {
        centre_m: coil.centre_m,
        axis: moment.try_normalize(0.0).unwrap_or(coil.axis),
        ..Coil::circle(coil.radius_m, turns)
    }
}
