//! Finite loops: one coil's exact field, integrated round the other.

use super::loop_field::loop_field;
use super::{Coil, Coupling};
use crate::Wrench;
use std::f64::consts::TAU;

/// `gap_m` is a positive lower bound on the distance between the wires.
pub fn couple(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> Coupling {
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
    let (first_arm, second_arm) = target.arms();
    let offset = target.centre_m - source.centre_m;
    let (mut load, mut flux) = (Wrench::default(), 0.0);
    for node in 0..nodes {
        let (sine, cosine) = (TAU * f64::from(node) / f64::from(nodes)).sin_cos();
        let arm = first_arm * cosine + second_arm * sine;
        let along_wire = second_arm * cosine - first_arm * sine;
        let point = offset + arm;
        let x = point.dot(&source.axis);
        let radial = point - source.axis * x;
        let field = loop_field(source.radius_m, x, radial.norm_squared());
        let flux_density = source.axis * field.axial_t + radial * field.radial_t_per_m;
        load += Wrench::of_force(along_wire.cross(&flux_density), arm);
        flux += source.axis.cross(&radial).dot(&along_wire) * field.potential_t;
    }
    let scale = source.turns * target.turns * TAU / f64::from(nodes);
    Coupling { on_b: load * scale, mutual_h: Some(flux * scale) }
}
