//! Finite loops: one coil's exact field, integrated round the other.

use super::loop_field::{LoopField, Means, SeriesReach, loop_field};
use super::nodes::{Directions, Nodes};
use super::{Coil, Coupling};
use crate::lanes::{Lanes, Lanes3};
use crate::{Vec3, VectorPath, Wrench};
use std::f64::consts::TAU;

/// √⅔: how far out in a winding its outer filaments lie.
const FILAMENT_SHARE: f64 = 0.816_496_580_927_726;
const CROSSING_NODES: Nodes = Nodes { blocks: 32 };

/// `gap_m` is a positive lower bound on the distance between the windings.
pub fn couple(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    let thickness_m = a.winding_radius_m + b.winding_radius_m;
    if thickness_m == 0.0 {
        return couple_filaments(a, b, gap_m, tolerance);
    }
    let (gap_m, mut on_b, mut mutual_h) = (gap_m + (1.0 - FILAMENT_SHARE) * thickness_m, Wrench::default(), 0.0);
    for (source, target) in filaments(a).flat_map(|source| filaments(b).map(move |target| (source, target))) {
        let part = couple_filaments(&source, &target, gap_m, tolerance);
        on_b += part.on_b.shifted(b.centre_m - target.centre_m);
        mutual_h += part.mutual_h.unwrap_or_default();
    }
    Coupling { on_b, mutual_h: Some(mutual_h) }
}

pub fn field(coil: &Coil, point: Vec3) -> Vec3 {
    // One filament in each lane.
    let (mut offset, mut radius, mut turns) =
        (Lanes3::splat(point - coil.centre_m), Lanes::splat(coil.radius_m), Lanes::ZERO);
    for (lane, own) in filaments(coil).enumerate() {
        offset.set_lane(lane, point - own.centre_m);
        (radius.0[lane], turns.0[lane]) = (own.radius_m, own.turns);
    }
    let axis = Lanes3::splat(coil.axis);
    VectorPath::chosen().run(
        #[inline(always)]
        || (field_of_loops(radius, axis, offset, SeriesReach::TO_ROUNDING) * turns).sum(),
    )
}

/// Per ampere-turn, at `offset` from their centres.
#[inline(always)]
pub fn field_of_loops(radius: Lanes, axis: Lanes3, offset: Lanes3, reach: SeriesReach) -> Lanes3 {
    let x = offset.dot(axis);
    let field = loop_field(radius * radius, x, offset.dot(offset), reach);
    axis * field.axial_t + (offset - axis * x) * field.radial_t_per_m
}

/// Neumann's integral, with the wires kept a winding's geometric mean distance apart, or 1% of the radius.
pub fn mutual_through_crossing(source: &Coil, target: &Coil) -> f64 {
    let apart_m = (0.7788 * source.winding_radius_m.max(target.winding_radius_m)).max(0.01 * target.radius_m);
    let (wire, radius_squared) = (Wire::new(source, target), Lanes::splat(source.radius_m.powi(2)));
    let flux = |block: usize| {
        let directions = CROSSING_NODES.directions(block);
        let (x, range_squared) = (wire.x.at(directions), wire.range_squared.at(directions) + apart_m * apart_m);
        let field =
            loop_field(radius_squared, (x * x + apart_m * apart_m).sqrt(), range_squared, SeriesReach::TO_ROUNDING);
        (field.potential_t * wire.sweep.at(directions)).sum()
    };
    (0..CROSSING_NODES.blocks).map(flux).sum::<f64>() * source.turns * target.turns * CROSSING_NODES.spacing()
}

/// A rule of degree five for the mean over a round section: its middle, and six more round that.
fn filaments(coil: &Coil) -> impl Iterator<Item = Coil> {
    let (is_thick, thin) = (coil.winding_radius_m > 0.0, Coil { winding_radius_m: 0.0, ..*coil });
    let outer = (0..if is_thick { 6 } else { 0 }).map(move |sixth| {
        let (sine, cosine) = (TAU * f64::from(sixth) / 6.0).sin_cos();
        let out_m = FILAMENT_SHARE * coil.winding_radius_m;
        let (centre_m, radius_m) = (thin.centre_m + thin.axis * (out_m * sine), thin.radius_m + out_m * cosine);
        Coil { centre_m, radius_m, turns: thin.turns / 8.0, ..thin }
    });
    outer.chain([Coil { turns: if is_thick { thin.turns / 4.0 } else { thin.turns }, ..thin }])
}

