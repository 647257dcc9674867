//! Lower bounds on the distance between the windings of two coils, in metres.

use super::filament::Filament;
use super::shaped;
use crate::Vec3;
use crate::lanes::{Number, Vector};
use crate::magnetics::coil::{Coil, TOUCH_FRACTION};
use std::f64::consts::{PI, TAU};

/// The search for the nearest point of a wire begins with this many equal arcs.
const INITIAL_ARCS: u32 = 16;
/// A [`projected_gap`] below this fraction of a coil's radius says too little about the wires.
pub const MIN_PROJECTED_GAP: f64 = 0.25;

/// Returns the distance of a point from a coil's winding. For a circle that is √(x² + (ρ − a)²) − w in the coil's
/// cylindrical coordinates. It is negative inside the winding.
pub fn point_gap(coil: &Coil, point: Vec3) -> f64 {
    if coil.shape.is_some() {
        return shaped::PlacedWinding::new(coil).distance_m(point);
    }
    let offset = point - coil.centre_m;
    let x = offset.dot(&coil.axis);
    let radial = (offset - coil.axis * x).norm() - coil.radius_m;
    (x * x + radial * radial).sqrt() - coil.winding_radius_m
}

/// Returns a lower bound on the distance between two windings, as tight as is worth the work for
/// choosing the number of quadrature nodes.
#[inline]
pub fn quadrature_gap(a: &Coil, b: &Coil) -> f64 {
    projected_or_wire_gap(a, b, a.radius_m.min(b.radius_m))
}

/// Returns a lower bound on the distance between two windings, for limiting how far they may move.
/// It stays wide while a magnet or a small coil passes through a large one.
#[inline]
pub fn travel_gap(a: &Coil, b: &Coil) -> f64 {
    projected_or_wire_gap(a, b, a.radius_m.max(b.radius_m))
}

/// Returns the cheap projected gap, unless that is narrow against `radius_m`.
#[inline]
fn projected_or_wire_gap(a: &Coil, b: &Coil, radius_m: f64) -> f64 {
    if a.shape.is_some() || b.shape.is_some() {
        return shaped::gap_m(a, b);
    }
    let thin_gap_m = projected_gap(&Filament::from_coil(a), &Filament::from_coil(b));
    let gap_m = thin_gap_m - a.winding_radius_m - b.winding_radius_m;
    if gap_m > MIN_PROJECTED_GAP * radius_m {
        gap_m
    } else {
        wire_gap(a, b)
    }
}

/// Returns the gap between the projections of two loops on their line of centres. That is
/// r − a·sin α − b·sin β, where α and β are the angles between the loops' axes and the line.
#[inline(always)]
pub fn projected_gap<V: Vector>(a: &Filament<V>, b: &Filament<V>) -> V::Number {
    let offset = b.centre_m - a.centre_m;
    let range_squared = offset.dot_product(offset);
    let along_a = offset.dot_product(a.axis);
    let along_b = offset.dot_product(b.axis);
    let extent_a = a.radius_m * (range_squared - along_a * along_a).clamped_sqrt();
    let extent_b = b.radius_m * (range_squared - along_b * along_b).clamped_sqrt();
    (range_squared - extent_a - extent_b) / range_squared.clamped_sqrt()
}

/// Returns a lower bound on the distance between two windings, in metres. It is at least half of
/// the true distance, and zero if they touch.
pub fn wire_gap(a: &Coil, b: &Coil) -> f64 {
    if a.shape.is_some() || b.shape.is_some() {
        return shaped::gap_m(a, b);
    }
    let thickness_m = a.winding_radius_m + b.winding_radius_m;
    let radii_m = a.radius_m + b.radius_m + thickness_m;
    let sphere_gap_m = (b.centre_m - a.centre_m).norm() - radii_m;
    if sphere_gap_m >= 2.0 * radii_m {
        return sphere_gap_m;
    }
    let [large, small] = if a.radius_m >= b.radius_m {
        [a, b]
    } else {
        [b, a]
    };
    let [first_spoke, second_spoke] = small.spokes();
    let distance_at = |angle: f64| {
        let (sin, cos) = angle.sin_cos();
        let point = small.centre_m + first_spoke * cos + second_spoke * sin;
        point_gap(large, point) - small.winding_radius_m
    };
    let half_angle = PI / f64::from(INITIAL_ARCS);
    let mut gap_m = f64::INFINITY;
    for arc in 0..INITIAL_ARCS {
        let middle = TAU * f64::from(arc) / f64::from(INITIAL_ARCS);
        gap_m = gap_m.min(arc_gap(&distance_at, small.radius_m, middle, half_angle));
    }
    gap_m.max(sphere_gap_m)
}

/// Returns a lower bound on `distance_at` over an arc of a wire, by bisection.
///
/// No point of an arc is nearer than its middle by more than half its length. Arcs are halved until
/// that costs less than half the distance.
fn arc_gap(distance_at: &impl Fn(f64) -> f64, radius_m: f64, middle: f64, half_angle: f64) -> f64 {
    let distance = distance_at(middle);
    let half_length = radius_m * half_angle;
    if distance >= 2.0 * half_length {
        return distance - half_length;
    }
    if distance.is_nan() || distance <= TOUCH_FRACTION * radius_m {
        return 0.0;
    }
    let quarter = 0.5 * half_angle;
    match arc_gap(distance_at, radius_m, middle - quarter, quarter) {
        0.0 => 0.0,
        first => first.min(arc_gap(distance_at, radius_m, middle + quarter, quarter)),
    }
}
