//! Many coils, gathered into clusters that share a centre and laid out so that eight clusters are met at once. Pairs that are
//! near, or thick, are left to the caller.

use super::Coil;
use super::exact::field_of_loops;
use super::loop_field::SeriesReach;
use super::multipole::{FarPairs, Member, Reaches, Series};
use crate::lanes::{Lanes, Lanes3, WIDTH};
use crate::{Vec3, VectorPath, Wrench};
use std::ops::Range;

const MAX_MEMBERS: usize = 3;

/// A coil as a crowd takes it.
pub struct Energised<'a> {
    pub coil: &'a Coil,
    pub mean_a: f64,
    /// If not, it is a cluster of its own, whose loads are those of one ampere.
    pub is_steady: bool,
    /// It is on the same link as the one before.
    pub may_join: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Block {
    centre_m: Lanes3,
    /// The greatest radius. It is infinite for a thick winding, so that it is never far.
    size_m: Lanes,
    members: [Member; MAX_MEMBERS],
    mean_ampere_turns: [Lanes; MAX_MEMBERS],
    most_members: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Crowd {
    /// The coils of each.
    clusters: Vec<Range<usize>>,
    blocks: Vec<Block>,
    reaches: Reaches,
    tolerance: f64,
}

/// The loads that some of a crowd's pairs give, and room to find them in.
#[derive(Clone, Debug, Default)]
pub struct FarShare {
    /// By coil, about its centre. A cluster's is on its first.
    pub loads: Vec<Wrench>,
    /// The coils of the pairs of clusters that were left out.
    pub near: Vec<[Range<usize>; 2]>,
    weights: Vec<Lanes>,
    reactions: Vec<[Lanes3; 2]>,
    on_target: [Lanes3; 2],
    series: Series,
}

impl Crowd {
    pub fn arrange<'a>(&mut self, coils: impl Iterator<Item = Energised<'a>>, tolerance: f64) {
        self.clusters.clear();
        self.blocks.clear();
        let (mut radii_m, mut open_centre) = ([f64::MAX, 0.0], None);
        for (
            index,
            Energised {
                coil,
                mean_a,
                is_steady,
                may_join,
            },
        ) in coils.enumerate()
        {
            radii_m = [coil.radius_m.min(radii_m[0]), coil.radius_m.max(radii_m[1])];
            let (is_thin, before) = (coil.winding_radius_m == 0.0, open_centre);
            open_centre = Some(coil.centre_m).filter(|_| is_steady && is_thin);
            let joins = may_join && open_centre.is_some() && open_centre == before;
            match self
                .clusters
                .last_mut()
                .filter(|own| joins && own.len() < MAX_MEMBERS)
            {
                Some(cluster) => cluster.end += 1,
                None => self.clusters.push(index..index + 1),
            }
            let cluster = self.clusters.len() - 1;
            self.blocks.resize_with(cluster / WIDTH + 1, Block::default);
            let (block, lane, place) = (
                &mut self.blocks[cluster / WIDTH],
                cluster % WIDTH,
                self.clusters[cluster].len() - 1,
            );
            block.centre_m.set_lane(lane, coil.centre_m);
            block.size_m.0[lane] = block.size_m.0[lane].max(if is_thin {
                coil.radius_m
            } else {
                f64::INFINITY
            });
            block.mean_ampere_turns[place].0[lane] = coil.turns * mean_a;
            block.most_members = block.most_members.max(place + 1);
            let member = &mut block.members[place];
            member.axis.set_lane(lane, coil.axis);
            member.radius_m.0[lane] = coil.radius_m;
            member.ampere_turns.0[lane] = coil.turns * if is_steady { mean_a } else { 1.0 };
        }
        (self.reaches, self.tolerance) = (Reaches::of(tolerance, radii_m), tolerance);
    }

    pub fn cluster_count(&self) -> usize {
        self.clusters.len()
    }

    /// Of the pairs that each of the `targets` makes with the clusters before it. `weight` is given the first coils of two
    /// clusters, and multiplies their loads.
    pub fn far_loads(
        &self,
        targets: impl Iterator<Item = usize>,
        weight: impl Fn(usize, usize) -> f64,
        share: &mut FarShare,
    ) {
        share.near.clear();
        share.loads.clear();
        share.loads.resize(
            self.clusters.last().map_or(0, |own| own.end),
            Wrench::default(),
        );
        share.reactions.clear();
        share
            .reactions
            .resize(self.blocks.len(), Default::default());
        for target in targets {
            self.weigh(target, &weight, share);
            self.meet(target, share);
            let [force, torque] = share.on_target.map(Lanes3::sum);
            share.loads[self.clusters[target].start] = Wrench { force, torque };
        }
        for (index, coils) in self.clusters.iter().enumerate() {
            let [force, torque] = &share.reactions[index / WIDTH];
            share.loads[coils.start] += Wrench {
                force: force.lane(index % WIDTH),
                torque: torque.lane(index % WIDTH),
            };
        }
    }

    /// The mean field of the thin coils that lie well away from `point`. `near` is told of the others.
    pub fn far_field(&self, point: Vec3, mut near: impl FnMut(usize)) -> Vec3 {
        let (reach, mut field) = (SeriesReach::of(self.tolerance), Lanes3::default());
        let sum = &mut field;
        VectorPath::chosen().run(
            #[inline(always)]
            || {
                for (block, clusters) in self.blocks.iter().zip(self.clusters.chunks(WIDTH)) {
                    let (mut offset, mut is_far) =
                        (Lanes3::splat(point) - block.centre_m, Lanes::splat(1.0));
                    let room = offset.dot(offset) - block.size_m * block.size_m * 4.0;
                    if Lanes::splat(f64::MIN_POSITIVE).has_any_above(room) {
                        for lane in (0..WIDTH).filter(|&lane| room.0[lane] < f64::MIN_POSITIVE) {
                            clusters
                                .get(lane)
                                .cloned()
                                .into_iter()
                                .flatten()
                                .for_each(&mut near);
                            // Anywhere off the wires will do, with no current.
                            let radii_m = block.members.iter().map(|own| own.radius_m.0[lane]);
                            offset.set_lane(lane, Vec3::repeat(1.0 + radii_m.sum::<f64>()));
                            is_far.0[lane] = 0.0;
                        }
                    }
                    for (member, ampere_turns) in
                        block.members().iter().zip(&block.mean_ampere_turns)
                    {
                        *sum = *sum
                            + field_of_loops(member.radius_m, member.axis, offset, reach)
                                * (*ampere_turns * is_far);
                    }
                }
            },
        );
        field.sum()
    }

    /// A weight of zero leaves a pair out.
    fn weigh(&self, target: usize, weight: &impl Fn(usize, usize) -> f64, share: &mut FarShare) {
        let (own, lane, coils) = (
            &self.blocks[target / WIDTH],
            target % WIDTH,
            &self.clusters[target],
        );
        let (centre_m, size_m) = (Lanes3::splat(own.centre_m.lane(lane)), own.size_m.0[lane]);
        share.weights.clear();
        for (block, clusters) in self
            .blocks
            .iter()
            .zip(self.clusters[..target].chunks(WIDTH))
        {
            let (offset, sizes) = (centre_m - block.centre_m, block.size_m + size_m);
            let (room, mut weights) = (
                offset.dot(offset) * self.reaches.widest() - sizes * sizes,
                Lanes::ZERO,
            );
            for ((other, room), own) in clusters.iter().zip(room.0).zip(&mut weights.0) {
                if room > 0.0 {
                    *own = weight(other.start, coils.start);
                } else {
                    share.near.push([other.clone(), coils.clone()]);
                }
            }
            share.weights.push(weights);
        }
    }

    /// One cluster, with each block that has weights.
    fn meet(
        &self,
        target: usize,
        FarShare {
            weights,
            reactions,
            on_target,
            series,
            ..
        }: &mut FarShare,
    ) {
        let (own, lane) = (&self.blocks[target / WIDTH], target % WIDTH);
        let (centre_m, size_m) = (Lanes3::splat(own.centre_m.lane(lane)), own.size_m.0[lane]);
        let members = own.members.map(|member| Member {
            axis: Lanes3::splat(member.axis.lane(lane)),
            radius_m: Lanes::splat(member.radius_m.0[lane]),
            ampere_turns: Lanes::splat(member.ampere_turns.0[lane]),
        });
        let members = &members[..self.clusters[target].len()];
        *on_target = Default::default();
        VectorPath::chosen().run(
            #[inline(always)]
            || {
                for ((block, &weight), reaction) in self.blocks.iter().zip(&*weights).zip(reactions)
                {
                    let offset = centre_m - block.centre_m;
                    let range_m = offset.dot(offset).sqrt();
                    let over_range = (Lanes::splat(1.0) / range_m).unless_zero(weight);
                    let ratio = ((block.size_m + size_m) * over_range).unless_zero(weight);
                    let (line, members) = (offset * over_range, [block.members(), members]);
                    let pairs = FarPairs {
                        line,
                        range_m,
                        over_range,
                        members,
                        weight,
                    };
                    let loads = series.loads(&pairs, self.reaches.order_for(ratio * ratio));
                    *reaction = [
                        reaction[0] - loads.force_on_b,
                        reaction[1] + loads.torques[0],
                    ];
                    *on_target = [
                        on_target[0] + loads.force_on_b,
                        on_target[1] + loads.torques[1],
                    ];
                }
            },
        );
    }
}

impl Block {
    #[inline(always)]
    fn members(&self) -> &[Member] {
        &self.members[..self.most_members]
    }
}
