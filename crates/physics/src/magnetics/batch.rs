//! Many pairs of coils, with one in each lane. No lane is then spent on a node that its pair does not need.

use super::exact::{on_second, source_and_target};
use super::loop_field::SeriesReach;
use super::nodes::{MAX_SINGLY, singly};
use super::wire::{Integrand, Sums, Wire};
use super::{Coil, CoilModel, Coupling, Singular, gap};
use crate::VectorPath;
use crate::lanes::{Lanes, WIDTH};
use std::f64::consts::TAU;

/// Pairs that need as many nodes, by their places.
#[derive(Clone, Copy, Default)]
struct Queue {
    places: [usize; WIDTH],
    length: usize,
}

impl CoilModel {
    /// As [`Self::couple`] for each pair, to within the tolerance. The error has the place of the first that is singular.
    pub fn couple_each(self, pairs: &[[Coil; 2]], tolerance: f64) -> Result<Vec<Coupling>, (usize, Singular)> {
        let mut couplings = vec![Coupling::default(); pairs.len()];
        let (mut queues, digits) = ([Queue::default(); MAX_SINGLY + 1], (10.0 / tolerance).ln() as f32);
        for (place, [a, b]) in pairs.iter().enumerate() {
            let is_plain = self == Self::Exact && a.winding_radius_m + b.winding_radius_m == 0.0;
            let share = gap::between_shadows(a, b).filter(|_| is_plain).map(|gap_m| gap_m / a.radius_m.min(b.radius_m));
            // The bound of `Nodes::fewest`, rounded up.
            let nodes = share.map(|share| 5 + (digits / (1.0 + share as f32).ln()) as usize);
            let Some(nodes) = nodes.filter(|own| *own <= MAX_SINGLY) else {
                couplings[place] = self.couple(a, b, tolerance).map_err(|cause| (place, cause))?;
                continue;
            };
            let queue = &mut queues[nodes];
            queue.places[queue.length] = place;
            queue.length += 1;
            if queue.length == WIDTH {
                queue.serve(pairs, nodes, tolerance, &mut couplings);
            }
        }
        for (nodes, queue) in queues.iter_mut().enumerate().filter(|own| own.1.length > 0) {
            let first = queue.places[0];
            queue.places[queue.length..].fill(first);
            queue.serve(pairs, nodes, tolerance, &mut couplings);
        }
        Ok(couplings)
    }
}

impl Queue {
    fn serve(&mut self, pairs: &[[Coil; 2]], nodes: usize, tolerance: f64, couplings: &mut [Coupling]) {
        let wires = self.places.map(|place| {
            let [source, target] = source_and_target(&pairs[place][0], &pairs[place][1]);
            Wire::new(source, target)
        });
        let mut sums = Sums::default();
        sum(&Integrand::of(wires.each_ref()), singly(nodes), SeriesReach::of(tolerance), &mut sums);
        for (lane, (wire, &place)) in wires.iter().zip(&self.places).enumerate() {
            let on_target = wire.coupling(std::array::from_fn(|part| sums[part].0[lane]), TAU / nodes as f64);
            couplings[place] = on_second(&pairs[place][0], &pairs[place][1], on_target);
        }
        self.length = 0;
    }
}

#[inline(never)]
fn sum(integrand: &Integrand, directions: &[[f64; 2]], reach: SeriesReach, sums: &mut Sums) {
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            let mut own = Sums::default();
            integrand.sum(
                directions.len(),
                #[inline(always)]
                |node| (Lanes::splat(directions[node][0]), Lanes::splat(directions[node][1])),
                reach,
                &mut own,
            );
            *sums = own;
        },
    );
}