fn couple_filaments(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    if b.radius_m <= a.radius_m {
        return integrate(a, b, gap_m, tolerance);
    }
    // The smaller coil needs fewer nodes; the load on the larger is the reaction.
    let Coupling { on_b: on_a, mutual_h } = integrate(b, a, gap_m, tolerance);
    Coupling { on_b: (on_a * -1.0).shifted(b.centre_m - a.centre_m), mutual_h }
}

/// A mean, and multiples of the cosine and the sine of the angle round the target.
#[derive(Clone, Copy)]
struct Harmonic([f64; 3]);

impl Harmonic {
    #[inline(always)]
    fn swing(self, (cosine, sine): Directions) -> Lanes {
        cosine * self.0[1] + sine * self.0[2]
    }

    #[inline(always)]
    fn at(self, directions: Directions) -> Lanes {
        self.swing(directions) + self.0[0]
    }
}

/// The target's wire, as the source sees it.
struct Wire {
    offset: Vec3,
    arms: (Vec3, Vec3),
    x: Harmonic,
    range_squared: Harmonic,
    /// Twice the area that it sweeps round the source's axis, per radian.
    sweep: Harmonic,
}

impl Wire {
    #[inline(always)]
    fn means(&self, source_radius_squared: Lanes, directions: Directions, reach: SeriesReach) -> Means {
        Means::new(source_radius_squared, self.x.at(directions), self.range_squared.at(directions), reach)
    }

    #[inline(always)]
    fn new(source: &Coil, target: &Coil) -> Self {
        let (offset, arms @ (first, second)) = (target.centre_m - source.centre_m, target.arms());
        let (axis, round, b2) = (source.axis, source.axis.cross(&offset), target.radius_m * target.radius_m);
        Self {
            offset,
            arms,
            x: Harmonic([offset.dot(&axis), first.dot(&axis), second.dot(&axis)]),
            range_squared: Harmonic([offset.dot(&offset) + b2, 2.0 * first.dot(&offset), 2.0 * second.dot(&offset)]),
            sweep: Harmonic([b2 * axis.dot(&target.axis), round.dot(&second), -round.dot(&first)]),
        }
    }
}

/// The field is a multiple of the source's axis and one of the way from its centre, so that the cross products can wait
/// until those multiples have been summed.
fn integrate(source: &Coil, target: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            let (nodes, reach) = (Nodes::fewest(target.radius_m, gap_m, tolerance), SeriesReach::of(tolerance));
            let (wire, a2, b2) =
                (Wire::new(source, target), Lanes::splat(source.radius_m.powi(2)), target.radius_m.powi(2));
            let mut sums = [Lanes::ZERO; 8];
            let mut ahead = wire.means(a2, nodes.directions(0), reach);
            for block in 0..nodes.blocks {
                // The next block's roots are taken while this one's products are.
                let means = ahead;
                if block + 1 < nodes.blocks {
                    ahead = wire.means(a2, nodes.directions(block + 1), reach);
                }
                let directions @ (cosine, sine) = nodes.directions(block);
                let (x_swing, range_swing) = (wire.x.swing(directions), wire.range_squared.swing(directions));
                let (x, LoopField { axial_t, radial_t_per_m: of_way, potential_t }) =
                    (x_swing + wire.x.0[0], means.field(a2));
                let of_axis = axial_t - of_way * x;
                let outward = of_axis * x_swing + of_way * (range_swing * 0.5 + b2);
                let flux = potential_t * wire.sweep.at(directions);
                let parts = [
                    of_axis * cosine,
                    of_axis * sine,
                    of_way * cosine,
                    of_way * sine,
                    outward * cosine,
                    outward * sine,
                    of_way,
                    flux,
                ];
                for (sum, part) in sums.iter_mut().zip(parts) {
                    *sum = *sum + part;
                }
            }
            conclude(source, target, &wire, nodes, &sums)
        },
    )
}

/// It is not inlined, since a loop's sums are kept in vectors only if they end by being stored.
#[inline(never)]
fn conclude(source: &Coil, target: &Coil, wire: &Wire, nodes: Nodes, sums: &[Lanes; 8]) -> Coupling {
    let along_wire = |first: usize| wire.arms.1 * sums[first].sum() - wire.arms.0 * sums[first + 1].sum();
    let force = along_wire(0).cross(&source.axis) + along_wire(2).cross(&wire.offset)
        - target.axis * (target.radius_m.powi(2) * sums[6].sum());
    let scale = source.turns * target.turns * nodes.spacing();
    Coupling { on_b: Wrench { force, torque: along_wire(4) } * scale, mutual_h: Some(sums[7].sum() * scale) }
}
