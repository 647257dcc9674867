//! Finite loops: one coil's exact field, integrated round the other.

use super::loop_field::loop_field;
use super::{Coil, Coupling};
use crate::{Vec3, Wrench};
use std::f64::consts::TAU;

/// √⅔: how far out in a winding its outer filaments lie.
const FILAMENT_SHARE: f64 = 0.816_496_580_927_726;
const CROSSING_NODES: u32 = 256;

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
    let of_filament = |own: Coil| {
        let (x, radial) = cylindrical(&own, point - own.centre_m);
        let field = loop_field(own.radius_m, x, radial.norm_squared());
        (own.axis * field.axial_t + radial * field.radial_t_per_m) * own.turns
    };
    filaments(coil).map(of_filament).sum()
}

/// Neumann's integral, with the wires kept a winding's geometric mean distance apart, or 1% of the radius.
pub fn mutual_through_crossing(source: &Coil, target: &Coil) -> f64 {
    let apart_m = (0.7788 * source.winding_radius_m.max(target.winding_radius_m)).max(0.01 * target.radius_m);
    let flux = |(arm, along_wire): (Vec3, Vec3)| {
        let (x, radial) = cylindrical(source, target.centre_m - source.centre_m + arm);
        let field = loop_field(source.radius_m, x.hypot(apart_m), radial.norm_squared());
        source.axis.cross(&radial).dot(&along_wire) * field.potential_t
    };
    wire(target, CROSSING_NODES).map(flux).sum::<f64>() * source.turns * target.turns * TAU / f64::from(CROSSING_NODES)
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

/// Along the coil's axis, and away from it.
fn cylindrical(coil: &Coil, offset: Vec3) -> (f64, Vec3) {
    let x = offset.dot(&coil.axis);
    (x, offset - coil.axis * x)
}

/// Evenly round it: the arm from its centre, and the wire's direction times its radius.
fn wire(coil: &Coil, nodes: u32) -> impl Iterator<Item = (Vec3, Vec3)> {
    let (first_arm, second_arm) = coil.arms();
    (0..nodes).map(move |node| {
        let (sine, cosine) = (TAU * f64::from(node) / f64::from(nodes)).sin_cos();
        (first_arm * cosine + second_arm * sine, second_arm * cosine - first_arm * sine)
    })
}

fn couple_filaments(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    if b.radius_m <= a.radius_m {
        return integrate(a, b, gap_m, tolerance);
    }
    // The smaller coil needs fewer nodes; the load on the larger is the reaction.
    let Coupling { on_b: on_a, mutual_h } = integrate(b, a, gap_m, tolerance);
    Coupling { on_b: (on_a * -1.0).shifted(b.centre_m - a.centre_m), mutual_h }
}

/// The integrand is periodic and analytic, so the error of n equal nodes falls like (1 + gap/radius)⁻ⁿ.
fn node_count(radius_m: f64, gap_m: f64, tolerance: f64) -> u32 {
    ((10.0 / tolerance).ln() / (gap_m / radius_m).ln_1p()).ceil() as u32 + 4
}

fn integrate(source: &Coil, target: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
    let nodes = node_count(target.radius_m, gap_m, tolerance);
    let offset = target.centre_m - source.centre_m;
    let (mut load, mut flux) = (Wrench::default(), 0.0);
    for (arm, along_wire) in wire(target, nodes) {
        let (x, radial) = cylindrical(source, offset + arm);
        let field = loop_field(source.radius_m, x, radial.norm_squared());
        let flux_density = source.axis * field.axial_t + radial * field.radial_t_per_m;
        load += Wrench::of_force(along_wire.cross(&flux_density), arm);
        flux += source.axis.cross(&radial).dot(&along_wire) * field.potential_t;
    }
    let scale = source.turns * target.turns * TAU / f64::from(nodes);
    Coupling { on_b: load * scale, mutual_h: Some(flux * scale) }
}
