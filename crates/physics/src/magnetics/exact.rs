//! Finite loops: one coil's exact field, integrated round the other.

use super::filament::Filament;
use super::loop_field::{SeriesReach, loop_field};
use super::nodes::Nodes;
use super::wire::{Integrand, Sums, Wire};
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
    let (gap_m, mut on_b, mut mutual_h) = (
        gap_m + (1.0 - FILAMENT_SHARE) * thickness_m,
        Wrench::default(),
        0.0,
    );
    for (source, target) in
        filaments(a).flat_map(|source| filaments(b).map(move |target| (source, target)))
    {
        let part = couple_filaments(&source, &target, gap_m, tolerance);
        on_b += part.on_b.shifted(b.centre_m - target.centre_m);
        mutual_h += part.mutual_h.unwrap_or_default();
    }
    Coupling {
        on_b,
        mutual_h: Some(mutual_h),
    }
}

pub fn field(coil: &Coil, point: Vec3) -> Vec3 {
    // One filament in each lane.
    let (mut offset, mut radius, mut turns) = (
        Lanes3::splat(point - coil.centre_m),
        Lanes::splat(coil.radius_m),
        Lanes::ZERO,
    );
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
    let apart_m =
        (0.7788 * source.winding_radius_m.max(target.winding_radius_m)).max(0.01 * target.radius_m);
    let (wire, radius_squared) = (
        Integrand::of_one(&wire_of(source, target)),
        Lanes::splat(source.radius_m.powi(2)),
    );
    let flux = |block: usize| {
        let directions = CROSSING_NODES.directions(block);
        let (x, range_squared) = (
            wire.x.at(directions),
            wire.range_squared.at(directions) + apart_m * apart_m,
        );
        let field = loop_field(
            radius_squared,
            (x * x + apart_m * apart_m).sqrt(),
            range_squared,
            SeriesReach::TO_ROUNDING,
        );
        (field.potential_t * wire.sweep.at(directions)).sum()
    };
    (0..CROSSING_NODES.blocks).map(flux).sum::<f64>()
        * source.turns
        * target.turns
        * CROSSING_NODES.spacing()
}

/// A rule of degree five for the mean over a round section: its middle, and six more round that.
fn filaments(coil: &Coil) -> impl Iterator<Item = Coil> {
    let (is_thick, thin) = (
        coil.winding_radius_m > 0.0,
        Coil {
            winding_radius_m: 0.0,
            ..*coil
        },
    );
    let outer = (0..if is_thick { 6 } else { 0 }).map(move |sixth| {
        let (sine, cosine) = (TAU * f64::from(sixth) / 6.0).sin_cos();
        let out_m = FILAMENT_SHARE * coil.winding_radius_m;
        let (centre_m, radius_m) = (
            thin.centre_m + thin.axis * (out_m * sine),
            thin.radius_m + out_m * cosine,
        );
        Coil {
            centre_m,
            radius_m,
            turns: thin.turns / 8.0,
            ..thin
        }
    });
    outer.chain([Coil {
        turns: if is_thick {
            thin.turns / 4.0
        } else {
            thin.turns
        },
        ..thin
    }])
}

fn couple_filaments(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    let [source, target] = source_and_target(a, b);
    on_second(a, b, integrate(source, target, gap_m, tolerance))
}

/// The integral is taken round the smaller coil, which needs fewer nodes.
#[inline(always)]
pub fn source_and_target<'a>(a: &'a Coil, b: &'a Coil) -> [&'a Coil; 2] {
    if b.radius_m <= a.radius_m {
        [a, b]
    } else {
        [b, a]
    }
}

/// The load on the larger is the reaction.
#[inline(always)]
pub fn on_second(a: &Coil, b: &Coil, on_target: Coupling) -> Coupling {
    if b.radius_m <= a.radius_m {
        return on_target;
    }
    Coupling {
        on_b: (on_target.on_b * -1.0).shifted(b.centre_m - a.centre_m),
        ..on_target
    }
}

fn integrate(source: &Coil, target: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            let (nodes, wire) = (
                Nodes::fewest(target.radius_m, gap_m, tolerance),
                wire_of(source, target),
            );
            let mut sums = Sums::default();
            Integrand::of_one(&wire).sum(
                nodes.blocks,
                #[inline(always)]
                |block| nodes.directions(block),
                SeriesReach::of(tolerance),
                &mut sums,
            );
            conclude(&wire, &sums, source.turns * target.turns * nodes.spacing())
        },
    )
}

/// It is not inlined, since a loop's sums are kept in vectors only if they end by being stored.
#[inline(never)]
fn conclude(wire: &Wire<Vec3>, sums: &Sums, scale: f64) -> Coupling {
    let (force, torque, mutual_h) = wire.coupling(&sums.map(Lanes::sum), scale);
    Coupling {
        on_b: Wrench { force, torque },
        mutual_h: Some(mutual_h),
    }
}

#[inline(always)]
fn wire_of(source: &Coil, target: &Coil) -> Wire<Vec3> {
    Wire::new(&Filament::of(source), &Filament::of(target), target.arms())
}
