//! Many coils, laid out so that eight are met at once. Pairs that are near, or thick, are left to the caller.

use super::Coil;
use super::exact::field_of_loops;
use super::loop_field::SeriesReach;
use super::multipole::{FarPairs, Reaches, Series};
use crate::lanes::{Lanes, Lanes3, WIDTH};
use crate::{Vec3, VectorPath, Wrench};

#[derive(Clone, Copy, Default)]
struct Block {
    centre_m: Lanes3,
    axis: Lanes3,
    radius_m: Lanes,
    turns: Lanes,
    /// Infinite for a thick winding, so that it is never far.
    size_m: Lanes,
}

pub struct Crowd {
    count: usize,
    blocks: Vec<Block>,
    reaches: Reaches,
    tolerance: f64,
}

impl Crowd {
    pub fn new<'a>(coils: impl ExactSizeIterator<Item = &'a Coil>, tolerance: f64) -> Self {
        let (count, mut blocks) = (coils.len(), vec![Block::default(); coils.len().div_ceil(WIDTH)]);
        let mut radii_m = [f64::MAX, 0.0];
        for (index, coil) in coils.enumerate() {
            radii_m = [coil.radius_m.min(radii_m[0]), coil.radius_m.max(radii_m[1])];
            let (block, lane) = (&mut blocks[index / WIDTH], index % WIDTH);
            block.centre_m.set_lane(lane, coil.centre_m);
            block.axis.set_lane(lane, coil.axis);
            (block.radius_m.0[lane], block.turns.0[lane]) = (coil.radius_m, coil.turns);
            block.size_m.0[lane] = if coil.winding_radius_m > 0.0 { f64::INFINITY } else { coil.radius_m };
        }
        Self { count, blocks, reaches: Reaches::of(tolerance, radii_m), tolerance }
    }

    /// On every coil about its centre, of the far pairs that each of `targets` makes with those before it. `product` is that
    /// of two's currents, and `near` is told of the other pairs.
    pub fn far_loads(
        &self,
        targets: impl Iterator<Item = usize>,
        product: impl Fn(usize, usize) -> f64,
        mut near: impl FnMut(usize, usize),
    ) -> Vec<Wrench> {
        let (mut loads, mut series) = (vec![Wrench::default(); self.count], Series::new());
        let mut reactions = vec![[Lanes3::default(); 2]; self.blocks.len()];
        let mut weights = Vec::with_capacity(self.blocks.len());
        for b in targets {
            let (own, lane) = (&self.blocks[b / WIDTH], b % WIDTH);
            let (centre_m, size_m, widest) = (own.centre_m.lane(lane), own.size_m.0[lane], self.reaches.widest());
            weights.clear();
            weights.extend(self.blocks[..b.div_ceil(WIDTH)].iter().enumerate().map(|(place, block)| {
                let (offset, sizes) = (Lanes3::splat(centre_m) - block.centre_m, block.size_m + size_m);
                let room = offset.dot(offset) * widest - sizes * sizes;
                Lanes::from_fn(
                    #[inline(always)]
                    |lane| match place * WIDTH + lane {
                        a if a >= b => 0.0,
                        a if room.0[lane] > 0.0 => product(a, b),
                        a => {
                            near(a, b);
                            0.0
                        }
                    },
                )
            }));
            let mut on_b = [Lanes3::default(); 2];
            VectorPath::chosen().run(
                #[inline(always)]
                || self.meet(own, lane, &weights, &mut series, &mut reactions, &mut on_b),
            );
            loads[b] = Wrench { force: on_b[0].sum(), torque: on_b[1].sum() };
        }
        for (index, load) in loads.iter_mut().enumerate() {
            let [force, torque] = &reactions[index / WIDTH];
            *load += Wrench { force: force.lane(index % WIDTH), torque: torque.lane(index % WIDTH) };
        }
        loads
    }

    /// Of the thin coils that lie well away from `point`. `near` is told of the others.
    pub fn far_field(&self, point: Vec3, amperes: &[f64], mut near: impl FnMut(usize)) -> Vec3 {
        let (reach, mut field) = (SeriesReach::of(self.tolerance), Lanes3::default());
        let sum = &mut field;
        VectorPath::chosen().run(
            #[inline(always)]
            || {
                for (place, (block, amperes)) in self.blocks.iter().zip(amperes.chunks(WIDTH)).enumerate() {
                    let (mut offset, mut currents) = (Lanes3::splat(point) - block.centre_m, Lanes::ZERO);
                    currents.0[..amperes.len()].copy_from_slice(amperes);
                    let room = offset.dot(offset) - block.size_m * block.size_m * 4.0;
                    if Lanes::splat(f64::MIN_POSITIVE).has_any_above(room) {
                        for lane in (0..WIDTH).filter(|&lane| room.0[lane] < f64::MIN_POSITIVE) {
                            amperes.get(lane).into_iter().for_each(|_| near(place * WIDTH + lane));
                            // Anywhere off the wire will do, with no current.
                            offset.set_lane(lane, Vec3::repeat(1.0 + block.radius_m.0[lane]));
                            currents.0[lane] = 0.0;
                        }
                    }
                    *sum = *sum + field_of_loops(block.radius_m, block.axis, offset, reach) * (currents * block.turns);
                }
            },
        );
        field.sum()
    }

    /// The coil in that lane of `own`, with each block that has weights. A weight of zero leaves a pair out.
    #[inline(always)]
    fn meet(
        &self,
        own: &Block,
        lane: usize,
        weights: &[Lanes],
        series: &mut Series,
        reactions: &mut [[Lanes3; 2]],
        on_own: &mut [Lanes3; 2],
    ) {
        let (centre_m, axis) = (Lanes3::splat(own.centre_m.lane(lane)), Lanes3::splat(own.axis.lane(lane)));
        let (radius_m, turns) = (own.radius_m.0[lane], own.turns.0[lane]);
        for ((block, weight), reaction) in self.blocks.iter().zip(weights).zip(reactions) {
            let offset = centre_m - block.centre_m;
            let range_m = offset.dot(offset).sqrt();
            let inverse = Lanes::splat(1.0) / range_m;
            let over_range = Lanes::from_fn(
                #[inline(always)]
                |lane| if weight.0[lane] == 0.0 { 0.0 } else { inverse.0[lane] },
            );
            let [of_a, of_b] = [block.radius_m * over_range, over_range * radius_m];
            let pairs = FarPairs {
                line: offset * over_range,
                range_m,
                axes: [block.axis, axis],
                sizes: [of_a * of_a, of_b * of_b],
                strength: *weight * block.turns * turns,
            };
            let loads = series.loads(&pairs, self.reaches.order_for((of_a + of_b) * (of_a + of_b)));
            *reaction = [reaction[0] - loads.force_on_b, reaction[1] + loads.torques[0]];
            *on_own = [on_own[0] + loads.force_on_b, on_own[1] + loads.torques[1]];
        }
    }
}
