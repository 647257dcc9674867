//! Many pairs of coils, with one in each lane. They are sorted by the nodes that they need, so that neighbours need about as many.

use super::exact::{on_second, source_and_target};
use super::filament::Filament;
use super::loop_field::SeriesReach;
use super::nodes::{MAX_SINGLY, fewest_singly, singly};
use super::wire::{Integrand, Sums, Wire};
use super::{Coil, CoilModel, Coupling, Singular, gap};
use crate::lanes::{Lanes, Lanes3, WIDTH};
use crate::{VectorPath, Wrench};
use std::array::from_fn;
use std::f64::consts::TAU;

/// In place of a count of nodes, for a pair that is taken by itself.
const ALONE: usize = 0;

impl CoilModel {
    /// As [`Self::couple`] for each pair, to within the tolerance. The error has the place of the first that is singular.
    pub fn couple_each(
        self,
        pairs: &[[Coil; 2]],
        tolerance: f64,
    ) -> Result<Vec<Coupling>, (usize, Singular)> {
        let nodes = if self == Self::Exact {
            nodes_of_each(pairs, tolerance)
        } else {
            vec![ALONE; pairs.len()]
        };
        let (mut order, mut couplings) = (
            Vec::from_iter(0..pairs.len()),
            vec![Coupling::default(); pairs.len()],
        );
        // Stable, so that the first singular pair is met first.
        order.sort_by_key(|&place| nodes[place]);
        let (alone, together) =
            order.split_at(order.partition_point(|&place| nodes[place] == ALONE));
        for &place in alone {
            let [a, b] = &pairs[place];
            couplings[place] = self
                .couple(a, b, tolerance)
                .map_err(|cause| (place, cause))?;
        }
        // From the end, so that the group that is not full is the cheapest.
        for group in together.rchunks(WIDTH) {
            let places = from_fn(|lane| group[lane.min(group.len() - 1)]);
            let found = couple_in_lanes(
                places.map(|place| &pairs[place]),
                nodes[places[WIDTH - 1]],
                tolerance,
            );
            for (lane, &place) in group.iter().enumerate() {
                let ([a, b], (force, torque, mutual_h)) = (&pairs[place], &found);
                let on_b = Wrench {
                    force: force.lane(lane),
                    torque: torque.lane(lane),
                };
                couplings[place] = on_second(
                    a,
                    b,
                    Coupling {
                        on_b,
                        mutual_h: Some(mutual_h.0[lane]),
                    },
                );
            }
        }
        Ok(couplings)
    }
}

fn nodes_of_each(pairs: &[[Coil; 2]], tolerance: f64) -> Vec<usize> {
    let (mut nodes, digits) = (vec![ALONE; pairs.len()], (10.0 / tolerance).ln());
    for (pairs, nodes) in pairs.chunks(WIDTH).zip(nodes.chunks_mut(WIDTH)) {
        let (shares, counts) = VectorPath::chosen().run(
            #[inline(always)]
            || {
                let [source, target] =
                    sources_and_targets(from_fn(|lane| &pairs[lane.min(pairs.len() - 1)]));
                let shares = gap::between_shadows(&source, &target) / target.radius_m;
                (shares, fewest_singly(shares, digits))
            },
        );
        for (lane, ([a, b], nodes)) in pairs.iter().zip(nodes).enumerate() {
            let is_plain = a.winding_radius_m + b.winding_radius_m == 0.0
                && shares.0[lane] > gap::NARROW_SHARE;
            if is_plain && counts.0[lane] <= MAX_SINGLY as f64 {
                *nodes = counts.0[lane] as usize;
            }
        }
    }
    nodes
}

#[inline(always)]
fn sources_and_targets(pairs: [&[Coil; 2]; WIDTH]) -> [Filament<Lanes3>; 2] {
    let sides = pairs.map(|[a, b]| source_and_target(a, b));
    [
        Filament::of_each(sides.map(|own| own[0])),
        Filament::of_each(sides.map(|own| own[1])),
    ]
}

/// The force and the torque on each target, and the mutual inductance.
#[inline(never)]
fn couple_in_lanes(
    pairs: [&[Coil; 2]; WIDTH],
    nodes: usize,
    tolerance: f64,
) -> (Lanes3, Lanes3, Lanes) {
    let (path, directions, mut sums) = (VectorPath::chosen(), singly(nodes), Sums::default());
    let wire = path.run(
        #[inline(always)]
        || {
            let [source, target] = sources_and_targets(pairs);
            let [first, second, _] = target.axis.axes_round();
            Wire::new(
                &source,
                &target,
                (first * target.radius_m, second * target.radius_m),
            )
        },
    );
    path.run(
        #[inline(always)]
        || {
            let mut own = Sums::default();
            Integrand::of_each(&wire).sum(
                nodes,
                #[inline(always)]
                |node| {
                    (
                        Lanes::splat(directions[node][0]),
                        Lanes::splat(directions[node][1]),
                    )
                },
                SeriesReach::of(tolerance),
                &mut own,
            );
            sums = own;
        },
    );
    path.run(
        #[inline(always)]
        || {
            wire.coupling(
                &sums,
                Lanes::from_fn(|lane| pairs[lane][0].turns * pairs[lane][1].turns)
                    * (TAU / nodes as f64),
            )
        },
    )
}
