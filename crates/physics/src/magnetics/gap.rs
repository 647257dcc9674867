//! How near two wires come.

use super::{Coil, TOUCH_SHARE};
use std::f64::consts::{PI, TAU};

const FIRST_ARCS: u32 = 16;

/// A lower bound on the least distance between the windings, and at least half of it.
/// Zero if they touch.
pub fn wire_gap(a: &Coil, b: &Coil) -> f64 {
    let thickness_m = a.winding_radius_m + b.winding_radius_m;
    let reach = a.radius_m + b.radius_m + thickness_m;
    let apart = (b.centre_m - a.centre_m).norm() - reach;
    if apart >= 2.0 * reach {
        return apart;
    }
    let (large, small) = if a.radius_m >= b.radius_m { (a, b) } else { (b, a) };
    let (first_arm, second_arm) = small.arms();
    let offset = small.centre_m - large.centre_m;
    let distance_at = |angle: f64| {
        let (sine, cosine) = angle.sin_cos();
        let point = offset + first_arm * cosine + second_arm * sine;
        let x = point.dot(&large.axis);
        let radial = (point - large.axis * x).norm() - large.radius_m;
        (x * x + radial * radial).sqrt() - thickness_m
    };
    let arcs = (0..FIRST_ARCS).map(|arc| TAU * f64::from(arc) / f64::from(FIRST_ARCS));
    let half_angle = PI / f64::from(FIRST_ARCS);
    let bounds = arcs.map(|middle| arc_bound(&distance_at, small.radius_m, middle, half_angle));
    bounds.fold(f64::INFINITY, f64::min).max(apart)
}

/// No point of an arc is nearer than its middle by more than half its length. Arcs are halved
/// until that costs less than half the distance.
fn arc_bound(distance_at: &impl Fn(f64) -> f64, radius_m: f64, middle: f64, half_angle: f64) -> f64 {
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
