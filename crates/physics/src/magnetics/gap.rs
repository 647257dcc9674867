//! How near two wires come.

use super::filament::Filament;
use super::{Coil, TOUCH_SHARE};
use crate::Vec3;
use crate::lanes::{Number, Vector};
use std::f64::consts::{PI, TAU};

const FIRST_ARCS: u32 = 16;
/// Of the smaller radius. Shadows that are nearer than this say too little of the wires.
pub const NARROW_SHARE: f64 = 0.25;

/// From the winding. It is negative inside it.
pub fn point_gap(coil: &Coil, point: Vec3) -> f64 {
    let offset = point - coil.centre_m;
    let x = offset.dot(&coil.axis);
    let radial = (offset - coil.axis * x).norm() - coil.radius_m;
    (x * x + radial * radial).sqrt() - coil.winding_radius_m
}

/// A lower bound on the least distance between the windings, as near as is worth the work for choosing nodes.
#[inline]
pub fn rough_gap(a: &Coil, b: &Coil) -> f64 {
    gap_of_shadows_or_wires(a, b, a.radius_m.min(b.radius_m))
}

/// The same, for bounding how far they may move. It stays wide while a magnet or a small coil passes through a large one.
#[inline]
pub fn travel_gap(a: &Coil, b: &Coil) -> f64 {
    gap_of_shadows_or_wires(a, b, a.radius_m.max(b.radius_m))
}

/// The gap between their shadows, unless that is narrow against `radius_m`.
#[inline]
fn gap_of_shadows_or_wires(a: &Coil, b: &Coil, radius_m: f64) -> f64 {
    let apart_m = between_shadows(&Filament::of(a), &Filament::of(b))
        - a.winding_radius_m
        - b.winding_radius_m;
    if apart_m > NARROW_SHARE * radius_m {
        apart_m
    } else {
        wire_gap(a, b)
    }
}

/// The gap between their shadows on the line of centres.
#[inline(always)]
pub fn between_shadows<V: Vector>(a: &Filament<V>, b: &Filament<V>) -> V::Number {
    let offset = b.centre_m - a.centre_m;
    let (range_squared, of_a, of_b) = (
        offset.inner(offset),
        offset.inner(a.axis),
        offset.inner(b.axis),
    );
    let shadows = [
        a.radius_m * (range_squared - of_a * of_a).root(),
        b.radius_m * (range_squared - of_b * of_b).root(),
    ];
    (range_squared - shadows[0] - shadows[1]) / range_squared.root()
}

/// A lower bound on the least distance between the windings, and at least half of it.
/// Zero if they touch.
pub fn wire_gap(a: &Coil, b: &Coil) -> f64 {
    let thickness_m = a.winding_radius_m + b.winding_radius_m;
    let reach = a.radius_m + b.radius_m + thickness_m;
    let apart = (b.centre_m - a.centre_m).norm() - reach;
    if apart >= 2.0 * reach {
        return apart;
    }
    let (large, small) = if a.radius_m >= b.radius_m {
        (a, b)
    } else {
        (b, a)
    };
    let (first_arm, second_arm) = small.arms();
    let distance_at = |angle: f64| {
        let (sine, cosine) = angle.sin_cos();
        point_gap(
            large,
            small.centre_m + first_arm * cosine + second_arm * sine,
        ) - small.winding_radius_m
    };
    let arcs = (0..FIRST_ARCS).map(|arc| TAU * f64::from(arc) / f64::from(FIRST_ARCS));
    let half_angle = PI / f64::from(FIRST_ARCS);
    let bounds = arcs.map(|middle| arc_bound(&distance_at, small.radius_m, middle, half_angle));
    bounds.fold(f64::INFINITY, f64::min).max(apart)
}

/// No point of an arc is nearer than its middle by more than half its length. Arcs are halved
/// until that costs less than half the distance.
fn arc_bound(
    distance_at: &impl Fn(f64) -> f64,
    radius_m: f64,
    middle: f64,
    half_angle: f64,
) -> f64 {
    let (distance, slack) = (distance_at(middle), radius_m * half_angle);
    if distance >= 2.0 * slack {
        return distance - slack;
    }
    if distance.is_nan() || distance <= TOUCH_SHARE * radius_m {
        return 0.0;
    }
    let quarter = 0.5 * half_angle;
    match arc_bound(distance_at, radius_m, middle - quarter, quarter) {
        0.0 => 0.0,
        first => first.min(arc_bound(distance_at, radius_m, middle + quarter, quarter)),
    }
}
