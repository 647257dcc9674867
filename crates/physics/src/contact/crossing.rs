//! A tube that crosses a capsule's side, as a guide or a finger does a pin.
//!
//! Seen along the capsule's axis this is a point and a plane curve, whose nearest places have closed forms. That is ten
//! times quicker than leading a ball along the tube.

use super::path::Path;
use super::{ContactPoint, Curve, Placed, Shape};
use crate::Vec3;

/// Sine of the least angle between a segment and the axis, and between an arc's plane and the axis.
const STEEP: [f64; 2] = [0.3, 0.9];

/// Adds the points at which the capsule pushes the path, and returns the greatest depth. `None`, with nothing added, if
/// the path comes near the capsule's ends, runs along it, or grips it all round.
pub fn collect(
    capsule: &Placed,
    path: Path,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let first = points.len();
    let depth_m = add_points(capsule, path, level_m, points);
    points.truncate(if depth_m.is_some() { usize::MAX } else { first });
    depth_m
}

fn add_points(
    capsule: &Placed,
    path: Path,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let &Shape::Capsule {
        radius_m,
        half_length_m,
    } = capsule.shape
    else {
        return None;
    };
    let (turn, offset, reach_m) = (
        capsule.axes.tr_mul(&path.on.axes),
        capsule.local(path.on.centre),
        radius_m + path.radius_m,
    );
    let (mut deepest_m, mut arrives_closing, mut last) = (f64::MIN, true, Vec3::zeros());
    let mut touch = |at: Vec3| {
        let distance_m = Some(at.xy().norm()).filter(|own| *own > 0.0)?;
        let (depth_m, outward) = (
            reach_m - distance_m,
            Vec3::new(at.x, at.y, 0.0) / distance_m,
        );
        deepest_m = deepest_m.max(depth_m);
        if depth_m > -level_m {
            let position = capsule.point(at - outward * (path.radius_m - 0.5 * depth_m));
            points.push(ContactPoint {
                position,
                normal: capsule.axes * outward,
                depth_m,
                share: 1.0,
            });
        }
        Some(())
    };
    for curve in path.curves {
        let seen = |share: f64| {
            let (point, rate) = curve.at(share);
            (offset + turn * point, turn * rate)
        };
        let [(start, start_rate), (end, end_rate)] = [0.0, 1.0].map(seen);
        let between = match *curve {
            Curve::Segment { .. } => {
                let across_m2 = start_rate.xy().norm_squared();
                if across_m2 < STEEP[0].powi(2) * start_rate.norm_squared()
                    || start.z.abs().max(end.z.abs()) > half_length_m
                {
                    return None;
                }
                let share = -start.xy().dot(&start_rate.xy()) / across_m2;
                (share > 0.0 && share < 1.0).then(|| start + start_rate * share)
            }
            Curve::Arc {
                centre, angle_rad, ..
            } => {
                let centre = offset + turn * centre;
                nearest_on_arc(
                    centre,
                    [start - centre, start_rate / angle_rad],
                    angle_rad,
                    [reach_m, half_length_m],
                    level_m,
                )?
            }
        };
        if arrives_closing && start.xy().dot(&start_rate.xy()) >= 0.0 {
            touch(start)?;
        }
        between.map_or(Some(()), &mut touch)?;
        (arrives_closing, last) = (end.xy().dot(&end_rate.xy()) <= 0.0, end);
    }
    if arrives_closing {
        touch(last)?;
    }
    // Rounding at a joint may leave no place the nearest.
    Some(deepest_m).filter(|own| *own > f64::MIN)
}

/// The arc is centre + u·cos θ + v·sin θ. The inner `None` is one whose nearest place is an end.
fn nearest_on_arc(
    centre: Vec3,
    [u, v]: [Vec3; 2],
    span_rad: f64,
    [reach_m, half_length_m]: [f64; 2],
    level_m: f64,
) -> Option<Option<Vec3>> {
    let (radius_m, tilt) = (u.norm(), u.cross(&v).z.abs() / u.norm_squared());
    if tilt < STEEP[1]
        || radius_m * tilt < 1.01 * reach_m
        || centre.z.abs() + u.z.hypot(v.z) > half_length_m
    {
        return None;
    }
    let (c, flat_u, flat_v) = (centre.xy(), u.xy(), v.xy());
    let mut angle_rad = (-c.dot(&flat_v)).atan2(-c.dot(&flat_u));
    for _ in 0..8 {
        let (sine, cosine) = angle_rad.sin_cos();
        let (arm, tangent) = (
            flat_u * cosine + flat_v * sine,
            flat_v * cosine - flat_u * sine,
        );
        let bend = tangent.norm_squared() - (c + arm).dot(&arm);
        let step_rad = (c + arm).dot(&tangent) / bend;
        // Near its centre any place is nearly the nearest, and all are clear.
        let is_central = c.norm() < 0.5 * (radius_m * tilt - reach_m).min(level_m);
        if is_central || bend > 0.0 && step_rad.abs() < 1e-9 {
            let angle_rad = angle_rad.rem_euclid(std::f64::consts::TAU);
            return Some((angle_rad < span_rad).then(|| centre + u * cosine + v * sine));
        }
        angle_rad -= step_rad.clamp(-0.5, 0.5);
    }
    None
}
