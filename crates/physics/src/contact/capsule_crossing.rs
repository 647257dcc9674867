//! The fast path for a tube that crosses a capsule's side, as a guide or a finger crosses a pin.
//!
//! Seen along the capsule's axis, this is a point and a plane curve, whose nearest points have
//! closed forms. That is ten times quicker than sweeping a sphere along the tube.

use super::tube::Tube;
use super::{ContactPoint, Curve, PlacedShape, Shape};
use crate::Vec3;
use std::f64::consts::TAU;

/// The sine of the smallest angle between a segment and the capsule's axis that this handles.
const MIN_SEGMENT_SINE: f64 = 0.3;
/// The sine of the smallest angle between an arc's plane and the capsule's axis that this handles.
const MIN_ARC_SINE: f64 = 0.9;

/// Adds the points at which `capsule` pushes `tube`, and returns the greatest depth.
///
/// Returns `None`, and adds nothing, if the tube comes near the capsule's ends, runs along it, or
/// grips it all round.
pub fn collide(
    capsule: &PlacedShape,
    tube: Tube,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let first = points.len();
    let depth_m = add_points(capsule, tube, near_m, points);
    if depth_m.is_none() {
        points.truncate(first);
    }
    depth_m
}

/// Adds a point at each local minimum of the tube's distance from the capsule's axis.
fn add_points(
    capsule: &PlacedShape,
    tube: Tube,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let &Shape::Capsule {
        radius_m,
        half_length_m,
    } = capsule.shape
    else {
        return None;
    };
    // Everything below is in the capsule's frame.
    let rotation = capsule.axes.tr_mul(&tube.frame.axes);
    let offset = capsule.local(tube.frame.centre);
    let reach_m = radius_m + tube.radius_m;
    let mut deepest_m = f64::MIN;
    let mut add_point = |centre: Vec3| {
        let distance_m = centre.xy().norm();
        if distance_m == 0.0 || distance_m.is_nan() {
            return None;
        }
        let depth_m = reach_m - distance_m;
        deepest_m = deepest_m.max(depth_m);
        if depth_m > -near_m {
            let outward = Vec3::new(centre.x, centre.y, 0.0) / distance_m;
            let position = capsule.point(centre - outward * (tube.radius_m - 0.5 * depth_m));
            points.push(ContactPoint::new(position, capsule.axes * outward, depth_m));
        }
        Some(())
    };
    let mut is_approaching = true;
    let mut last_end = Vec3::zeros();
    for curve in tube.curves {
        let point_and_tangent = |fraction: f64| {
            let (point, tangent) = curve.point_and_tangent(fraction);
            (offset + rotation * point, rotation * tangent)
        };
        let (start, start_tangent) = point_and_tangent(0.0);
        let (end, end_tangent) = point_and_tangent(1.0);
        let interior_minimum = match *curve {
            Curve::Segment { .. } => {
                let across_m2 = start_tangent.xy().norm_squared();
                if across_m2 < MIN_SEGMENT_SINE.powi(2) * start_tangent.norm_squared()
                    || start.z.abs().max(end.z.abs()) > half_length_m
                {
                    return None;
                }
                let fraction = -start.xy().dot(&start_tangent.xy()) / across_m2;
                (fraction > 0.0 && fraction < 1.0).then(|| start + start_tangent * fraction)
            }
            Curve::Arc {
                centre, angle_rad, ..
            } => {
                let centre = offset + rotation * centre;
                let arms = [start - centre, start_tangent / angle_rad];
                let (nearest_rad, nearest) =
                    nearest_on_circle(centre, arms, reach_m, half_length_m, near_m)?;
                (nearest_rad < angle_rad).then_some(nearest)
            }
        };
        if is_approaching && start.xy().dot(&start_tangent.xy()) >= 0.0 {
            add_point(start)?;
        }
        if let Some(centre) = interior_minimum {
            add_point(centre)?;
        }
        is_approaching = end.xy().dot(&end_tangent.xy()) <= 0.0;
        last_end = end;
    }
    if is_approaching {
        add_point(last_end)?;
    }
    // Rounding at a joint may leave no point the nearest.
    (deepest_m > f64::MIN).then_some(deepest_m)
}

/// Finds where the circle centre + u·cos θ + v·sin θ comes nearest to the z axis, by Newton's
/// method. Returns θ, from 0 to 2π, and the point; or `None` if the fast path does not apply.
fn nearest_on_circle(
    centre: Vec3,
    [u, v]: [Vec3; 2],
    reach_m: f64,
    half_length_m: f64,
    near_m: f64,
) -> Option<(f64, Vec3)> {
    let sine_to_axis = u.cross(&v).z.abs() / u.norm_squared();
    // Seen along the axis, the circle is an ellipse.
    let minor_radius_m = u.norm() * sine_to_axis;
    if sine_to_axis < MIN_ARC_SINE
        || minor_radius_m < 1.01 * reach_m
        || centre.z.abs() + u.z.hypot(v.z) > half_length_m
    {
        return None;
    }
    let [flat_centre, flat_u, flat_v] = [centre.xy(), u.xy(), v.xy()];
    // With the axis near its centre, any point of the circle is nearly the nearest, and is clear.
    let is_central = flat_centre.norm() < 0.5 * (minor_radius_m - reach_m).min(near_m);
    let mut angle_rad = (-flat_centre.dot(&flat_v)).atan2(-flat_centre.dot(&flat_u));
    for _ in 0..8 {
        let (sine, cosine) = angle_rad.sin_cos();
        let arm = flat_u * cosine + flat_v * sine;
        let tangent = flat_v * cosine - flat_u * sine;
        let second_derivative = tangent.norm_squared() - (flat_centre + arm).dot(&arm);
        let step_rad = (flat_centre + arm).dot(&tangent) / second_derivative;
        if is_central || second_derivative > 0.0 && step_rad.abs() < 1e-9 {
            return Some((angle_rad.rem_euclid(TAU), centre + u * cosine + v * sine));
        }
        angle_rad -= step_rad.clamp(-0.5, 0.5);
    }
    None
}
